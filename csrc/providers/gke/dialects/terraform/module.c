/* The keys and defaults are those of the module's cluster.tf. */
#include "providers/gke/dialects/terraform/module.h"

#include "providers/gke/dialects/limits/limits.h"
#include "providers/gke/dialects/limits/provisioners.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/dialects/terraform/resources.h"

enum {
  DEFAULT_CLIENT_COUNT = 2,
  DEFAULT_NODE_COUNT = 1,
  DEFAULT_MAX_NODE_COUNT = 100,
  DEFAULT_DISK_GB = 100
};

/* The module's maps contain only strings, so a list is written as "a,b". */
static void read_comma_list(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Arena *arena = reader->context->arena;
  Field field = reader_convert_value(reader, mapping, TYPE_STRING, value);
  if (field_is_set(&field)) {
    StringList items = string_split(arena, field.string, ", ");
    Node *list = node_new(arena, NODE_LIST);
    for (size_t i = 0; i < items.count; i++)
      node_append(list, node_new_string(arena, items.items[i]))->location = value->location;
    field = field_make_collection(list, value);
  }
  reader_set_field(reader, mapping->field, field);
}

/* The module selects a Local SSD mode only for a count above 0. */
static void read_disk_count(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  const Field count = reader_convert_value(reader, mapping, TYPE_INTEGER, value);
  if (!field_is_set(&count) || count.integer > 0) reader_set_field(reader, mapping->field, count);
}

static const Codec comma_list_codec = {.read = read_comma_list};
static const Codec disk_count_codec = {.read = read_disk_count};

/* The module ignores unknown keys, so a typo is detected only with MAPPING_CHECK_TYPOS. */
static const FieldMapping pool_mappings[] = {
    VALUE("name", NAME),
    VALUE("machineType", MACHINE, .flags = MAPPING_CHECK_TYPOS),
    VALUE("acceleratorType", GPU, .flags = MAPPING_CHECK_TYPOS),
    VALUE("acceleratorCount", COUNT, .flags = MAPPING_CHECK_TYPOS),
    VALUE("gpuPartitionSize", PARTITION, .flags = MAPPING_CHECK_TYPOS),
    VALUE("gpuDriverVersion", DRIVER, .enum_mappings = gke_guest_driver_values,
          .flags = MAPPING_CHECK_TYPOS),
    VALUE("gpuSharingStrategy", STRATEGY, .enum_mappings = gke_sharing_strategy_values,
          .flags = MAPPING_CHECK_TYPOS),
    VALUE("maxSharedClientsPerGpu", CLIENTS, .flags = MAPPING_CHECK_TYPOS),
    VALUE("imageType", IMAGE),
    VALUE("diskType", DISK_TYPE),
    VALUE("diskSizeGb", DISK_SIZE),
    VALUE("spot", SPOT),
    VALUE("preemptible", PREEMPTIBLE),
    VALUE("flexStart", FLEX_START),
    VALUE("queuedProvisioning", QUEUED_PROVISIONING),
    VALUE("consumeReservationType", RESERVATION_AFFINITY,
          .enum_mappings = gke_reservation_affinity_values, .flags = MAPPING_OPEN_ENUM),
    VALUE("reservationAffinityKey", RESERVATION_KEY),
    VALUE("reservationAffinityValues", RESERVATION_NAMES, .codec = &comma_list_codec),
    VALUE("serviceAccount", SERVICE_ACCOUNT),
    VALUE("nodeLocations", ZONES, .codec = &comma_list_codec),
    VALUE("autoscaling", AUTOSCALING),
    VALUE("autoRepair", AUTO_REPAIR),
    VALUE("strategy", UPGRADE_STRATEGY, .enum_mappings = gke_upgrade_strategy_values),
    VALUE("maxRunDuration", MAX_RUN_DURATION),
    VALUE("placementPolicy", PLACEMENT_TYPE, .enum_mappings = gke_placement_type_values,
          .flags = MAPPING_IGNORE_CASE),
    VALUE("enableConfidentialNodes", CONFIDENTIAL),
    VALUE("confidentialInstanceType", CONFIDENTIAL_TYPE,
          .enum_mappings = gke_confidential_type_values, .flags = MAPPING_IGNORE_CASE),
    VALUE("enableSecureBoot", SECURE_BOOT),
    VALUE("enableIntegrityMonitoring", INTEGRITY_MONITORING),
    VALUE("enableGvnic", GVNIC),
    VALUE("enableFastSocket", FAST_SOCKET),
    VALUE("localSsdCount", SCSI_SSD_COUNT, .codec = &disk_count_codec),
    VALUE("localSsdEphemeralStorageCount", EPHEMERAL_SSD_COUNT, .codec = &disk_count_codec),
    VALUE("localNvmeSsdCount", BLOCK_SSD_COUNT, .codec = &disk_count_codec),
    VALUE("localSsdEphemeralCount", BETA_SSD_COUNT, .codec = &disk_count_codec),
    NATIVE_VALUE("maxPodsPerNode", MAX_PODS),
    NATIVE_VALUE("threadsPerCore", THREADS_PER_CORE),
    /* Whether these keys apply depends on other keys. */
    OUTPUT_ONLY("version"),
    OUTPUT_ONLY("nodeCount"),
    OUTPUT_ONLY("initialNodeCount"),
    OUTPUT_ONLY("minCount"),
    OUTPUT_ONLY("maxCount"),
    OUTPUT_ONLY("totalMinCount"),
    OUTPUT_ONLY("totalMaxCount"),
    OUTPUT_ONLY("locationPolicy"),
    OUTPUT_ONLY("maxSurge"),
    OUTPUT_ONLY("maxUnavailable"),
    OUTPUT_ONLY("policyName"),
    OUTPUT_ONLY("sandboxEnabled"),
    {},
};

