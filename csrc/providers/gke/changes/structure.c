#include "providers/gke/changes/structure.h"

#include "model/lifecycle.h"
#include "providers/gke/changes/pitfalls.h"

static bool has_field_change_under(const GkeDeployer *deployer, const char *path) {
  LIST_FOREACH (FieldChange, field, deployer->change->fields) {
    const char *field_path = gke_get_setting_path(deployer->context, deployer->after, field);
    if (field_path && setting_path_has_prefix(field_path, path)) return true;
  }
  return false;
}

static void add_replacement(const GkeDeployer *deployer, const char *name, const Node *before,
                            const Node *after) {
  *ARRAY_PUSH(deployer->context->arena, &deployer->change->fields) =
      (FieldChange){.name = name,
                    .before = before,
                    .after = after,
                    .location = deployer->after->location,
                    .kind = FIELD_CHANGE_NATIVE,
                    .action = ACTION_REPLACE};
}

static void add_presence_change(const GkeDeployer *deployer, const char *name, bool is_added) {
  const Node *value = node_new_string(deployer->context->arena, "explicit default");
  add_replacement(deployer, name, is_added ? nullptr : value, is_added ? value : nullptr);
}

/* The state has no block for a default, so a block that states one is a difference to Terraform. */
static void add_block_changes(const GkeDeployer *deployer, const Pool *pool,
                              const Pool *other_pool) {
  const StringList paths =
      string_split(deployer->context->arena,
                   node_get_string(pool->resource.lifecycle, LIFECYCLE_WRITTEN_PATHS), ",");
  /* A block's path is followed by that of its first member. */
  for (size_t i = 0; i + 1 < paths.count; i++) {
    const char *path = paths.items[i];
    const GkeSetting *setting = catalog_find_gke_setting(deployer->context->catalog, path);
    if (setting && !setting->is_computed && setting_path_has_prefix(paths.items[i + 1], path) &&
        gke_get_setting_action(deployer, setting, path) == ACTION_REPLACE &&
        !gke_pool_states_path(other_pool, path) && !gke_is_path_ignored(deployer, path) &&
        !gke_find_retained_path(deployer, path) && !has_field_change_under(deployer, path))
      add_presence_change(deployer, path, pool == deployer->after);
  }
}

static void add_keeper_changes(const GkeDeployer *deployer) {
  LIST_FOREACH (GkeKeeper, keeper, deployer->module->keepers) {
    const bool is_written = lifecycle_has_written_path(deployer->lifecycle, keeper->id);
    if (is_written !=
            lifecycle_has_written_path(deployer->before->resource.lifecycle, keeper->id) &&
        gke_is_active_keeper(deployer, keeper) && !has_field_change_under(deployer, keeper->path))
      add_presence_change(deployer, keeper->id, is_written);
  }
}

/* A machine's built-in GPUs remain with a count of 0, but Terraform sees another count. */
static void add_zero_count_change(const GkeDeployer *deployer) {
  const Accelerator *old_accelerator = deployer->before->accelerators;
  if (!old_accelerator || !deployer->after->fields[FIELD_HAS_ZERO_GPU_COUNT].boolean ||
      gke_is_path_ignored(deployer, GKE_ACCELERATOR_PATH) ||
      pool_change_find_field(deployer->change, FIELD_COUNT))
    return;
  Arena *arena = deployer->context->arena;
  add_replacement(deployer, GKE_ACCELERATOR_PATH ".count",
                  node_new_integer(arena, old_accelerator->fields[FIELD_COUNT].integer),
                  node_new_integer(arena, 0));
}

/* The state has the type's name. The provider equates a new name with an old link, but not a new
 * link with an old name. */
