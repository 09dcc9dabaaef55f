#include "providers/deadline/dialects/mapping.h"

#include "mapping/extra.h"
#include "mapping/writer.h"
#include "providers/deadline/dialects/entries.h"
#include "providers/deadline/regions/availability.h"

const EnumMapping deadline_market_values[] = {{"on-demand", "on-demand", -1},
                                              {"spot", "spot", -1},
                                              {"wait-and-save", "wait-and-save", -1},
                                              {}};
const EnumMapping deadline_architecture_values[] = {
    {"x86_64", "x86_64", -1}, {"arm64", "arm64", -1}, {}};

static const EnumMapping scaling_modes[] = {
    {"NO_SCALING", "NO_SCALING", -1},
    {"EVENT_BASED_AUTO_SCALING", "EVENT_BASED_AUTO_SCALING", -1},
    {}};

static void read_customer_managed(PoolReader *reader, const FieldMapping *mapping,
                                  const Node *value) {
  deadline_pool_set_customer_managed(reader->pool, true);
  reader_read_nested_map(reader, mapping, mapping->members, value);
}

static Node *write_customer_managed(PoolWriter *writer, const FieldMapping *mapping) {
  return deadline_pool_is_customer_managed(writer->pool) ? writer_build_group(writer, mapping)
                                                         : nullptr;
}

static Node *write_service_managed(PoolWriter *writer, const FieldMapping *mapping) {
  if (!deadline_pool_is_customer_managed(writer->pool)) return writer_build_group(writer, mapping);
  Arena *arena = writer->context->arena;
  const Dialect *dialect = writer->dialect;
  const Node *configuration = node_get(extra_get(arena, dialect, writer->pool),
                                       key_apply_style(arena, dialect->key_style, "configuration"));
  const Node *group =
      node_get(configuration, key_apply_style(arena, dialect->key_style, mapping->key));
  if (node_is(group, NODE_MAP) && !node_is_unknown(group) && !group->source_expression_ref) {
    writer_report_error(writer, group->location,
                        "extra.%s has %s, but the fleet is customer-managed", dialect->name,
                        group->key);
    findings_set_hint(writer->context->findings, "remove it from extra");
  }
  return nullptr;
}

static const Codec customer_managed_codec = {read_customer_managed, write_customer_managed, 0},
                   service_managed_codec = {.write = write_service_managed};

