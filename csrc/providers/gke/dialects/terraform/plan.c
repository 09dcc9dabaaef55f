#include "providers/gke/dialects/terraform/plan.h"

#include "base/files.h"
#include "providers/gke/catalog.h"

TerraformComputedMode gke_plan_get_computed_mode(const Node *, const char *key) {
  static const char *const computed_blocks[] = {"node_pool",
                                                "node_config",
                                                "guest_accelerator",
                                                "boot_disk",
                                                "gpu_driver_installation_config",
                                                nullptr};
  static const char *const never_computed_blocks[] = {"gpu_sharing_config",
                                                      "autoscaling",
                                                      "taint",
                                                      "reservation_affinity",
                                                      "queued_provisioning",
                                                      "placement_policy",
                                                      "sandbox_config",
                                                      "local_nvme_ssd_block_config",
                                                      nullptr};
  if (string_equals_any(key, computed_blocks)) return TERRAFORM_COMPUTED_UNLESS_CONFIGURED;
  if (string_equals_any(key, never_computed_blocks)) return TERRAFORM_COMPUTED_NEVER;
  return TERRAFORM_COMPUTED_IF_OMITTED;
}

/* Returns "CLUSTER/POOL", or nullptr if a name is missing. `cluster_name` may be a full id. */
static const char *make_pool_key(Arena *arena, const char *cluster_name, const Node *pool) {
  const char *name = node_get_string(pool, "name");
  return cluster_name && name ? string_format(arena, "%s/%s", path_get_basename(cluster_name), name)
                              : nullptr;
}

const char *gke_plan_make_pool_key(Arena *arena, const Node *node_pool) {
  return make_pool_key(arena, node_get_string(node_pool, "cluster"), node_pool);
}

/* An existing cluster lists all of its pools, including those of other resources, and its
 * node_config duplicates the first. */
const Node *gke_plan_remove_duplicate_pools(Arena *arena, const Node *cluster,
                                            const HashMap *pool_keys) {
  const Node *pools = node_get(cluster, "node_pool");
  if (!node_is(pools, NODE_LIST) || !pools->count) return cluster;
  Node *copy = node_shallow_copy(arena, cluster);
  copy->first = copy->last = nullptr;
  copy->count = 0;
  NODE_FOREACH (member, cluster)
    if (member != pools && !string_equal(member->key, "node_config"))
      node_add(copy, member->key, node_shallow_copy(arena, member));
  Node *inline_pools = node_add_list(arena, copy, "node_pool");
  const char *cluster_name = node_get_string(cluster, "name");
  NODE_FOREACH (pool, pools) {
    const char *key = make_pool_key(arena, cluster_name, pool);
    if (!key || !hash_map_get(pool_keys, key))
      node_append(inline_pools, node_shallow_copy(arena, pool));
  }
  return copy;
}

static const char *make_cluster_key(Arena *arena, const Node *body, const char *name_key) {
  const char *name = node_get_string(body, name_key), *project = node_get_string(body, "project"),
             *location = node_get_string(body, "location");
  return name && location ? STRING_CONCATENATE(arena, project ? project : "", "/", location, "/",
                                               path_get_basename(name))
                          : nullptr;
}

const char *gke_plan_make_cluster_key(Arena *arena, const Node *cluster) {
  return make_cluster_key(arena, cluster, "name");
}

const char *gke_plan_make_parent_key(Arena *arena, const Node *node_pool) {
  return make_cluster_key(arena, node_pool, "cluster");
}

/* Overwrites `target` with `planned` if that differs from `prior`. Each may be nullptr. */
static void copy_if_changed(Node *target, const Node *prior, const Node *planned) {
  if (target && planned && planned->kind != NODE_NULL && !node_equal(prior, planned))
    node_replace(target, *planned);
}

/* The provider applies these arguments of a cluster to its default pool, but the plan's node_pool
 * still has the old values. */
void gke_plan_update_default_pool(const Node *before, Node *after) {
  NODE_FOREACH (pool, node_get(after, "node_pool")) {
    if (!string_equal(node_get_string(pool, "name"), "default-pool")) continue;
    copy_if_changed(node_get(pool, "node_config"), node_get(before, "node_config"),
                    node_get(after, "node_config"));
    copy_if_changed(node_get(pool, "version"), node_get(before, "node_version"),
                    node_get(after, "node_version"));
    return;
  }
}

/* For a machine type with attachable GPUs, a plan does not distinguish no GPUs from an unknown
 * dynamic block. */
void gke_plan_report_possible_gpus(ReadContext *context, const Node *change,
                                   const Node *expressions) {
  const Node *node_config =
      node_get_first_child(node_get(node_get(change, "after"), "node_config"));
  const Node *unknown_mask =
      node_get_first_child(node_get(node_get(change, "after_unknown"), "node_config"));
  const Node *machine_type = node_get(node_config, "machine_type");
  const Node *gpu_unknown_mask = node_get(unknown_mask, "guest_accelerator");
  if (!node_as_string(machine_type) || !node_is(gpu_unknown_mask, NODE_BOOLEAN) ||
      !gpu_unknown_mask->boolean ||
      node_get(node_get_first_child(node_get(expressions, "node_config")), "guest_accelerator") ||
      !context->catalog || !gke_machine_can_attach_gpus(context->catalog, machine_type->text))
    return;
  findings_add(
      context->findings, &rule_unresolved, machine_type->location,
      "the plan does not show whether a dynamic block gives this pool GPUs, so none were checked");
  findings_set_hint(context->findings, "check the source too");
}
