/* What a change means for machines that no tool deploys. */
#include "base/hash_map.h"
#include "catalog/chip_names.h"
#include "providers/generic/nodes/allocatable.h"
#include "providers/generic/provider.h"
#include "rules/diff/provider_changes.h"

/* Each needs other hardware. */
static const FieldSet hardware_fields =
    FIELD(GPU) | FIELD(COUNT) | FIELD(GPU_TOTAL_MEMORY) | FIELD(VCPUS) | FIELD(RAM) | FIELD(ARCH);
/* Each needs the machine's jobs to stop. */
static const FieldSet software_fields = FIELD(DRIVER) | FIELD(PARTITION) | FIELD(OS);

static void apply_gpu_defaults(Catalog *catalog, Pool *pool, const Capacity *capacity) {
  Accelerator *accelerator = pool->accelerators;
  Field *gpu = &accelerator->fields[FIELD_GPU];
  const Chip *chip = gpu->string ? catalog_resolve_chip(catalog, gpu->string) : nullptr;
  if (chip) gpu->string = chip->id;
  if (chip && chip_has_arm_cpu(chip))
    pool_set_default(pool, nullptr, FIELD_ARCH, field_make_string("arm64", nullptr));
  if (capacity->mig_profile)
    pool_set_field(
        pool, accelerator, FIELD_PARTITION,
        field_make_string(capacity->mig_profile, accelerator->fields[FIELD_PARTITION].origin));
  if (!generic_pool_has_allocatable(pool))
    pool_set_default(pool, accelerator, FIELD_COUNT, field_make_integer(1, nullptr));
}

static void apply_defaults(RuleContext *context, Pool *pool, const Capacity *capacity) {
  if (pool->accelerators) apply_gpu_defaults(context->catalog, pool, capacity);
  pool_set_default(pool, nullptr, FIELD_OS, field_make_string("linux", nullptr));
  pool_set_default(pool, nullptr, FIELD_ARCH, field_make_string("x86_64", nullptr));
  pool_set_default(pool, nullptr, FIELD_NODES_MIN,
                   field_make_integer(capacity->machine_count.min, nullptr));
  if (capacity->machine_count.max >= 0)
    pool_set_default(pool, nullptr, FIELD_NODES_MAX,
                     field_make_integer(capacity->machine_count.max, nullptr));
}

/* Kubernetes has several spellings of a quantity, such as "8" and "8000m". */
static bool are_amounts_equal(Arena *arena, const Node *before, const Node *after) {
  HashMap resources_by_name = {};
  NODE_FOREACH (resource, before) hash_map_put(arena, &resources_by_name, resource->key, resource);
  NODE_FOREACH (resource, after) {
    const int64_t amount = allocatable_get_amount(arena, resource);
    if (amount == UNKNOWN_COUNT ||
        amount != allocatable_get_amount(arena, hash_map_get(&resources_by_name, resource->key)))
      return false;
  }
  return node_is(before, NODE_MAP) && node_is(after, NODE_MAP) && before->count == after->count;
}

static ChangeAction get_field_action(Arena *arena, const FieldChange *field) {
  if (field->id == FIELD_ALLOCATABLE && are_amounts_equal(arena, field->before, field->after))
    return ACTION_NONE;
  /* A value that only one version states describes the same machines in more detail. */
  const bool is_stated_in_both = (field->before && field->after) || field->id == FIELD_PARTITION;
  if (is_stated_in_both && hardware_fields & FIELD_BIT(field->id)) return ACTION_REPLACE;
  if (is_stated_in_both && software_fields & FIELD_BIT(field->id)) return ACTION_RECREATE_NODES;
  return ACTION_UPDATE;
}

static void classify_change(RuleContext *context, PoolChange *change) {
  for (size_t i = 0; i < change->fields.count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (field->kind != FIELD_CHANGE_MODELED) continue;
    const bool adds_or_removes_gpus = field->id == FIELD_GPU && change->before.pool->is_cpu_only !=
                                                                    change->after.pool->is_cpu_only;
    field->action = adds_or_removes_gpus ? ACTION_REPLACE : get_field_action(context->arena, field);
  }
}

const ProviderChanges generic_provider_changes = {.apply_defaults = apply_defaults,
                                                  .classify = classify_change};
