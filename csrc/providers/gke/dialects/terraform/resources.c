#include "providers/gke/dialects/terraform/resources.h"

#include "dialects/terraform/body.h"
#include "mapping/writer.h"
#include "providers/gke/dialects/cluster_zones.h"
#include "providers/gke/dialects/limits/limits.h"
#include "providers/gke/dialects/limits/provisioners.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/networks.h"
#include "providers/gke/dialects/node_pool.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/dialects/terraform/plan.h"

/* Reads initial_node_count unless node_count is set. A state file has both, and node_count is the
 * current value. */
static void read_initial_count(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (reader->pool->fields[mapping->field].state == STATE_ABSENT)
    reader_set_field(reader, mapping->field,
                     reader_convert_value(reader, mapping, TYPE_INTEGER, value));
}

/* node_count conflicts with the autoscaler, and a change to initial_node_count replaces
 * the pool. */
static Node *write_node_count(PoolWriter *writer, const FieldMapping *mapping) {
  bool is_applicable_key = writer->pool->fields[FIELD_AUTOSCALING].boolean ==
                           string_equal(mapping->key, "initialNodeCount");
  return is_applicable_key ? writer_build_field(writer, mapping->field) : nullptr;
}

/* Removes each empty taint value: the provider requires the argument, so "" means absent. */
static void read_taints(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  node_taints_codec.read(reader, mapping, value);
  NODE_FOREACH (taint, reader->pool->fields[mapping->field].collection) {
    if (!string_equal(node_get_string(taint, "value"), "") ||
        node_get(taint, "value")->source_expression_ref)
      continue;
    Node original = *taint, *filtered_taint = (Node *)taint;
    filtered_taint->first = filtered_taint->last = nullptr;
    filtered_taint->count = 0;
    NODE_FOREACH (member, &original)
      if (!string_equal(member->key, "value"))
        node_add(filtered_taint, member->key, node_shallow_copy(reader->context->arena, member));
  }
}

static const Codec taints_codec = {.read = read_taints};
static const Codec initial_count_codec = {.read = read_initial_count, .write = write_node_count};
static const Codec fixed_count_codec = {.write = write_node_count};

static const EnumMapping gpu_direct_values[] = {IDENTITY_MAPPING("RDMA", -1),

                                                {"GPU_DIRECT_STRATEGY_UNSPECIFIED", nullptr, -1},
                                                {}};

static const FieldMapping node_config_mappings[] = {
    VALUE("machineType", MACHINE, .flags = MAPPING_CHECK_TYPOS),
    VALUE("imageType", IMAGE),
    VALUE("diskType", DISK_TYPE),
    VALUE("diskSizeGb", DISK_SIZE),
    GROUP("bootDisk", MAPPINGS(VALUE("diskType", DISK_TYPE), VALUE("sizeGb", DISK_SIZE)),
          .flags = MAPPING_READ_ONLY),
    VALUE("spot", SPOT),
    VALUE("preemptible", PREEMPTIBLE),
    VALUE("flexStart", FLEX_START),
    VALUE("serviceAccount", SERVICE_ACCOUNT),
    VALUE("oauthScopes", SCOPES),
    VALUE("labels", LABELS, .codec = &node_labels_codec),
    ACCELERATORS("guestAccelerator", gke_guest_accelerator_mappings,
                 .codec = &gke_guest_accelerators_codec,
                 .flags = MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_CHECK_TYPOS),
    GROUP("reservationAffinity", gke_reservation_mappings),
    VALUE("taint", TAINTS, .codec = &taints_codec, .enum_mappings = gke_taint_effect_values),
    VALUE("gpudirectStrategy", GPU_DIRECT, .enum_mappings = gpu_direct_values,
          .flags = MAPPING_OPEN_ENUM | MAPPING_IGNORE_CASE),
    VALUE("maxRunDuration", MAX_RUN_DURATION),
    GKE_NODE_SETTING_MAPPINGS,
    GKE_NATIVE_SETTING_MAPPINGS,
    GKE_SANDBOX_MAPPING,
    OUTPUT_ONLY("effectiveTaints"),
    {},
};