static void add_link_change(const GkeDeployer *deployer) {
  const Field *before = pool_get_field_or_absent(deployer->before, deployer->before->accelerators,
                                                 FIELD_GPU),
              *after = pool_get_field_or_absent(deployer->after, deployer->after->accelerators,
                                                FIELD_GPU);
  const char *path = GKE_ACCELERATOR_PATH ".type";
  if (deployer->tool == TOOL_API || !after->string || !strchr(after->string, '/') ||
      !before->string || strchr(before->string, '/') || !before->origin || !after->origin ||
      gke_is_path_ignored(deployer, path) || pool_change_find_field(deployer->change, FIELD_GPU))
    return;
  add_replacement(deployer, path, before->origin, after->origin);
}

static const char *describe_cluster_argument(const Pool *pool) {
  const Field *cluster = &pool->fields[FIELD_CLUSTER];
  if (cluster->string) return strchr(cluster->string, '/') ? "its id" : "its name";
  return node_get(pool->resource.lifecycle, LIFECYCLE_PARENT_NAME) ? "its id" : nullptr;
}

/* The state has the `cluster` argument as it was written, and the provider compares it as text. */
static void add_cluster_argument_change(const GkeDeployer *deployer) {
  const char *before = describe_cluster_argument(deployer->before),
             *after = describe_cluster_argument(deployer->after);
  if (!before || !after || string_equal(before, after) || deployer->is_inline ||
      !gke_pool_is_terraform_resource(deployer->before) ||
      !gke_pool_is_terraform_resource(deployer->after) ||
      gke_is_path_ignored(deployer, "cluster") ||
      pool_change_find_field(deployer->change, FIELD_CLUSTER))
    return;
  Arena *arena = deployer->context->arena;
  add_replacement(deployer, "cluster", node_new_string(arena, before),
                  node_new_string(arena, after));
}

void gke_add_structural_changes(const GkeDeployer *deployer) {
  const Pool *before = deployer->before, *after = deployer->after;
  add_zero_count_change(deployer);
  add_link_change(deployer);
  add_cluster_argument_change(deployer);
  if (!before->resource.lifecycle || !after->resource.lifecycle ||
      string_equal(node_get_string(before->resource.lifecycle, LIFECYCLE_WRITTEN_PATHS),
                   node_get_string(after->resource.lifecycle, LIFECYCLE_WRITTEN_PATHS)))
    return;
  if (gke_pool_is_terraform_resource(before) && gke_pool_is_terraform_resource(after)) {
    add_block_changes(deployer, after, before);
    add_block_changes(deployer, before, after);
  } else if (deployer->module && before->resource.is_module_call) {
    add_keeper_changes(deployer);
  }
}

/* Terraform compares blocks by position, and a block's name forces replacement. */
static void add_position_change(const GkeDeployer *deployer) {
  const Node *before = node_get(deployer->before->resource.lifecycle, LIFECYCLE_BLOCK_INDEX),
             *after = node_get(deployer->lifecycle, LIFECYCLE_BLOCK_INDEX);
  if (!before || !after || before->integer == after->integer) return;
  add_replacement(deployer, "node_pool index", before, after);
  pool_change_resolve_action(deployer->change);
}

static void classify_added_or_removed_pool(const GkeDeployer *deployer) {
  PoolChange *change = deployer->change;
  const Pool *pool = pool_change_get_latest(change)->pool;
  if (!change->parent_survives || pool->fields[FIELD_IS_DEFAULT_POOL].boolean) return;
  const FieldChange block = {.location = pool->location};
  if (gke_is_path_ignored(deployer, "name")) {
    change->action = ACTION_NONE;
    gke_report_ignored_setting(deployer, &block, "node_pool");
  } else if (!deployer->after && !change->parent_has_pool_blocks) {
    change->action = ACTION_NONE;
    gke_report_retained_inline_pool(deployer);
  } else {
    change->replaces_parent = true;
  }
}

void gke_classify_inline_pool(const GkeDeployer *deployer) {
  if (!deployer->before || !deployer->after) {
    classify_added_or_removed_pool(deployer);
    return;
  }
  if (!gke_is_path_ignored(deployer, "name")) add_position_change(deployer);
  deployer->change->replaces_parent = deployer->change->action == ACTION_REPLACE;
}
