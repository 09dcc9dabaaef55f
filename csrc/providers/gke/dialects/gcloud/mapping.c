#include "providers/gke/dialects/gcloud/mapping.h"

#include "mapping/reader.h"
#include "mapping/writer.h"
#include "providers/gke/dialects/gcloud/compound_flags.h"
#include "providers/gke/dialects/gcloud/constraints.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/provider.h"

enum { DEFAULT_NODE_COUNT = 3, DEFAULT_CLIENT_COUNT = 2 };

static const EnumMapping driver_values[] = {{"default", "DEFAULT", -1},
                                            {"latest", "LATEST", -1},
                                            {"disabled", "INSTALLATION_DISABLED", -1},
                                            {}};

static const EnumMapping reservation_affinity_values[] = {
    {"any", "ANY_RESERVATION", -1},
    {"none", "NO_RESERVATION", -1},
    {"specific", "SPECIFIC_RESERVATION", -1},
    {"any-reservation-then-fail", "ANY_RESERVATION_THEN_FAIL", -1},
    {}};

static const EnumMapping location_policy_values[] = {
    IDENTITY_MAPPING("BALANCED", -1), IDENTITY_MAPPING("ANY", -1), {}};
static const EnumMapping placement_type_values[] = {
    IDENTITY_MAPPING("COMPACT", -1), {"UNSPECIFIED", nullptr, -1}, {}};
static const EnumMapping confidential_type_values[] = {{"sev", "SEV", -1},
                                                       {"sev_snp", "SEV_SNP", -1},
                                                       {"tdx", "TDX", -1},
                                                       {"disabled", nullptr, -1},
                                                       {}};

#define SCOPE_PREFIX "https://www.googleapis.com/auth/"
#define BASE_NODE_SCOPES                                                                           \
  "devstorage.read_only logging.write servicecontrol service.management.readonly trace.append"

/* Returns the scopes of `alias`, without SCOPE_PREFIX. An unlisted alias is itself a scope name. */
static const char *expand_scope_alias(const char *alias, bool has_service_account) {
  static const struct {
    const char *alias, *scopes;
  } aliases[] = {
      {"gke-default", BASE_NODE_SCOPES " monitoring"},
      {"default", BASE_NODE_SCOPES " monitoring.write pubsub"},
      {"cloud-source-repos", "source.full_control"},
      {"cloud-source-repos-ro", "source.read_only"},
      {"compute-ro", "compute.readonly"},
      {"compute-rw", "compute"},
      {"logging-write", "logging.write"},
      {"monitoring-read", "monitoring.read"},
      {"monitoring-write", "monitoring.write"},
      {"service-control", "servicecontrol"},
      {"service-management", "service.management.readonly"},
      {"sql", "sqlservice"},
      {"sql-admin", "sqlservice.admin"},
      {"storage-full", "devstorage.full_control"},
      {"storage-ro", "devstorage.read_only"},
      {"storage-rw", "devstorage.read_write"},
      {"trace", "trace.append"},
      {"userinfo-email", "userinfo.email"},
  };
  if (has_service_account && string_equal(alias, "gke-default"))
    return "cloud-platform userinfo.email";
  for (size_t i = 0; i < COUNT_OF(aliases); i++)
    if (string_equal(alias, aliases[i].alias)) return aliases[i].scopes;
  return alias;
}

void gcloud_append_scopes(Arena *arena, Node *scopes, const Node *item, bool has_service_account) {
  if (!node_as_string(item) || strchr(item->text, '/')) {
    node_append(scopes, node_shallow_copy(arena, item));
    return;
  }
  StringList scope_names =
      string_split(arena, expand_scope_alias(item->text, has_service_account), " ");
  for (size_t i = 0; i < scope_names.count; i++)
    node_append(scopes, node_shallow_copy(arena, item))->text =
        string_format(arena, SCOPE_PREFIX "%s", scope_names.items[i]);
}