static const Dialect module_dialect = {GKE_TERRAFORM_DIALECT, .mappings = pool_mappings,
                                       .may_drop_unknown_keys = true};

/* Reads `key` into the field `field_id`. Returns false if the pool's map lacks the key. */
static bool read_key_into_field(PoolReader *reader, const char *key, FieldId field_id) {
  const Node *value = node_get(reader->pool->body, key);
  reader_read_value(reader, &(FieldMapping){key, MAPPING_FIELD, .field = field_id}, value);
  return value;
}

static void read_integer_or_default(PoolReader *reader, const char *key, FieldId field_id,
                                    int64_t default_value) {
  if (!read_key_into_field(reader, key, field_id))
    pool_set_default(reader->pool, nullptr, field_id, field_make_integer(default_value, nullptr));
}

static void read_node_counts(PoolReader *reader) {
  Pool *pool = reader->pool;
  pool_set_default(pool, nullptr, FIELD_AUTOSCALING, field_make_boolean(true, nullptr));
  if (!field_is_set(&pool->fields[FIELD_AUTOSCALING])) return;
  if (!pool->fields[FIELD_AUTOSCALING].boolean) {
    read_integer_or_default(reader, "node_count", FIELD_INITIAL_NODES, DEFAULT_NODE_COUNT);
  } else {
    if (!read_key_into_field(reader, "total_min_count", FIELD_TOTAL_NODES_MIN))
      read_integer_or_default(reader, "min_count", FIELD_ZONE_NODES_MIN, DEFAULT_NODE_COUNT);
    if (!read_key_into_field(reader, "total_max_count", FIELD_TOTAL_NODES_MAX))
      read_integer_or_default(reader, "max_count", FIELD_ZONE_NODES_MAX, DEFAULT_MAX_NODE_COUNT);
    bool has_min_count = node_get(pool->body, "min_count");
    read_integer_or_default(reader, "initial_node_count", FIELD_INITIAL_NODES,
                            has_min_count ? pool->fields[FIELD_ZONE_NODES_MIN].integer
                                          : DEFAULT_NODE_COUNT);
  }
  pool_set_default(pool, nullptr, FIELD_INITIAL_NODES, field_make_integer(0, nullptr));
}

static void clear_field(Pool *pool, FieldId field_id) {
  pool_set_field(pool, pool->accelerators, field_id, (Field){});
  pool->unusable_fields &= ~FIELD_BIT(field_id);
  pool->unknown_fields &= ~FIELD_BIT(field_id);
}

/* The module creates a GPU block only if the count is above 0, and a sharing block only if a
 * strategy is set. */
static void apply_gpu_defaults(Pool *pool) {
  Accelerator *accelerator = pool->accelerators;
  if (!accelerator) return;
  const Field *count = &accelerator->fields[FIELD_COUNT];
  if (count->state == STATE_ABSENT || (field_is_set(count) && count->integer <= 0)) {
    for (FieldId field_id = 0; (int)field_id < ACCELERATOR_FIELD_COUNT; field_id++)
      clear_field(pool, field_id);
    pool->accelerators = pool->last_accelerator = nullptr;
  } else if (accelerator->fields[FIELD_STRATEGY].state != STATE_ABSENT) {
    pool_set_default(pool, accelerator, FIELD_CLIENTS,
                     field_make_integer(DEFAULT_CLIENT_COUNT, nullptr));
  }
}

