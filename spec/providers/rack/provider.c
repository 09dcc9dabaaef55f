/* A minimal provider, with one field and one rule of its own: racks of identical machines. */
#include <inttypes.h>

#include "catalog/chips.h"
#include "dialects/lua/mapping.h"
#include "rules/provider_rules.h"

extern const Provider rack_provider;

#define RACK_FIELDS(X, COMMON) X(SLOTS, INTEGER, "occupied slots", FLAG_PROVISIONING)
PROVIDER_FIELD_IDS(RACK, RACK_FIELDS);

enum { MAX_SLOT_COUNT = 42 };

static const Rule rule_slots = {
    .id = "rack-slots",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machines fit in one rack",
    .reason = "A rack has 42 slots.",
};

static void check_slot_count(PoolCheckContext *check) {
  int64_t slot_count = GET_FIELD(check, SLOTS).integer;
  if (slot_count > MAX_SLOT_COUNT)
    REPORT_INVALID(check, rule_slots, FIELD_SLOTS, "a rack cannot hold %" PRId64 " machines",
                   slot_count);
  else
    check->capacity->machine_count = (accel_range){slot_count, slot_count};
}

static const RuleGroup rack_rules = {
    .rules = RULE_LIST(&rule_slots),
    .steps_by_stage = {CHECK_STEPS({check_slot_count, FIELD(SLOTS)})},
};

static void check_pool(PoolCheckContext *check) {
  pool_check_run_stage(check, 0);
  pool_check_select_accelerator(check, check->pool->accelerators);
  const Chip *chip = catalog_find_chip(check->catalog, GET_FIELD(check, GPU).string);
  if (chip)
    pool_check_set_machine(check, (Machine){.chip_id = chip->id,
                                            .accelerator_name = chip->id,
                                            .gpu_count = 1,
                                            .gpu_memory_gb = chip->memory_gb});
}

static const FieldMapping mappings[] = {
    VALUE("name", NAME), VALUE("slots", SLOTS), LUA_GPU_MAPPING, LUA_COMMON_MAPPINGS, {}};

static const Dialect lua_dialect = {LUA_DIALECT(rack_provider, mappings)};

const Provider rack_provider = {
    .id = ACCEL_GENERIC + 1,
    .name = "rack",
    .display_name = "Rack",
    .pool_noun = "group",
    .fields = &(const ProviderFields){PROVIDER_FIELD_TABLES(RACK, RACK_FIELDS)},
    .rules = &(const ProviderRules){.check_pool = check_pool, .groups = RULE_GROUPS(&rack_rules)},
    .lua = &(const ProviderLua){.tag = "rack.group", .dialect = &lua_dialect},
};