static void read_scopes(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Arena *arena = reader->context->arena;
  bool has_service_account = node_get(reader->pool->body, "--service-account") != nullptr;
  Node *scopes = node_new(arena, NODE_LIST);
  NODE_FOREACH (item, reader_expect_collection(reader, mapping, NODE_LIST, value))
    gcloud_append_scopes(arena, scopes, item, has_service_account);
  if (value->kind == NODE_LIST)
    reader_set_field(reader, mapping->field, field_make_collection(scopes, value));
  reader_mark_consumed(reader, value);
}

/* Omits a count of 0, which gcloud rejects together with another Local SSD flag. */
static Node *write_scsi_count(PoolWriter *writer, const FieldMapping *mapping) {
  Node *count = writer_build_field(writer, mapping->field);
  return node_is(count, NODE_INTEGER) && !count->integer ? nullptr : count;
}

static const Codec scsi_count_codec = {.write = write_scsi_count};
static const Codec scopes_codec = {.read = read_scopes};

static const FieldMapping accelerator_mappings[] = {
    VALUE("type", GPU, .flags = MAPPING_REQUIRED),
    VALUE("count", COUNT),
    VALUE("gpu-partition-size", PARTITION),
    VALUE("gpu-sharing-strategy", STRATEGY, .enum_mappings = gke_sharing_label_values),
    VALUE("max-shared-clients-per-gpu", CLIENTS),
    VALUE("gpu-driver-version", DRIVER, .enum_mappings = driver_values,
          .flags = MAPPING_IGNORE_CASE),
    VALUE(GCLOUD_LEGACY_CLIENTS_KEY, LEGACY_CLIENTS, .flags = MAPPING_READ_ONLY),
    {},
};

