/* The keys of `deadline.fleet`. */
#include <inttypes.h>

#include "base/number.h"
#include "dialects/lua/mapping.h"
#include "model/messages/message.h"
#include "providers/deadline/dialects/api.h"
#include "providers/deadline/dialects/lua_entries.h"
#include "providers/deadline/dialects/mapping.h"
#include "providers/deadline/provider.h"

static const EnumMapping operating_systems[] = {{"linux", "LINUX", -1},
                                                {"windows", "WINDOWS", -1},
                                                {"macos", "MACOS", -1},
                                                {"LINUX", "LINUX", -1},
                                                {"WINDOWS", "WINDOWS", -1},
                                                {"MACOS", "MACOS", -1},
                                                {}};

static const EnumMapping scaling_modes[] = {
    {"no-scaling", "NO_SCALING", -1},
    {"event-based-auto-scaling", "EVENT_BASED_AUTO_SCALING", -1},
    {"NO_SCALING", "NO_SCALING", -1},
    {"EVENT_BASED_AUTO_SCALING", "EVENT_BASED_AUTO_SCALING", -1},
    {}};

static bool is_memory_minimum_field(FieldId field_id) {
  return field_id == FIELD_RAM_MIN || field_id == FIELD_GPU_MEMORY_MIN;
}

static void read_minimum_or_range(PoolReader *reader, const FieldMapping *mapping,
                                  const Node *value) {
  const Codec *bound_codec = is_memory_minimum_field(mapping->field) ? &lua_size_codec : nullptr;
  if (node_is_container(value))
    lua_read_bounds(reader, mapping, bound_codec, value);
  else
    reader_read_value(reader,
                      &(FieldMapping){mapping->key, .field = mapping->field, .codec = bound_codec},
                      value);
}

static Node *build_bound(PoolWriter *writer, FieldId field_id, bool is_memory_size) {
  return is_memory_size ? lua_build_size(writer, field_id) : writer_build_field(writer, field_id);
}

static Node *write_minimum_or_range(PoolWriter *writer, const FieldMapping *mapping) {
  Node *min = build_bound(writer, mapping->field, is_memory_minimum_field(mapping->field));
  Node *max = build_bound(writer, lua_get_max_field(writer->pool, mapping->field),
                          is_memory_minimum_field(mapping->field));
  return max ? lua_make_bounds(writer->context->arena, min, max) : min;
}

/* Rounds up to whole GiB. */
static void read_volume_size(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  lua_size_codec.read(reader, mapping, value);
  Field *size = &reader->pool->fields[mapping->field];
  size->integer = (size->integer + MIB_PER_GIB - 1) / MIB_PER_GIB;
}

static Node *write_volume_size(PoolWriter *writer, const FieldMapping *mapping) {
  Node *size = writer_build_field(writer, mapping->field);
  if (!node_is(size, NODE_INTEGER)) return size;
  size->kind = NODE_STRING;
  size->text = string_format(writer->context->arena, "%" PRId64 "GiB", size->integer);
  return size;
}

static const Codec volume_size_codec = {read_volume_size, write_volume_size, 0};
static const FieldMapping volume_mappings[] = {
    VALUE("size", VOLUME_SIZE, .codec = &volume_size_codec),
    VALUE("iops", VOLUME_IOPS),
    VALUE("throughput_mib", VOLUME_THROUGHPUT),
    {},
};

/* A scalar is the size. */
static void read_volume(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (node_is_container(value))
    reader_read_nested_map(reader, mapping, volume_mappings, value);
  else
    reader_read_value(reader, &volume_mappings[0], value);
}

static void read_customer_managed(PoolReader *reader, const FieldMapping *mapping,
                                  const Node *value) {
  deadline_pool_set_customer_managed(
      reader->pool, reader_convert_value(reader, mapping, TYPE_BOOLEAN, value).boolean);
}

static Node *write_customer_managed(PoolWriter *writer, const FieldMapping *) {
  return deadline_pool_is_customer_managed(writer->pool)
             ? node_new_boolean(writer->context->arena, true)
             : nullptr;
}

static const Codec minimum_or_range_codec = {read_minimum_or_range, write_minimum_or_range, 0},
                   count_codec = {lua_read_range, lua_write_range, FIELD(COUNT_MAX)},
                   workers_codec = {lua_read_range, lua_write_range, FIELD(WORKERS_MAX)},
                   volume_codec = {.read = read_volume},
                   customer_managed_codec = {read_customer_managed, write_customer_managed, 0};