static void read_sandbox(PoolReader *reader, const Node *arguments) {
  static const FieldMapping mapping = VALUE("sandboxEnabled", SANDBOX);
  const Node *value = node_get(reader->pool->body, "sandbox_enabled");
  if (!value) value = node_get(arguments, "sandbox_enabled");
  const Field is_enabled = reader_convert_value(reader, &mapping, TYPE_BOOLEAN, value);
  if (!field_is_set(&is_enabled))
    reader_set_field(reader, FIELD_SANDBOX, is_enabled);
  else if (is_enabled.boolean)
    reader_set_field(reader, FIELD_SANDBOX, field_make_string("GVISOR", value));
}

/* Reads the settings that the module sends, or overrides, depending on another key. */
static void read_conditional_settings(PoolReader *reader) {
  static const FieldMapping location_policy_mapping = GKE_LOCATION_POLICY_MAPPING;
  const Field *fields = reader->pool->fields;
  if (fields[FIELD_AUTOSCALING].boolean)
    reader_read_value(reader, &location_policy_mapping,
                      node_get(reader->pool->body, "location_policy"));
  if (fields[FIELD_UPGRADE_STRATEGY].state == STATE_ABSENT ||
      string_equal(fields[FIELD_UPGRADE_STRATEGY].string, "SURGE")) {
    read_key_into_field(reader, "max_surge", FIELD_MAX_SURGE);
    read_key_into_field(reader, "max_unavailable", FIELD_MAX_UNAVAILABLE);
  }
  if (fields[FIELD_PLACEMENT_TYPE].state != STATE_ABSENT)
    read_key_into_field(reader, "policy_name", FIELD_PLACEMENT_POLICY);
  if (field_is_set(&fields[FIELD_CONFIDENTIAL_TYPE]))
    reader_set_field(reader, FIELD_CONFIDENTIAL,
                     field_make_boolean(true, fields[FIELD_CONFIDENTIAL_TYPE].origin));
  if (fields[FIELD_QUEUED_PROVISIONING].boolean)
    reader_set_field(reader, FIELD_RESERVATION_AFFINITY,
                     field_make_string("NO_RESERVATION", fields[FIELD_QUEUED_PROVISIONING].origin));
  if (fields[FIELD_RESERVATION_AFFINITY].state == STATE_ABSENT) {
    clear_field(reader->pool, FIELD_RESERVATION_KEY);
    clear_field(reader->pool, FIELD_RESERVATION_NAMES);
  }
}

/* A pool has a fixed version only without auto-upgrade, which is off by default in a zonal cluster
 * with no release channel. */
static void read_version(PoolReader *reader, const Node *arguments) {
  Arena *arena = reader->context->arena;
  const Node *auto_upgrade = node_get(reader->pool->body, "auto_upgrade"),
             *cluster_version = node_get(arguments, "kubernetes_version");
  const bool has_fixed_version =
      auto_upgrade ? module_value_is_false(arena, auto_upgrade)
                   : module_value_is_false(arena, node_get(arguments, "regional")) &&
                         string_equal(node_get_string(arguments, "release_channel"), "UNSPECIFIED");
  if (has_fixed_version && !read_key_into_field(reader, "version", FIELD_VERSION) &&
      !string_equal(node_as_string(cluster_version), "latest"))
    pool_set_default_string(reader->pool, FIELD_VERSION, cluster_version);
}

static void report_ignored_accelerator_type(ReadContext *context, const Node *type) {
  Finding *finding = findings_add(context->findings, &rule_missing_key, node_get_key_location(type),
                                  "the module ignores accelerator_type without accelerator_count");
  finding->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(context->findings, "add accelerator_count; the other GPU keys need it too");
}

/* A key that the module uses only if `condition_key` is set, and differs from `unset_value`. */
typedef struct {
  const char *key;
  const char *condition_key;
  const char *unset_value;
} ConditionalKey;