/* The flags that both commands accept. */
#define SHARED_FLAG_MAPPINGS                                                                       \
  VALUE("--location", LOCATION), VALUE("--zone", LOCATION, .flags = MAPPING_READ_ONLY),            \
      VALUE("--region", LOCATION, .flags = MAPPING_READ_ONLY), VALUE("--project", PROJECT),        \
      VALUE("--machine-type", MACHINE, .flags = MAPPING_CHECK_TYPOS),                              \
      ACCELERATORS("--accelerator", accelerator_mappings,                                          \
                   .flags =                                                                        \
                       MAPPING_SINGLE_ITEM | MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_CHECK_TYPOS),   \
      VALUE("--node-version", VERSION), VALUE("--image-type", IMAGE),                              \
      VALUE("--node-locations", ZONES), VALUE("--num-nodes", INITIAL_NODES),                       \
      VALUE("--enable-autoscaling", AUTOSCALING), VALUE("--min-nodes", ZONE_NODES_MIN),            \
      VALUE("--max-nodes", ZONE_NODES_MAX), VALUE("--total-min-nodes", TOTAL_NODES_MIN),           \
      VALUE("--total-max-nodes", TOTAL_NODES_MAX), VALUE("--spot", SPOT),                          \
      VALUE("--preemptible", PREEMPTIBLE), VALUE("--flex-start", FLEX_START),                      \
      VALUE("--enable-queued-provisioning", QUEUED_PROVISIONING),                                  \
      VALUE("--reservation-affinity", RESERVATION_AFFINITY,                                        \
            .enum_mappings = reservation_affinity_values),                                         \
      VALUE("--reservation", RESERVATION_NAMES), VALUE("--disk-type", DISK_TYPE),                  \
      VALUE("--disk-size", DISK_SIZE), VALUE("--gpudirect-strategy", GPU_DIRECT),                  \
      VALUE("--service-account", SERVICE_ACCOUNT),                                                 \
      VALUE("--scopes", SCOPES, .codec = &scopes_codec),                                           \
      VALUE("--node-labels", LABELS, .codec = &node_labels_codec),                                 \
      VALUE("--node-taints", TAINTS, .codec = &node_taints_codec,                                  \
            .enum_mappings = kubernetes_taint_effect_values),                                      \
      VALUE("--location-policy", LOCATION_POLICY, .enum_mappings = location_policy_values),        \
      VALUE("--enable-autorepair", AUTO_REPAIR),                                                   \
      COMPOUND_FLAG("--enable-surge-upgrade", gcloud_surge_codec),                                 \
      COMPOUND_FLAG("--enable-blue-green-upgrade", gcloud_blue_green_codec),                       \
      VALUE("--max-surge-upgrade", MAX_SURGE),                                                     \
      VALUE("--max-unavailable-upgrade", MAX_UNAVAILABLE),                                         \
      VALUE("--max-run-duration", MAX_RUN_DURATION),                                               \
      VALUE("--placement-type", PLACEMENT_TYPE, .enum_mappings = placement_type_values),           \
      VALUE("--placement-policy", PLACEMENT_POLICY),                                               \
      VALUE("--local-ssd-count", SCSI_SSD_COUNT, .codec = &scsi_count_codec),                      \
      COMPOUND_FLAG("--ephemeral-storage-local-ssd", gcloud_ephemeral_ssd_codec),                  \
      COMPOUND_FLAG("--local-nvme-ssd-block", gcloud_block_ssd_codec),                             \
      COMPOUND_FLAG("--ephemeral-storage", gcloud_beta_ssd_codec),                                 \
      VALUE("--enable-confidential-nodes", CONFIDENTIAL),                                          \
      VALUE("--confidential-node-type", CONFIDENTIAL_TYPE,                                         \
            .enum_mappings = confidential_type_values),                                            \
      COMPOUND_FLAG("--sandbox", gcloud_sandbox_codec),                                            \
      VALUE("--shielded-secure-boot", SECURE_BOOT),                                                \
      VALUE("--shielded-integrity-monitoring", INTEGRITY_MONITORING),                              \
      VALUE("--enable-gvnic", GVNIC), VALUE("--enable-fast-socket", FAST_SOCKET),                  \
      COMPOUND_FLAG("--additional-node-network", gcloud_networks_codec),                           \
      NATIVE_VALUE("--max-pods-per-node", MAX_PODS),                                               \
      NATIVE_VALUE("--threads-per-core", THREADS_PER_CORE),                                        \
      NATIVE_VALUE("--node-architecture-taint-behavior", ARCH_TAINT_BEHAVIOR),                     \
      OPAQUE_VALUE("--system-config-from-file", FIELD(RESERVED_MILLICORES) | FIELD(RESERVED_MIB) | \
                                                    FIELD(HUGEPAGE_2M_COUNT) |                     \
                                                    FIELD(HUGEPAGE_1G_COUNT)),                     \
      TOOL_OPTION("--async"), TOOL_OPTION("--quiet"), TOOL_OPTION("--format"),                     \
      TOOL_OPTION("--verbosity"), TOOL_OPTION(GCLOUD_RELEASE_TRACK_KEY)

static const FieldMapping node_pool_mappings[] = {
    VALUE(GCLOUD_POSITIONAL_NAME_KEY, NAME),
    VALUE("--cluster", CLUSTER),
    SHARED_FLAG_MAPPINGS,
    {},
};

static const FieldMapping cluster_mappings[] = {
    VALUE(GCLOUD_POSITIONAL_NAME_KEY, CLUSTER),
    SHARED_FLAG_MAPPINGS,
    VALUE("--enable-dataplane-v2", DATAPLANE_V2),
    VALUE("--enable-multi-networking", MULTI_NETWORKING),
    UNMODELED("--min-accelerator"),
    UNMODELED("--max-accelerator"),
    {},
};