static const FieldMapping node_pool_mappings[] = {
    VALUE("name", NAME),
    VALUE("namePrefix", NAME_PREFIX, .codec = &gke_name_prefix_codec),
    VALUE("project", PROJECT),
    VALUE("location", LOCATION),
    VALUE("cluster", CLUSTER),
    VALUE("version", VERSION),
    VALUE("nodeLocations", ZONES),
    VALUE("nodeCount", INITIAL_NODES, .codec = &fixed_count_codec),
    VALUE("initialNodeCount", INITIAL_NODES, .codec = &initial_count_codec),
    GROUP("autoscaling",
          MAPPINGS(VALUE("minNodeCount", ZONE_NODES_MIN), VALUE("maxNodeCount", ZONE_NODES_MAX),
                   VALUE("totalMinNodeCount", TOTAL_NODES_MIN),
                   VALUE("totalMaxNodeCount", TOTAL_NODES_MAX), GKE_LOCATION_POLICY_MAPPING),
          .codec = &gke_implicit_autoscaling_codec),
    GROUP("queuedProvisioning", MAPPINGS(VALUE("enabled", QUEUED_PROVISIONING))),
    GROUP("nodeConfig", node_config_mappings, .flags = MAPPING_CHECK_TYPOS),
    GKE_MAINTENANCE_MAPPINGS(gke_selectable_strategy_values),
    GROUP("placementPolicy",
          MAPPINGS(GKE_PLACEMENT_TYPE_MAPPING, VALUE("policyName", PLACEMENT_POLICY))),
    NATIVE_VALUE("maxPodsPerNode", MAX_PODS),
    GKE_NETWORK_CONFIG_MAPPING(gke_networks_codec),
    GKE_MISPLACED_ACCELERATOR_MAPPING,
    OUTPUT_ONLY("id"),
    OUTPUT_ONLY("operation"),
    OUTPUT_ONLY("instanceGroupUrls"),
    OUTPUT_ONLY("managedInstanceGroupUrls"),
    {},
};

/* The entries after the first describe the cluster's default pool. */
static const FieldMapping cluster_mappings[] = {
    GROUP("nodePool", node_pool_mappings),
    OUTPUT_ONLY("nodeLocations"),
    UNMODELED("clusterAutoscaling"),
    UNMODELED("enableAutopilot"),
    UNMODELED("minMasterVersion"),
    UNMODELED("confidentialNodes"),
    UNMODELED("defaultMaxPodsPerNode"),
    UNMODELED("datapathProvider"),
    UNMODELED("enableMultiNetworking"),
    VALUE("name", CLUSTER),
    VALUE("project", PROJECT),
    VALUE("location", LOCATION),
    VALUE("nodeVersion", VERSION),
    VALUE("initialNodeCount", INITIAL_NODES),
    GROUP("nodeConfig", node_config_mappings),
    GKE_MISPLACED_ACCELERATOR_MAPPING,
    {},
};

#define NODE_POOL_DIALECT GKE_TERRAFORM_DIALECT, .mappings = node_pool_mappings

const Dialect gke_terraform_dialect = {NODE_POOL_DIALECT, .preserves_unmapped_fields = true,
                                       .preserves_omitted_keys = true};
/* For a body that does not come from source, such as a plan's. */
static const Dialect evaluated_dialect = {NODE_POOL_DIALECT};
static const Dialect default_pool_dialect = {GKE_TERRAFORM_DIALECT,
                                             .mappings = cluster_mappings + 1};

/* min_master_version is not inherited: the cluster may have been upgraded since. */
static void inherit_from_cluster(Arena *arena, Pool *pool, const Node *cluster) {
  pool_set_default_string(pool, FIELD_CLUSTER, node_get(cluster, "name"));
  pool_set_default_string(pool, FIELD_LOCATION, node_get(cluster, "location"));
  pool_set_default_string(pool, FIELD_PROJECT, node_get(cluster, "project"));
  gke_inherit_max_pods(pool, node_get(cluster, "default_max_pods_per_node"));
  if (cluster)
    gke_inherit_cluster_network(pool, node_get(cluster, "datapath_provider"),
                                node_get(cluster, "enable_multi_networking"));
  const Node *confidential_nodes =
      dialect_unwrap_block(pool->dialect, node_get(cluster, "confidential_nodes"));
  gke_inherit_confidential_nodes(pool, node_get(confidential_nodes, "enabled"),
                                 node_get(confidential_nodes, "confidential_instance_type"));
  pool->parent_limits = gke_limits_read_terraform(arena, cluster);
  if (cluster)
    gke_inherit_cluster_zones(arena, pool, node_get(cluster, "location"),
                              node_get(cluster, "node_locations"));
  pool_set_default(pool, nullptr, FIELD_INITIAL_NODES, field_make_integer(0, nullptr));
}

/* The provider rejects two nonzero counts when it creates the pool. A state has both. */
static void check_node_counts(ReadContext *context, const Node *body) {
  static const char *const keys[] = {"node_count", "initial_node_count"};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    const char *count = node_format_scalar(context->arena, node_get(body, keys[i]));
    if (!count || string_equal(count, "0")) return;
  }
  findings_add(context->findings, &rule_conflicting_keys,
               node_get_key_location(node_get(body, "initial_node_count")),
               "node_count and initial_node_count cannot both be set");
  findings_set_hint(context->findings,
                    "keep initial_node_count with autoscaling, and node_count without it");
}