static const ConditionalKey conditional_keys[] = {
    {"consume_reservation_type", "consume_reservation_type", ""},
    {"gpu_driver_version", "gpu_driver_version", ""},
    {"gpu_sharing_strategy", "gpu_sharing_strategy", ""},
    {"max_shared_clients_per_gpu", "gpu_sharing_strategy", ""},
    {"node_locations", "node_locations", ""},
    {"placement_policy", "placement_policy", ""},
    {"reservation_affinity_key", "consume_reservation_type", ""},
    {"reservation_affinity_values", "consume_reservation_type", ""},
    {"gpu_driver_version", "accelerator_count", "0"},
    {"gpu_partition_size", "accelerator_count", "0"},
    {"gpu_sharing_strategy", "accelerator_count", "0"},
    {"max_shared_clients_per_gpu", "accelerator_count", "0"},
};

static bool is_ignored_key(Arena *arena, const Node *body, const char *key) {
  for (size_t i = 0; i < COUNT_OF(conditional_keys); i++) {
    const ConditionalKey *entry = &conditional_keys[i];
    if (!string_equal(entry->key, key)) continue;
    const Node *condition = node_get(body, entry->condition_key);
    if (!condition || string_equal(node_format_scalar(arena, condition), entry->unset_value))
      return true;
  }
  return false;
}

/* Returns `body` without the keys that the module ignores, whose values may be anything. */
static const Node *remove_ignored_keys(Arena *arena, const Node *body) {
  Node *used_keys = node_new(arena, NODE_MAP);
  used_keys->location = body->location;
  NODE_FOREACH (member, body)
    if (!is_ignored_key(arena, body, member->key))
      node_copy_key_location(node_add(used_keys, member->key, node_shallow_copy(arena, member)),
                             member);
  return used_keys;
}

static void read_pool(ReadContext *context, const Node *body, const ModuleArguments *call) {
  const Node *arguments = call->values;
  PoolReader reader = reader_read_body(context, &module_dialect, body);
  Pool *pool = reader.pool;
  terraform_mark_unmovable(&reader, REMOTE_MODULE_UNMOVABLE_REASON);
  module_arguments_add_outside_settings(context, pool, call);
  const Field *gpu_fields = pool->accelerators ? pool->accelerators->fields : nullptr;
  bool lacks_count = gpu_fields && field_is_set(&gpu_fields[FIELD_GPU]) &&
                     gpu_fields[FIELD_COUNT].state == STATE_ABSENT;
  const Node *ignored_type = lacks_count ? gpu_fields[FIELD_GPU].origin : nullptr;
  if (gpu_fields) pool->accelerators->origin = body;
  apply_gpu_defaults(pool);
  read_node_counts(&reader);
  read_conditional_settings(&reader);
  read_sandbox(&reader, arguments);
  read_version(&reader, arguments);
  module_arguments_inherit(&reader, call);
  pool_set_default(pool, nullptr, FIELD_MACHINE, field_make_string("e2-medium", nullptr));
  pool_set_default(pool, nullptr, FIELD_DISK_TYPE, field_make_string("pd-standard", nullptr));
  pool_set_default(pool, nullptr, FIELD_DISK_SIZE, field_make_integer(DEFAULT_DISK_GB, nullptr));
  reader_finish(&reader);
  if (ignored_type) report_ignored_accelerator_type(context, ignored_type);
}

static void read_pool_list(ReadContext *context, const Node *pools, const ModuleArguments *call) {
  if (node_is_unknown(pools)) gke_terraform_read_unknown_pool(context, pools);
  NODE_FOREACH (pool, pools) {
    if (node_is_unknown(pool)) gke_terraform_read_unknown_pool(context, pool);
    if (pool->kind == NODE_MAP) read_pool(context, remove_ignored_keys(context->arena, pool), call);
  }
}

void gke_module_read_pools(ReadContext *context, const Node *arguments) {
  const ModuleArguments call = module_arguments_read(context->arena, arguments);
  gke_limits_emit(context, call.limits);
  gke_provisioner_read_module(context, arguments);
  read_pool_list(context, node_get(arguments, "node_pools"), &call);
  read_pool_list(context, node_get(arguments, "windows_node_pools"), &call);
}

void gke_module_apply_node_pool_defaults(Arena *arena, Node *arguments) {
  if (!node_get(arguments, "autoscaling")) {
    Node *autoscaling = node_add_map(arena, arguments, "autoscaling");
    node_add_integer(arena, autoscaling, "min_node_count", DEFAULT_NODE_COUNT);
    node_add_integer(arena, autoscaling, "max_node_count", DEFAULT_MAX_NODE_COUNT);
  }
  if (!node_get(arguments, "node_count") && !node_get(arguments, "initial_node_count"))
    node_add_integer(arena, arguments, "node_count", DEFAULT_NODE_COUNT);
}