static void apply_defaults(PoolReader *reader) {
  Pool *pool = reader->pool;
  gcloud_check_flag_constraints(reader);
  pool_set_default(pool, nullptr, FIELD_INITIAL_NODES,
                   field_make_integer(DEFAULT_NODE_COUNT, nullptr));
  if (field_is_set(&pool->fields[FIELD_RESERVATION_NAMES]))
    pool_set_default(pool, nullptr, FIELD_RESERVATION_KEY,
                     field_make_string(GKE_RESERVATION_NAME_KEY, nullptr));
  /* gcloud sends the limits only with --enable-autoscaling. */
  const Field *autoscaling = &pool->fields[FIELD_AUTOSCALING];
  if (!autoscaling->boolean && autoscaling->state != STATE_UNKNOWN)
    FIELD_SET_FOREACH (id, GKE_AUTOSCALING_BOUND_FIELDS | FIELD(LOCATION_POLICY))
      pool_set_field(pool, nullptr, id, (Field){});
  Accelerator *accelerator = pool->accelerators;
  if (!accelerator) return;
  pool_set_default(pool, accelerator, FIELD_COUNT, field_make_integer(1, nullptr));
  Field *client_count_field = &accelerator->fields[FIELD_CLIENTS];
  if (accelerator->fields[FIELD_STRATEGY].state != STATE_ABSENT)
    pool_set_default(pool, accelerator, FIELD_CLIENTS,
                     field_make_integer(DEFAULT_CLIENT_COUNT, nullptr));
  else if (field_is_set(client_count_field) && !client_count_field->integer)
    *client_count_field = (Field){};
  else if (client_count_field->state != STATE_ABSENT)
    pool_set_default(pool, accelerator, FIELD_STRATEGY, field_make_string("TIME_SHARING", nullptr));
}

static void apply_cluster_defaults(PoolReader *reader) {
  const Node *version = node_get(reader->pool->body, "--cluster-version");
  if (node_as_string(version))
    pool_set_default(reader->pool, nullptr, FIELD_VERSION,
                     field_make_string(version->text, version));
  gke_inherit_max_pods(reader->pool, node_get(reader->pool->body, "--default-max-pods-per-node"));
  gke_mark_default_pool(reader->pool);
  apply_defaults(reader);
}

static Node *split_comma_list(Arena *arena, const Node *string_node) {
  Node *list = node_new(arena, NODE_LIST);
  list->location = string_node->location;
  const StringList items = string_split(arena, string_node->text, ",");
  for (size_t i = 0; i < items.count; i++)
    node_append(list, node_new_string(arena, items.items[i]))->location = string_node->location;
  return list;
}

/* A definition may omit a flag's dashes, and may write a list as a comma-separated string. */
static const Node *normalize_extra(Arena *arena, const Node *extra) {
  if (extra->kind != NODE_MAP) return extra;
  Node *body = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, extra) {
    const char *key = member->key;
    if (!string_strip_prefix(key, "--") &&
        !mapping_find(node_pool_mappings, KEY_STYLE_VERBATIM, key))
      key = string_format(arena, "--%s", key);
    Node *value = node_shallow_copy(arena, member);
    const char *positive_name =
        member->kind == NODE_BOOLEAN ? string_strip_prefix(key, "--no-") : nullptr;
    const FieldMapping *mapping =
        mapping_find(node_pool_mappings, KEY_STYLE_VERBATIM,
                     positive_name ? string_format(arena, "--%s", positive_name) : key);
    if (mapping && positive_name) value->boolean = !value->boolean;
    if (mapping && mapping->kind == MAPPING_FIELD &&
        provider_get_fields(&gke_provider)->field_table[mapping->field].type == TYPE_STRING_LIST &&
        node_as_string(value) && !value->source_expression_ref)
      value = split_comma_list(arena, value);
    node_add(body, mapping ? mapping->key : key, value);
  }
  return body;
}

#define GCLOUD_DIALECT(field_mappings)                                                             \
  .name = "gcloud", .provider = &gke_provider, .mappings = (field_mappings), .coerces_scalars = true

const Dialect gcloud_node_pool_dialect = {
    GCLOUD_DIALECT(node_pool_mappings), .preserves_unmapped_fields = true,
    .normalize_extra = normalize_extra, .apply_defaults = apply_defaults};
const Dialect gcloud_cluster_dialect = {GCLOUD_DIALECT(cluster_mappings),
                                        .apply_defaults = apply_cluster_defaults};