#define RANGE_MAPPING(name, field, mapping_flags)                                                  \
  GROUP(name,                                                                                      \
        MAPPINGS(VALUE("min", field##_MIN, .flags = MAPPING_REQUIRED), VALUE("max", field##_MAX)), \
        .flags = MAPPING_REJECT_UNKNOWN_KEYS | (mapping_flags))
#define HOST_CAPABILITY_MAPPINGS                                                                   \
  RANGE_MAPPING("vCpuCount", VCPUS, MAPPING_REQUIRED),                                             \
      RANGE_MAPPING("memoryMiB", RAM, MAPPING_REQUIRED),                                           \
      VALUE("osFamily", OS, .flags = MAPPING_REQUIRED),                                            \
      VALUE("cpuArchitectureType", ARCH, .enum_mappings = deadline_architecture_values,            \
            .flags = MAPPING_REQUIRED),                                                            \
      VALUE("customAmounts", CUSTOM_AMOUNTS, .codec = &deadline_entry_list_codec),                 \
      VALUE("customAttributes", CUSTOM_ATTRIBUTES, .codec = &deadline_entry_list_codec)

const FieldMapping deadline_selection_mappings[] = {
    VALUE("name", GPU, .flags = MAPPING_REQUIRED),
    VALUE("runtime", RUNTIME),
    {},
};

static const FieldMapping accelerator_capability_mappings[] = {
    ACCELERATORS("selections", deadline_selection_mappings,
                 .flags = MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_REQUIRED),
    RANGE_MAPPING("count", COUNT, 0),
    {},
};

static const FieldMapping instance_capability_mappings[] = {
    HOST_CAPABILITY_MAPPINGS,
    GROUP("acceleratorCapabilities", accelerator_capability_mappings,
          .flags = MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_CHECK_TYPOS),
    VALUE("allowedInstanceTypes", ALLOWED_TYPES, .flags = MAPPING_CHECK_TYPOS),
    VALUE("excludedInstanceTypes", EXCLUDED_TYPES, .flags = MAPPING_CHECK_TYPOS),
    GROUP("rootEbsVolume",
          MAPPINGS(VALUE("sizeGiB", VOLUME_SIZE), VALUE("iops", VOLUME_IOPS),
                   VALUE("throughputMiB", VOLUME_THROUGHPUT)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    {},
};

static const FieldMapping service_managed_mappings[] = {
    GROUP("instanceCapabilities", instance_capability_mappings, .flags = MAPPING_REQUIRED),
    GROUP("instanceMarketOptions",
          MAPPINGS(VALUE("type", MARKET, .enum_mappings = deadline_market_values,
                         .flags = MAPPING_REQUIRED)),
          .flags = MAPPING_REQUIRED),
    {},
};

static const FieldMapping worker_capability_mappings[] = {
    HOST_CAPABILITY_MAPPINGS,
    VALUE("acceleratorTypes", WORKER_ACCELERATORS, .flags = MAPPING_CHECK_TYPOS),
    RANGE_MAPPING("acceleratorCount", COUNT, MAPPING_CHECK_TYPOS),
    RANGE_MAPPING("acceleratorTotalMemoryMiB", GPU_MEMORY, MAPPING_CHECK_TYPOS),
    {},
};

static const FieldMapping customer_managed_mappings[] = {
    VALUE("mode", SCALING_MODE, .enum_mappings = scaling_modes, .flags = MAPPING_REQUIRED),
    GROUP("workerCapabilities", worker_capability_mappings, .flags = MAPPING_REQUIRED),
    {},
};

const FieldMapping deadline_configuration_mappings[] = {
    GROUP("serviceManagedEc2", service_managed_mappings, .codec = &service_managed_codec,
          .flags = MAPPING_CHECK_TYPOS),
    GROUP("customerManaged", customer_managed_mappings, .codec = &customer_managed_codec),
    {},
};

const FieldMapping deadline_fleet_mappings[] = {
    VALUE("displayName", NAME),
    VALUE("description", DESCRIPTION),
    VALUE("farmId", FARM),
    VALUE("roleArn", ROLE),
    VALUE("minWorkerCount", WORKERS_MIN),
    VALUE("maxWorkerCount", WORKERS_MAX),
    GROUP("configuration", deadline_configuration_mappings, .flags = MAPPING_CHECK_TYPOS),
    VALUE("tags", TAGS, .codec = &deadline_tags_codec),
    OUTPUT_ONLY("fleetId"),
    OUTPUT_ONLY("arn"),
    OUTPUT_ONLY("status"),
    OUTPUT_ONLY("statusMessage"),
    OUTPUT_ONLY("autoScalingStatus"),
    OUTPUT_ONLY("workerCount"),
    OUTPUT_ONLY("targetWorkerCount"),
    OUTPUT_ONLY("capabilities"),
    OUTPUT_ONLY("clientToken"),
    OUTPUT_ONLY("createdAt"),
    OUTPUT_ONLY("createdBy"),
    OUTPUT_ONLY("updatedAt"),
    OUTPUT_ONLY("updatedBy"),
    {},
};

static bool may_declare_gpus(const Pool *pool) {
  const Field *fields = pool->fields;
  FieldSet gpu_fields = FIELD(WORKER_ACCELERATORS) | FIELD(COUNT_MIN) | FIELD(COUNT_MAX) |
                        FIELD(GPU_MEMORY_MIN) | FIELD(GPU_MEMORY_MAX);
  /* If the whole group is missing, the vCPU fields are unusable too. */
  bool has_unusable_gpu_field =
      pool->unusable_fields & gpu_fields &&
      (pool->unknown_fields & gpu_fields || !(pool->unusable_fields & FIELD(VCPUS_MIN)));
  return has_unusable_gpu_field ||
         node_get_child_count(fields[FIELD_WORKER_ACCELERATORS].collection) ||
         fields[FIELD_COUNT_MIN].integer || fields[FIELD_COUNT_MAX].integer ||
         fields[FIELD_GPU_MEMORY_MIN].integer || fields[FIELD_GPU_MEMORY_MAX].integer;
}

/* Returns the selections under `node` or their enclosing acceleratorCapabilities, or nullptr. */
static const Node *find_selections_node(KeyStyle style, const Node *node) {
  NODE_FOREACH (member, node) {
    if (member->key && key_matches(style, "selections", member->key))
      return node->key && key_matches(style, "acceleratorCapabilities", node->key) ? node : member;
    const Node *nested_match = find_selections_node(style, member);
    if (nested_match) return nested_match;
  }
  return nullptr;
}

void deadline_report_misplaced_gpus(PoolReader *reader, const Node *body) {
  const Pool *pool = reader->pool;
  const KeyStyle style = reader->dialect->key_style;
  if (pool->accelerators || pool->fields[FIELD_ACCELERATORS].state != STATE_ABSENT) return;
  const Node *misplaced_node = find_selections_node(style, body);
  if (!misplaced_node) return;
  /* The missing-key findings are a consequence of this error. */
  findings_rollback(reader->context->findings, pool->first_finding_index);
  Arena *arena = reader->context->arena;
  bool is_bare_selections = key_matches(style, "selections", misplaced_node->key);
  const char *expected_path = string_format(
      arena, "%s.%s%s%s", key_apply_style(arena, style, "serviceManagedEc2"),
      key_apply_style(arena, style, "instanceCapabilities"), is_bare_selections ? "." : "",
      is_bare_selections ? key_apply_style(arena, style, "acceleratorCapabilities") : "");
  reader_report_misplaced_key(
      reader, &(FieldMapping)GROUP("fleet", deadline_fleet_mappings), misplaced_node,
      string_format(arena, "move it into the configuration's %s", expected_path),
      "unexpected key %s at this nesting level", misplaced_node->key);
}

void deadline_apply_defaults(PoolReader *reader) {
  Pool *pool = reader->pool;
  deadline_report_misplaced_gpus(reader, pool->body);
  const Node *arn = node_get(pool->body, "arn");
  const char *region = deadline_get_arn_region(reader->context->arena, node_as_string(arn));
  if (region) pool_set_default(pool, nullptr, FIELD_REGION, field_make_string(region, arn));
  const Field *selections = &pool->fields[FIELD_ACCELERATORS];
  if (field_is_set(selections) ||
      (deadline_pool_is_customer_managed(pool) && may_declare_gpus(pool)))
    reader->emits_without_accelerators = true;
  if (deadline_pool_is_customer_managed(pool) && field_is_set(selections)) {
    Findings *findings = reader->context->findings;
    findings_add(findings, &rule_conflicting_keys, pool->location,
                 "the fleet is configured as both service-managed and customer-managed");
    findings_set_hint(findings, "keep one of the two configurations");
    deadline_pool_set_customer_managed(pool, false);
  }
}