static void read_node_pool(ReadContext *context, const TerraformResource *resource) {
  const Dialect *dialect = resource->is_from_source ? &gke_terraform_dialect : &evaluated_dialect;
  PoolReader reader = reader_read_body(context, dialect, resource->body);
  inherit_from_cluster(context->arena, reader.pool, resource->parent_body);
  if (resource->is_configuration) check_node_counts(context, resource->body);
  terraform_finish_pool(&reader, &resource->identity);
}

void gke_terraform_read_unknown_pool(ReadContext *context, const Node *unknown_value) {
  Node *body = node_new(context->arena, NODE_MAP);
  body->location = unknown_value->location;
  node_add(body, "node_config", node_shallow_copy(context->arena, unknown_value));
  read_node_pool(context, &(TerraformResource){.type = &gke_node_pool_resource_type, .body = body});
}

static const TerraformIdentity inline_pool_identity = {
    .is_inline = true,
    .unmovable_reason =
        "the pool is a block of its cluster, and Terraform cannot move a block to a resource"};

static void read_inline_pool(ReadContext *context, const TerraformResource *cluster,
                             const Node *body) {
  if (node_is_unknown(body)) gke_terraform_read_unknown_pool(context, body);
  if (body->kind != NODE_MAP) return;
  read_node_pool(context, &(TerraformResource){.type = &gke_node_pool_resource_type,
                                               .body = body,
                                               .parent_body = cluster->body,
                                               .is_configuration = cluster->is_configuration,
                                               .is_from_source = cluster->is_from_source,
                                               .identity = inline_pool_identity});
}

static bool has_inline_default_pool(const Node *cluster) {
  NODE_FOREACH (pool, node_get(cluster, "node_pool"))
    if (string_equal(node_get_string(pool, "name"), "default-pool")) return true;
  return false;
}

static void read_default_pool(ReadContext *context, const TerraformResource *resource) {
  const Node *cluster = resource->body;
  PoolReader reader = reader_read_body(context, &default_pool_dialect, cluster);
  /* For `diff` it represents the cluster, which a change to its node_config may replace. */
  reader.is_declared = context->reads_deployment_details && resource->is_configuration &&
                       !has_inline_default_pool(cluster);
  inherit_from_cluster(context->arena, reader.pool, cluster);
  gke_mark_default_pool(reader.pool);
  terraform_finish_pool(&reader, &inline_pool_identity);
}

static void read_cluster(ReadContext *context, const TerraformResource *cluster) {
  const Node *pools = node_get(cluster->body, "node_pool");
  gke_limits_emit(context, gke_limits_read_terraform(context->arena, cluster->body));
  gke_provisioner_read_terraform(context, cluster->body);
  read_default_pool(context, cluster);
  if (node_is(pools, NODE_LIST)) {
    NODE_FOREACH (pool, pools) read_inline_pool(context, cluster, pool);
  } else if (pools) {
    read_inline_pool(context, cluster, pools);
  }
}

/* Returns the inheritable arguments of the cluster that the node pool refers to, or nullptr. */
static const Node *find_cluster_body(TfRun *run, const TfInstance *pool) {
  static const FieldMapping inherited_mappings[] = {
      UNMODELED("name"),
      UNMODELED("project"),
      UNMODELED("location"),
      UNMODELED("nodeLocations"),
      UNMODELED("clusterAutoscaling"),
      UNMODELED("enableAutopilot"),
      UNMODELED("confidentialNodes"),
      UNMODELED("defaultMaxPodsPerNode"),
      UNMODELED("datapathProvider"),
      UNMODELED("enableMultiNetworking"),
      {},
  };
  const TfInstance *cluster = tf_find_referenced_instance(
      run, pool->scope, hcl_get_attribute(pool->block->body, "cluster"));
  if (!cluster || terraform_find_block_resource_type(cluster->block) != &gke_cluster_resource_type)
    return nullptr;
  return terraform_get_parent_body(run, cluster, inherited_mappings);
}

const TerraformResourceType gke_node_pool_resource_type = {
    .name = "google_container_node_pool",
    .provider = &gke_provider,
    .mappings = node_pool_mappings,
    .read = read_node_pool,
    .find_parent_body = find_cluster_body,
    .make_pool_key = gke_plan_make_pool_key,
    .make_parent_key = gke_plan_make_parent_key,
    .check_planned_change = gke_plan_report_possible_gpus,
};

const TerraformResourceType gke_cluster_resource_type = {
    .name = "google_container_cluster",
    .provider = &gke_provider,
    .mappings = cluster_mappings,
    .read = read_cluster,
    .remove_duplicate_pools = gke_plan_remove_duplicate_pools,
    .make_key_as_parent = gke_plan_make_cluster_key,
    .apply_planned_update = gke_plan_update_default_pool,
    .check_planned_change = gke_plan_report_possible_gpus,
};
