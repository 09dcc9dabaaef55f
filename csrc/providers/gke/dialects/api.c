#include "providers/gke/dialects/api.h"

#include "dialects/api/api.h"
#include "mapping/scalar.h"
#include "providers/gke/dialects/cluster_zones.h"
#include "providers/gke/dialects/limits/limits.h"
#include "providers/gke/dialects/limits/provisioners.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/networks.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/provider.h"

const FieldMapping gke_accelerator_mappings[] = {
    VALUE("acceleratorCount", COUNT, .flags = MAPPING_QUOTED_INTEGER),
    VALUE("acceleratorType", GPU),
    VALUE("gpuPartitionSize", PARTITION),
    GROUP("gpuSharingConfig",
          MAPPINGS(
              VALUE("maxSharedClientsPerGpu", CLIENTS, .flags = MAPPING_QUOTED_INTEGER),
              VALUE("gpuSharingStrategy", STRATEGY, .enum_mappings = gke_sharing_strategy_values)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    GROUP("gpuDriverInstallationConfig",
          MAPPINGS(VALUE("gpuDriverVersion", DRIVER, .enum_mappings = gke_driver_values),
                   VALUE("specificVersion", DRIVER_VERSION)),
          .flags = MAPPING_REJECT_UNKNOWN_KEYS),
    VALUE("maxTimeSharedClientsPerGpu", LEGACY_CLIENTS, .flags = MAPPING_READ_ONLY),
    {},
};

static const FieldMapping node_config_mappings[] = {
    VALUE("machineType", MACHINE, .flags = MAPPING_CHECK_TYPOS),
    ACCELERATORS("accelerators", gke_accelerator_mappings,
                 .flags = MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_CHECK_TYPOS),
    VALUE("imageType", IMAGE),
    VALUE("diskType", DISK_TYPE),
    VALUE("diskSizeGb", DISK_SIZE),
    VALUE("spot", SPOT),
    VALUE("preemptible", PREEMPTIBLE),
    VALUE("flexStart", FLEX_START),
    GROUP("reservationAffinity", gke_reservation_mappings),
    GROUP("gpuDirectConfig", MAPPINGS(VALUE("gpuDirectStrategy", GPU_DIRECT))),
    VALUE("serviceAccount", SERVICE_ACCOUNT),
    VALUE("oauthScopes", SCOPES),
    VALUE("labels", LABELS, .codec = &node_labels_codec),
    VALUE("taints", TAINTS, .codec = &node_taints_codec, .enum_mappings = gke_taint_effect_values),
    VALUE("maxRunDuration", MAX_RUN_DURATION),
    GKE_NODE_SETTING_MAPPINGS,
    GKE_NATIVE_SETTING_MAPPINGS,
    GKE_SANDBOX_MAPPING,
    OUTPUT_ONLY("effectiveCgroupMode"),
    {},
};

static const FieldMapping autoscaling_mappings[] = {
    VALUE("enabled", AUTOSCALING),
    VALUE("minNodeCount", ZONE_NODES_MIN),
    VALUE("maxNodeCount", ZONE_NODES_MAX),
    VALUE("totalMinNodeCount", TOTAL_NODES_MIN),
    VALUE("totalMaxNodeCount", TOTAL_NODES_MAX),
    GKE_LOCATION_POLICY_MAPPING,
    {},
};

static bool is_accelerator_config(const Node *node) {
  return proto_get_member(node, "acceleratorType") || proto_get_member(node, "acceleratorCount");
}

/* Tests the values of `map` only, because their keys may be misspelled. */
static bool contains_accelerator_config(const Node *map) {
  NODE_FOREACH (member, map)
    if (is_accelerator_config(member->kind == NODE_LIST ? member->first : member)) return true;
  return false;
}

/* Reports GPUs outside `config`, which would otherwise be ignored. */
static void report_misplaced_key(PoolReader *reader, const FieldMapping *mapping,
                                 const Node *value) {
  bool is_node_config = value->kind == NODE_MAP;
  if (is_node_config ? !contains_accelerator_config(value)
                     : !is_accelerator_config(node_get_first_child(value)))
    return;
  reader_report_misplaced_key(reader, mapping, value,
                              is_node_config ? "write config" : "move it into config",
                              "a node pool has no key \"%s\"", value->key);
}

static const Codec misplaced_key_codec = {.read = report_misplaced_key,
                                          .additional_fields = FIELD(ACCELERATORS)};

static const FieldMapping node_pool_mappings[] = {
    VALUE("name", NAME),
    VALUE("version", VERSION),
    VALUE("locations", ZONES),
    VALUE("initialNodeCount", INITIAL_NODES),
    GROUP("autoscaling", autoscaling_mappings),
    GROUP("queuedProvisioning", MAPPINGS(VALUE("enabled", QUEUED_PROVISIONING))),
    GROUP("config", node_config_mappings, .flags = MAPPING_CHECK_TYPOS),
    GKE_MAINTENANCE_MAPPINGS(gke_upgrade_strategy_values),
    GROUP("placementPolicy",
          MAPPINGS(GKE_PLACEMENT_TYPE_MAPPING, VALUE("policyName", PLACEMENT_POLICY))),
    NATIVE_GROUP("maxPodsConstraint", MAPPINGS(NATIVE_VALUE("maxPodsPerNode", MAX_PODS))),
    GKE_NETWORK_CONFIG_MAPPING(gke_networks_codec),
    {"accelerators", MAPPING_UNMODELED, .flags = MAPPING_READ_ONLY, .codec = &misplaced_key_codec},
    {"nodeConfig", MAPPING_UNMODELED, .flags = MAPPING_READ_ONLY, .codec = &misplaced_key_codec},
    OUTPUT_ONLY("selfLink"),
    OUTPUT_ONLY("status"),
    OUTPUT_ONLY("statusMessage"),
    OUTPUT_ONLY("conditions"),
    OUTPUT_ONLY("instanceGroupUrls"),
    OUTPUT_ONLY("podIpv4CidrSize"),
    OUTPUT_ONLY("updateInfo"),
    OUTPUT_ONLY("etag"),
    {},
};

static void apply_defaults(PoolReader *reader) {
  pool_set_default(reader->pool, nullptr, FIELD_INITIAL_NODES, field_make_integer(0, nullptr));
  if (node_get(reader->pool->body, "status"))
    pool_set_default(reader->pool, nullptr, FIELD_IS_DEPLOYED, field_make_boolean(true, nullptr));
}

#define GKE_API_DIALECT(field_mappings)                                                            \
  .name = "api", .provider = &gke_provider, .mappings = (field_mappings),                          \
  .key_style = KEY_STYLE_PROTO, .accepts_quoted_integers = true, .treats_zero_as_unset = true

static const Dialect node_pool_dialect = {GKE_API_DIALECT(node_pool_mappings),
                                          .preserves_unmapped_fields = true,
                                          .apply_defaults = apply_defaults};
/* A cluster that describes its only pool in its deprecated top-level fields. */
static const Dialect cluster_dialect = {
    GKE_API_DIALECT(MAPPINGS(VALUE("initialNodeCount", INITIAL_NODES),
                             GROUP("nodeConfig", node_config_mappings))),
    .apply_defaults = apply_defaults};
static const Dialect node_config_dialect = {GKE_API_DIALECT(node_config_mappings)};
static const Dialect accelerator_dialect = {GKE_API_DIALECT(gke_accelerator_mappings),
                                            .rejects_unknown_keys = true};

/* The parent of a pool. Any member may be nullptr. */
typedef struct {
  const Node *cluster;
  const Node *resource_path; /* "projects/P/locations/L/clusters/C", possibly inside a URL. */
  const ResourceLimits *limits;
  /* The members of `cluster` that its pools inherit. */
  const Node *name, *location, *zones, *current_version, *initial_version, *max_pods;
  const Node *network, *confidential_nodes;
} PoolParent;

static PoolParent make_cluster_parent(Arena *arena, const Node *cluster,
                                      const Node *resource_path) {
  return (PoolParent){.cluster = cluster,
                      .resource_path = resource_path,
                      .limits = gke_limits_read_api_cluster(arena, cluster),
                      .name = proto_get_member(cluster, "name"),
                      .location = proto_get_member(cluster, "location"),
                      .zones = proto_get_member(cluster, "locations"),
                      .current_version = proto_get_member(cluster, "currentMasterVersion"),
                      .initial_version = proto_get_member(cluster, "initialClusterVersion"),
                      .max_pods = proto_get_member(
                          proto_get_member(cluster, "defaultMaxPodsConstraint"), "maxPodsPerNode"),
                      .network = proto_get_member(cluster, "networkConfig"),
                      .confidential_nodes = proto_get_member(cluster, "confidentialNodes")};
}

static void set_defaults_from_path(Arena *arena, Pool *pool, const Node *resource_path) {
  static const struct {
    const char *collection;
    FieldId field;
  } collections[] = {{"projects", FIELD_PROJECT},
                     {"locations", FIELD_LOCATION},
                     {"zones", FIELD_LOCATION},
                     {"clusters", FIELD_CLUSTER}};
  if (!node_as_string(resource_path)) return;
  StringList segments = string_split(arena, resource_path->text, "/");
  for (size_t i = 0; i + 1 < segments.count; i++)
    for (size_t k = 0; k < COUNT_OF(collections); k++)
      if (i + 1 < segments.count && string_equal(segments.items[i], collections[k].collection))
        pool_set_default(pool, nullptr, collections[k].field,
                         field_make_string(segments.items[++i], resource_path));
}

static void inherit_from_parent(PoolReader *reader, const PoolParent *parent) {
  Pool *pool = reader->pool;
  const Node *cluster = parent->cluster, *zones = parent->zones;
  /* GKE gives an auto-provisioned pool a nominal maximum size, and relies on the limits. */
  if (parent->limits &&
      !scalar_equals(
          proto_get_member(proto_get_member(pool->body, "autoscaling"), "autoprovisioned"), "true"))
    pool->parent_limits = parent->limits;
  if (cluster) {
    pool_set_default_string(pool, FIELD_CLUSTER, parent->name);
    pool_set_default_string(pool, FIELD_LOCATION, parent->location);
    pool_set_default_string(pool, FIELD_VERSION, parent->current_version);
    pool_set_default_string(pool, FIELD_VERSION, parent->initial_version);
    gke_inherit_max_pods(pool, parent->max_pods);
  }
  /* A list of pools has the form of a cluster without a name. */
  if (parent->name)
    gke_inherit_cluster_network(pool, proto_get_member(parent->network, "datapathProvider"),
                                proto_get_member(parent->network, "enableMultiNetworking"));
  if (parent->confidential_nodes)
    gke_inherit_confidential_nodes(
        pool, proto_get_member(parent->confidential_nodes, "enabled"),
        proto_get_member(parent->confidential_nodes, "confidentialInstanceType"));
  if (pool->dialect == &cluster_dialect)
    pool_set_default(pool, nullptr, FIELD_IS_DEFAULT_POOL, field_make_boolean(true, nullptr));
  if (node_as_string(node_get_first_child(zones)))
    pool_set_default(pool, nullptr, FIELD_ZONES, field_make_collection(zones, zones));
  else if (cluster)
    gke_mark_cluster_omits_zones(pool);
  set_defaults_from_path(reader->context->arena, pool, parent->resource_path);
  /* A check does not need selfLink, and skipping it speeds up long lists. */
  if (read_context_reads_all_settings(reader->context))
    set_defaults_from_path(reader->context->arena, pool, proto_get_member(pool->body, "selfLink"));
}

static void read_pool(ReadContext *context, const Dialect *dialect, const Node *body,
                      const PoolParent *parent) {
  PoolReader reader = reader_read_body(context, dialect, body);
  inherit_from_parent(&reader, parent);
  reader_finish(&reader);
}

static void read_node_pool(ReadContext *context, const Node *body, const void *parent) {
  if (api_expect_map(context, body)) read_pool(context, &node_pool_dialect, body, parent);
}

static void read_cluster(ReadContext *context, const Node *cluster, const void *resource_path) {
  if (!api_expect_map(context, cluster)) return;
  api_check_wrapper_keys(context, cluster);
  const PoolParent parent = make_cluster_parent(context->arena, cluster, resource_path);
  gke_limits_emit(context, parent.limits);
  gke_provisioner_read_api(context, cluster, proto_get_member(cluster, "autoscaling"));
  const Node *pools = proto_get_member(cluster, "nodePools");
  reader_visit_items(context, pools, read_node_pool, &parent);
  /* If nodePools is present, nodeConfig only duplicates the first pool. */
  if (!pools && proto_get_member(cluster, "nodeConfig"))
    read_pool(context, &cluster_dialect, cluster, &parent);
}

void gke_api_read_accelerator(ReadContext *context, const Node *accelerator) {
  PoolReader reader = reader_read_body(context, &accelerator_dialect, accelerator);
  if (!reader.accelerator) pool_add_accelerator(context->arena, reader.pool, accelerator);
  reader.pool->accelerators->origin = accelerator;
  reader.pool->is_standalone_accelerator = true;
  reader_finish(&reader);
}

/* TPU and Vertex AI resources have an acceleratorType too. */
static bool is_standalone_accelerator(const Node *map) {
  bool has_only_known_keys = is_accelerator_config(map), has_gpu_name = false;
  NODE_FOREACH (member, map) {
    has_only_known_keys &=
        mapping_find(gke_accelerator_mappings, KEY_STYLE_PROTO, member->key) != nullptr;
    has_gpu_name |= node_as_string(member) && string_strip_prefix(member->text, "nvidia-");
  }
  return has_only_known_keys || (has_gpu_name && is_accelerator_config(map));
}

/* Returns the limits of an UpdateCluster request or of gcloud's configuration file, or nullptr. */
static const Node *find_standalone_autoscaling(const Node *document) {
  const Node *first_limit = node_get_first_child(proto_get_member(document, "resourceLimits"));
  return proto_get_member(first_limit, "resourceType")
             ? document
             : proto_get_member(proto_get_member(document, "update"), "desiredClusterAutoscaling");
}

static bool is_cluster(const Node *map) {
  /* Helm values may have an `autopilot` too, but no name. */
  return proto_get_member(map, "nodePools") || proto_get_member(map, "nodeConfig") ||
         proto_get_member(proto_get_member(map, "autoscaling"), "resourceLimits") ||
         (node_get_string(map, "name") && node_get(node_get(map, "autopilot"), "enabled"));
}

bool gke_api_read(ReadContext *context, const Node *document) {
  if (document->kind != NODE_MAP) return false;
  const Node *node_config = proto_get_member(document, "config"),
             *parent = proto_get_member(document, "parent");
  const Node *wrapped_resource;
  /* Helm values may have a config with a machineType too. */
  bool is_pool_with_machine_type =
      proto_get_member(node_config, "machineType") &&
      (proto_get_member(document, "name") || proto_get_member(document, "initialNodeCount"));
  if (is_pool_with_machine_type || contains_accelerator_config(node_config)) {
    read_node_pool(context, document, &(PoolParent){});
  } else if (is_cluster(document)) {
    read_cluster(context, document, nullptr);
  } else if (node_is(wrapped_resource = proto_get_member(document, "nodePool"), NODE_MAP)) {
    api_check_wrapper_keys(context, document);
    read_node_pool(context, wrapped_resource, &(PoolParent){.resource_path = parent});
  } else if (node_is(wrapped_resource = proto_get_member(document, "cluster"), NODE_MAP)) {
    api_check_wrapper_keys(context, document);
    read_cluster(context, wrapped_resource, parent);
  } else if ((wrapped_resource = proto_get_member(document, "clusters"))) {
    api_check_wrapper_keys(context, document);
    reader_visit_items(context, wrapped_resource, read_cluster, nullptr);
    api_check_response_is_complete(context, proto_get_member(document, "missingZones"),
                                   "list the clusters again when those zones are reachable");
  } else if (proto_get_member(document, "machineType") &&
             is_accelerator_config(
                 node_get_first_child(proto_get_member(document, "accelerators")))) {
    read_pool(context, &node_config_dialect, document, &(PoolParent){});
  } else if ((wrapped_resource = find_standalone_autoscaling(document))) {
    gke_limits_emit(context, gke_limits_read_api(context->arena, wrapped_resource));
    gke_provisioner_read_api(context, document, wrapped_resource);
  } else if (is_standalone_accelerator(document)) {
    gke_api_read_accelerator(context, document);
  } else {
    return false;
  }
  return true;
}

static bool declares_gpus(const Node *node) {
  return proto_get_member(node_get_first_child(node_get(node, "accelerators")), "acceleratorType");
}

static const ApiWrapperKey wrapper_keys[] = {
    {"config", false},
    {"nodeConfig", false},
    {"nodePool", false},
    {"nodePools", true},
    {"cluster", false},
    {"clusters", true},
    {},
};

const ProviderApi gke_provider_api = {
    .dialect = &node_pool_dialect,
    .wrapper_keys = wrapper_keys,
    .declares_gpus = declares_gpus,
};
