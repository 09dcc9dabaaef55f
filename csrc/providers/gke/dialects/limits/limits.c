/* The limits of the dialects that are documents. */
#include "providers/gke/dialects/limits/limits.h"

#include "mapping/scalar.h"
#include "providers/gke/provider.h"

ResourceLimits *gke_limits_new(Arena *arena, SourceLocation location) {
  ResourceLimits *limits = arena_alloc(arena, sizeof *limits);
  *limits = (ResourceLimits){.provider = &gke_provider, .location = location};
  return limits;
}

static bool resembles_gpu_type(const char *resource) {
  return !string_strip_prefix(resource, "tpu") &&
         (strpbrk(resource, "0123456789") || strstr(resource, "nvidia") || strstr(resource, "gpu"));
}

void gke_limits_add(Arena *arena, ResourceLimits *limits, ResourceLimit entry) {
  if (!entry.resource) limits->is_partial = true;
  if (entry.resource && resembles_gpu_type(entry.resource)) limits->names_gpus = true;
  *ARRAY_PUSH(arena, &limits->entries) = entry;
}

static const Node *get_non_null_member(const Node *map, const char *key) {
  const Node *member = proto_get_member(map, key);
  return node_is(member, NODE_NULL) ? nullptr : member;
}

static void add_entries(Arena *arena, ResourceLimits *limits, const Node *list) {
  if (!list) return;
  list = node_materialize_stream(arena, list);
  if (!node_is_container(list) || node_is_unknown(list)) limits->is_partial = true;
  /* Terraform's JSON syntax allows a single block without a list. */
  const bool is_list = list->kind == NODE_LIST || node_is_empty_table(list);
  for (const Node *item = is_list ? list->first : list; item;
       item = is_list ? item->next : nullptr) {
    const Node *type = get_non_null_member(item, "resourceType");
    gke_limits_add(arena, limits,
                   (ResourceLimit){.resource = node_as_string(type),
                                   .resource_node = type,
                                   .maximum = get_non_null_member(item, "maximum")});
  }
}

static ResourceLimits *read_autoscaling(Arena *arena, const Node *autoscaling,
                                        const char *enabling_key, const Node *version) {
  const Node *switch_value = get_non_null_member(autoscaling, enabling_key),
             *entries = get_non_null_member(autoscaling, "resourceLimits");
  const bool is_enabled = scalar_equals(switch_value, "true");
  if (!is_enabled && !entries) return nullptr;
  ResourceLimits *limits =
      gke_limits_new(arena, node_get_key_location(is_enabled ? switch_value : entries));
  limits->is_enabled = is_enabled;
  limits->version = version;
  add_entries(arena, limits, entries);
  return limits;
}

const ResourceLimits *gke_limits_read_api(Arena *arena, const Node *autoscaling) {
  return read_autoscaling(arena, autoscaling, "enableNodeAutoprovisioning", nullptr);
}

const ResourceLimits *gke_limits_read_api_cluster(Arena *arena, const Node *cluster) {
  const Node *version = get_non_null_member(cluster, "currentMasterVersion");
  if (!version) version = get_non_null_member(cluster, "initialClusterVersion");
  /* Autopilot installs a driver in every version. */
  if (scalar_equals(get_non_null_member(get_non_null_member(cluster, "autopilot"), "enabled"),
                    "true"))
    version = nullptr;
  return read_autoscaling(arena, get_non_null_member(cluster, "autoscaling"),
                          "enableNodeAutoprovisioning", version);
}

const ResourceLimits *gke_limits_read_config_connector(Arena *arena, const Node *spec) {
  const bool is_autopilot = scalar_equals(node_get(spec, "enableAutopilot"), "true");
  ResourceLimits *limits =
      read_autoscaling(arena, node_get(spec, "clusterAutoscaling"), "enabled",
                       is_autopilot ? nullptr : node_get(spec, "minMasterVersion"));
  /* An object without a location is a patch, which may add to the limits of its base. */
  if (limits && !node_get(spec, "location")) limits->is_partial = true;
  return limits;
}

const ResourceLimits *gke_limits_read_terraform(Arena *arena, const Node *cluster) {
  const Node *block = node_get(cluster, "cluster_autoscaling");
  if (node_is(block, NODE_LIST)) block = block->first;
  const bool is_autopilot = scalar_equals(node_get(cluster, "enable_autopilot"), "true");
  ResourceLimits *limits = read_autoscaling(
      arena, block, "enabled", is_autopilot ? nullptr : node_get(cluster, "min_master_version"));
  if (!limits) return nullptr;
  limits->requires_maximums = true;
  /* Autopilot sets the limits itself, and a dynamic block stays unexpanded for rendering. */
  limits->is_partial |= is_autopilot || node_get(block, "dynamic \"resource_limits\"");
  return limits;
}

const ResourceLimits *gke_limits_read_module(Arena *arena, const Node *arguments) {
  static const char *const keys_by_resource[][2] = {{"cpu", "max_cpu_cores"},
                                                    {"memory", "max_memory_gb"}};
  const Node *autoscaling = node_get(arguments, "cluster_autoscaling"),
             *switch_value = get_non_null_member(autoscaling, "enabled");
  /* The module sends no limits if it is disabled. */
  if (!scalar_equals(switch_value, "true") && !node_is_unknown(switch_value)) return nullptr;
  ResourceLimits *limits = gke_limits_new(arena, node_get_key_location(autoscaling));
  limits->is_enabled = limits->requires_maximums = !node_is_unknown(switch_value);
  limits->version = node_get(arguments, "kubernetes_version");
  for (size_t i = 0; i < COUNT_OF(keys_by_resource); i++) {
    const Node *maximum = node_get(autoscaling, keys_by_resource[i][1]);
    if (maximum && maximum->kind != NODE_NULL)
      gke_limits_add(arena, limits,
                     (ResourceLimit){.resource = keys_by_resource[i][0], .maximum = maximum});
  }
  add_entries(arena, limits, get_non_null_member(autoscaling, "gpuResources"));
  return limits;
}