static const FieldMapping fleet_mappings[] = {
    VALUE("name", NAME),
    VALUE("description", DESCRIPTION),
    LUA_GPU_MAPPING,
    VALUE("runtime", RUNTIME),
    VALUE("count", COUNT_MIN, .codec = &count_codec),
    VALUE("vcpus", VCPUS_MIN, .codec = &minimum_or_range_codec),
    VALUE("ram", RAM_MIN, .codec = &minimum_or_range_codec),
    VALUE("os", OS, .enum_mappings = operating_systems, .codec = &lua_upper_case_codec),
    VALUE("arch", ARCH, .enum_mappings = deadline_architecture_values),
    VALUE("market", MARKET, .enum_mappings = deadline_market_values),
    VALUE("instance_types", ALLOWED_TYPES),
    VALUE("excluded_types", EXCLUDED_TYPES),
    GROUP("root_volume", volume_mappings, .codec = &volume_codec,
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    GROUP("capabilities", nullptr, .codec = &deadline_lua_capabilities_codec),
    VALUE("workers", WORKERS_MIN, .codec = &workers_codec),
    /* A group with no members, so that an accel.ref is rejected: the value must be known. */
    GROUP("customer_managed", nullptr, .codec = &customer_managed_codec),
    VALUE("mode", SCALING_MODE, .enum_mappings = scaling_modes),
    VALUE("accelerator_types", WORKER_ACCELERATORS),
    VALUE("gpu_memory", GPU_MEMORY_MIN, .codec = &minimum_or_range_codec),
    VALUE("farm", FARM),
    VALUE("role", ROLE),
    VALUE("region", REGION),
    VALUE("tags", TAGS, .codec = &deadline_lua_tags_codec),
    LUA_COMMON_MAPPINGS,
    {},
};

/* Reports keys that apply only to the other kind of fleet (service-managed or customer-managed). */
static void reject_inapplicable_keys(PoolReader *reader) {
  static const FieldSet service_managed_fields = FIELD(GPU) | FIELD(RUNTIME) | FIELD(MARKET) |
                                                 FIELD(ALLOWED_TYPES) | FIELD(EXCLUDED_TYPES) |
                                                 FIELD(VOLUME_SIZE),
                        customer_managed_fields = FIELD(WORKER_ACCELERATORS) |
                                                  FIELD(GPU_MEMORY_MIN) | FIELD(SCALING_MODE);
  Findings *findings = reader->context->findings;
  const bool is_customer_managed = deadline_pool_is_customer_managed(reader->pool);
  NODE_FOREACH (member, reader->pool->body) {
    const FieldMapping *mapping = mapping_find(fleet_mappings, KEY_STYLE_VERBATIM, member->key);
    if (!mapping || member->kind == NODE_NULL ||
        (reader->pool->is_cpu_only && pool_field_is_gpu_only(reader->pool, mapping->field)) ||
        !(mapping_get_fields(mapping) &
          (is_customer_managed ? service_managed_fields : customer_managed_fields)))
      continue;
    findings_add(findings, &rule_conflicting_keys, member->location, "a %s-managed fleet has no %s",
                 is_customer_managed ? "customer" : "service", mapping->key);
    findings_set_hint(findings, "remove it, or %s customer_managed = true",
                      is_customer_managed ? "remove" : "add");
  }
}

static const EnumMapping key_synonyms[] = {
    {"accelerator", "gpu", -1}, {"accelerators", "gpu", -1},       {"chip", "gpu", -1},
    {"gpu_count", "count", -1}, {"driver", "runtime", -1},         {"memory", "ram", -1},
    {"spot", "market", -1},     {"machine", "instance_types", -1}, {"nodes", "workers", -1},
    {"labels", "tags", -1},     {"disk", "root_volume", -1},       {}};

/* Reports a range in decimal units that is ordered correctly but contains no whole number of MiB.
 */
static void reject_sub_mib_range(PoolReader *reader, FieldId min_field_id) {
  Arena *arena = reader->context->arena;
  const FieldId max_field_id = lua_get_max_field(reader->pool, min_field_id);
  const Field *min = &reader->pool->fields[min_field_id],
              *max = &reader->pool->fields[max_field_id];
  int64_t min_bytes, max_bytes;
  if (!field_is_set(min) || !field_is_set(max) || min->integer <= max->integer ||
      !lua_parse_size(arena, min->origin, &min_bytes) ||
      !lua_parse_size(arena, max->origin, &max_bytes) || min_bytes > max_bytes)
    return;
  Findings *findings = reader->context->findings;
  findings_add(findings, &rule_bad_value,
               location_get_later(max->origin->location, min->origin->location),
               "no whole number of MiB lies between %s and %s: AWS counts in MiB, and MB, GB and "
               "TB are decimal units",
               string_quote(arena, node_format_scalar(arena, min->origin)),
               string_quote(arena, node_format_scalar(arena, max->origin)));
  findings_set_hint(findings, "use binary units, as in \"32GiB\"");
  reader_set_field(reader, min_field_id, (Field){.state = STATE_INVALID, .origin = min->origin});
  reader_set_field(reader, max_field_id, (Field){.state = STATE_INVALID, .origin = max->origin});
}

static void validate_fleet(PoolReader *reader) {
  reject_sub_mib_range(reader, FIELD_RAM_MIN);
  reject_sub_mib_range(reader, FIELD_GPU_MEMORY_MIN);
  reject_inapplicable_keys(reader);
}

static const Dialect fleet_dialect = {LUA_DIALECT(deadline_provider, fleet_mappings),
                                      .key_suggestions = key_synonyms,
                                      .apply_defaults = validate_fleet};

static const LuaAcceleratorMessage accelerator_message = {
    .tag = TAG_DEADLINE_SELECTION,
    .mappings = deadline_selection_mappings,
    .gpu_name_key = "name",
    .read = deadline_api_read_selections,
    .list_forms_one_pool = true,
};

static const LuaShorthand shorthands[] = {
    {"count", .kind = SHORTHAND_MIN_AND_MAX},
    {"gpu_memory", .kind = SHORTHAND_MINIMUM},
    {"ram", .kind = SHORTHAND_MINIMUM},
    {"vcpus", .kind = SHORTHAND_MINIMUM},
    {"workers", .kind = SHORTHAND_MIN_AND_MAX},
    {"root_volume", .kind = SHORTHAND_TYPE_OR_SIZE},
    {},
};

const ProviderLua deadline_provider_lua = {
    .tag = "deadline.fleet",
    .dialect = &fleet_dialect,
    .accelerator_message = &accelerator_message,
    .shorthands = shorthands,
};
