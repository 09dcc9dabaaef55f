#include "providers/gke/changes/settings.h"

#include "mapping/dialect.h"
#include "model/lifecycle.h"

#define DRIVER_PATH GKE_ACCELERATOR_PATH ".gpu_driver_installation_config"
#define SHARING_PATH GKE_ACCELERATOR_PATH ".gpu_sharing_config"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the paths are concatenated. */
static const char *const field_paths[GKE_FIELD_COUNT] = {
    [FIELD_GPU] = GKE_ACCELERATOR_PATH ".type",
    [FIELD_COUNT] = GKE_ACCELERATOR_PATH ".count",
    [FIELD_PARTITION] = GKE_ACCELERATOR_PATH ".gpu_partition_size",
    [FIELD_STRATEGY] = SHARING_PATH ".gpu_sharing_strategy",
    [FIELD_CLIENTS] = SHARING_PATH ".max_shared_clients_per_gpu",
    [FIELD_LEGACY_CLIENTS] = SHARING_PATH ".max_shared_clients_per_gpu",
    [FIELD_DRIVER] = DRIVER_PATH ".gpu_driver_version",
    [FIELD_DRIVER_VERSION] = DRIVER_PATH ".specific_version",
    [FIELD_ACCELERATORS] = GKE_ACCELERATOR_PATH,
    [FIELD_NAME] = "name",
    [FIELD_NAME_PREFIX] = "name_prefix",
    [FIELD_CLUSTER] = "cluster",
    [FIELD_LOCATION] = "location",
    [FIELD_PROJECT] = "project",
    [FIELD_VERSION] = "version",
    [FIELD_ZONES] = "node_locations",
    [FIELD_AUTOSCALING] = "autoscaling",
    [FIELD_ZONE_NODES_MIN] = "autoscaling.min_node_count",
    [FIELD_ZONE_NODES_MAX] = "autoscaling.max_node_count",
    [FIELD_TOTAL_NODES_MIN] = "autoscaling.total_min_node_count",
    [FIELD_TOTAL_NODES_MAX] = "autoscaling.total_max_node_count",
    [FIELD_LOCATION_POLICY] = "autoscaling.location_policy",
    [FIELD_AUTO_REPAIR] = "management.auto_repair",
    [FIELD_UPGRADE_STRATEGY] = "upgrade_settings.strategy",
    [FIELD_MAX_SURGE] = "upgrade_settings.max_surge",
    [FIELD_MAX_UNAVAILABLE] = "upgrade_settings.max_unavailable",
    [FIELD_QUEUED_PROVISIONING] = "queued_provisioning.enabled",
    [FIELD_PLACEMENT_TYPE] = "placement_policy.type",
    [FIELD_PLACEMENT_POLICY] = "placement_policy.policy_name",
    [FIELD_ADDITIONAL_NETWORKS] = "network_config.additional_node_network_configs",
    [FIELD_MACHINE] = "node_config.machine_type",
    [FIELD_MACHINE_FAMILY] = "node_config.machine_type",
    [FIELD_VCPUS_MIN] = "node_config.machine_type",
    [FIELD_RAM_MIN] = "node_config.machine_type",
    [FIELD_IMAGE] = "node_config.image_type",
    [FIELD_SPOT] = "node_config.spot",
    [FIELD_PREEMPTIBLE] = "node_config.preemptible",
    [FIELD_FLEX_START] = "node_config.flex_start",
    [FIELD_MAX_RUN_DURATION] = "node_config.max_run_duration",
    [FIELD_RESERVATION_AFFINITY] = "node_config.reservation_affinity.consume_reservation_type",
    [FIELD_RESERVATION_KEY] = "node_config.reservation_affinity.key",
    [FIELD_RESERVATION_NAMES] = "node_config.reservation_affinity.values",
    [FIELD_LABELS] = "node_config.labels",
    [FIELD_TAINTS] = "node_config.taint",
    [FIELD_DISK_TYPE] = "node_config.disk_type",
    [FIELD_DISK_SIZE] = "node_config.disk_size_gb",
    [FIELD_SERVICE_ACCOUNT] = "node_config.service_account",
    [FIELD_SCOPES] = "node_config.oauth_scopes",
    [FIELD_GPU_DIRECT] = "node_config.gpudirect_strategy",
    [FIELD_SCSI_SSD_COUNT] = "node_config.local_ssd_count",
    [FIELD_EPHEMERAL_SSD_COUNT] = "node_config.ephemeral_storage_local_ssd_config.local_ssd_count",
    [FIELD_BLOCK_SSD_COUNT] = "node_config.local_nvme_ssd_block_config.local_ssd_count",
    [FIELD_BETA_SSD_COUNT] = "node_config.ephemeral_storage_config.local_ssd_count",
    [FIELD_CONFIDENTIAL] = "node_config.confidential_nodes.enabled",
    [FIELD_CONFIDENTIAL_TYPE] = "node_config.confidential_nodes.confidential_instance_type",
    [FIELD_SANDBOX] = "node_config.sandbox_config.type",
    [FIELD_SECURE_BOOT] = "node_config.shielded_instance_config.enable_secure_boot",
    [FIELD_INTEGRITY_MONITORING] =
        "node_config.shielded_instance_config.enable_integrity_monitoring",
    [FIELD_GVNIC] = "node_config.gvnic.enabled",
    [FIELD_FAST_SOCKET] = "node_config.fast_socket.enabled",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

bool gke_pool_is_terraform_resource(const Pool *pool) {
  const Node *lifecycle = pool->resource.lifecycle;
  return lifecycle && !node_get(lifecycle, LIFECYCLE_MODULE_SOURCE);
}

bool gke_pool_is_blueprint_module(const Pool *pool) {
  return pool->dialect && string_equal(pool->dialect->name, "blueprint");
}

bool gke_pool_states_field(const Pool *pool, FieldId id) {
  const Field *field = pool_get_field_or_absent(pool, pool->accelerators, id);
  return field->state != STATE_ABSENT && !field->is_default;
}

bool gke_pool_states_path(const Pool *pool, const char *path) {
  if (gke_pool_is_terraform_resource(pool) &&
      lifecycle_has_written_path(pool->resource.lifecycle, path))
    return true;
  /* The GKE module has these keys at its top level, and a 0 leaves no field. */
  const char *upgrade_key = string_strip_prefix(path, "upgrade_settings.");
  if (upgrade_key && lifecycle_has_written_path(pool->resource.lifecycle, upgrade_key)) return true;
  if (pool->fields[FIELD_HAS_ZERO_GPU_COUNT].boolean &&
      setting_path_has_prefix(GKE_ACCELERATOR_PATH, path))
    return true;
  for (FieldId id = 0; id < GKE_FIELD_COUNT; id++)
    if (field_paths[id] && gke_pool_states_field(pool, id) &&
        setting_path_has_prefix(field_paths[id], path))
      return true;
  return false;
}

/* Returns whether FIELD_INITIAL_NODES is initial_node_count rather than node_count. */
static bool has_initial_node_count(const Pool *pool) {
  if (gke_pool_is_terraform_resource(pool)) {
    if (lifecycle_has_written_path(pool->resource.lifecycle, "node_count")) return false;
    if (lifecycle_has_written_path(pool->resource.lifecycle, GKE_INITIAL_COUNT_PATH)) return true;
  }
  const Node *origin = pool->fields[FIELD_INITIAL_NODES].origin;
  const DeployTool tool = pool_get_deploy_tool(pool);
  if (tool == TOOL_API) return false;
  if (tool == TOOL_CONFIG_CONNECTOR && origin) return string_equal(origin->key, "initialNodeCount");
  return pool->fields[FIELD_AUTOSCALING].boolean;
}

/* For gcloud's flags and the GKE module's keys, which are not nested. */
static const char *resolve_flat_name(const RuleContext *context, const char *name) {
  char *key = string_copy_slice(context->arena, name, strcspn(name, "."));
  for (char *cursor = key; *cursor; cursor++)
    if (*cursor == '-') *cursor = '_';
  const GkeSetting *setting = catalog_find_gke_setting_by_alias(context->catalog, key);
  if (!setting)
    setting = catalog_find_gke_setting(context->catalog,
                                       STRING_CONCATENATE(context->arena, "node_config.", key));
  return setting ? setting->id : name;
}

static const char *convert_native_name(const RuleContext *context, const Pool *pool,
                                       const char *name) {
  const char *flag = string_strip_prefix(name, "--");
  /* `clusters create` gives these to the cluster. */
  if (pool->fields[FIELD_IS_DEFAULT_POOL].boolean && setting_path_has_prefix(name, "--labels"))
    return name;
  if (flag) return resolve_flat_name(context, flag);
  if (pool->resource.is_module_call || gke_pool_is_blueprint_module(pool))
    return resolve_flat_name(context, name);
  if (pool_get_deploy_tool(pool) == TOOL_TERRAFORM) return name;
  const char *path = key_apply_style(context->arena, KEY_STYLE_SNAKE, name);
  if (setting_path_has_prefix(path, "config"))
    return STRING_CONCATENATE(context->arena, "node_", path);
  return setting_path_has_prefix(path, "max_pods_constraint") ? "max_pods_per_node" : path;
}

const char *gke_get_setting_path(const RuleContext *context, const Pool *pool,
                                 const FieldChange *field) {
  if (field->kind == FIELD_CHANGE_NATIVE) return convert_native_name(context, pool, field->name);
  if (field->kind != FIELD_CHANGE_MODELED) return nullptr;
  if (field->id != FIELD_INITIAL_NODES) return field_paths[field->id];
  return has_initial_node_count(pool) ? GKE_INITIAL_COUNT_PATH : "node_count";
}

const GkeSetting *gke_find_enclosing_setting(const RuleContext *context, const char *path) {
  char *prefix = string_copy(context->arena, path);
  for (char *end = prefix + strlen(prefix); end; end = strrchr(prefix, '.')) {
    *end = '\0';
    const GkeSetting *setting = catalog_find_gke_setting(context->catalog, prefix);
    if (setting) return setting->action ? setting : nullptr;
  }
  return nullptr;
}
