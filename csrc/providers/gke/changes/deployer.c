#include "providers/gke/changes/deployer.h"

#include "model/lifecycle.h"

/* Returns a version without parts if `lifecycle` lacks `key`. */
static Version get_version(const Node *lifecycle, const char *key) {
  Version version = {};
  const char *text = node_get_string(lifecycle, key);
  if (text) version_parse(text, &version);
  return version;
}

static void select_provider_version(GkeDeployer *deployer, const Node *lifecycle) {
  const Version min = get_version(lifecycle, LIFECYCLE_MIN_PROVIDER),
                max = get_version(lifecycle, LIFECYCLE_MAX_PROVIDER);
  Version version =
      catalog_get_gke_change_defaults(deployer->context->catalog)->assumed_provider_version;
  if (version_compare(min, version) > 0) version = min;
  if (max.part_count && version_compare(max, version) < 0) version = max;
  deployer->provider_version = version;
  deployer->is_provider_locked = max.part_count && !version_compare(min, max);
}

static void select_module(GkeDeployer *deployer, const Pool *pool) {
  const char *source = node_get_string(deployer->lifecycle, LIFECYCLE_MODULE_SOURCE);
  if (gke_pool_is_blueprint_module(pool)) source = "cluster-toolkit";
  if (source)
    deployer->module = catalog_find_gke_terraform_module(deployer->context->catalog, source);
  deployer->module_version = get_version(deployer->lifecycle, LIFECYCLE_MODULE_VERSION);
}

GkeDeployer gke_make_deployer(RuleContext *context, PoolChange *change) {
  const Pool *pool = pool_change_get_latest(change)->pool;
  const Node *lifecycle = pool->resource.lifecycle;
  const bool is_definition = pool_get_deploy_tool(pool) == TOOL_UNSPECIFIED;
  const Pool *source_pool = is_definition && change->before.pool ? change->before.pool : pool;
  GkeDeployer deployer = {.context = context,
                          .change = change,
                          .before = change->before.pool,
                          .after = change->after.pool,
                          .lifecycle = lifecycle,
                          .tool = change->tool ? change->tool : TOOL_TERRAFORM,
                          .is_definition = is_definition,
                          .is_inline = pool->resource.is_inline};
  /* A definition is rendered into the root module that it was imported from. */
  select_provider_version(&deployer, source_pool->resource.lifecycle);
  select_module(&deployer, pool);
  return deployer;
}

bool gke_provider_predates_update(const GkeDeployer *deployer, const GkeSetting *setting) {
  return deployer->tool == TOOL_TERRAFORM &&
         version_compare(deployer->provider_version, setting->updatable_since) < 0;
}

bool gke_is_active_keeper(const GkeDeployer *deployer, const GkeKeeper *keeper) {
  return version_compare(deployer->module_version, keeper->since_version) >= 0 &&
         (!keeper->before_version.part_count ||
          version_compare(deployer->module_version, keeper->before_version) < 0);
}

static bool changes_module_name(const GkeDeployer *deployer, const char *path) {
  if (!deployer->module) return false;
  LIST_FOREACH (GkeKeeper, keeper, deployer->module->keepers)
    if (setting_path_has_prefix(path, keeper->path) && gke_is_active_keeper(deployer, keeper))
      return true;
  return false;
}

ChangeAction gke_get_setting_action(const GkeDeployer *deployer, const GkeSetting *setting,
                                    const char *path) {
  bool replaces_pool = deployer->tool == TOOL_CONFIG_CONNECTOR && setting->is_immutable;
  if (deployer->tool == TOOL_TERRAFORM)
    replaces_pool = setting->is_force_new || gke_provider_predates_update(deployer, setting) ||
                    changes_module_name(deployer, path);
  return replaces_pool ? ACTION_REPLACE : (ChangeAction)setting->action;
}

static bool is_computed(const GkeDeployer *deployer, const char *path) {
  if ((deployer->after->resource.is_module_call || deployer->module) &&
      !(deployer->module && name_list_contains(deployer->module->omitted_paths, path)))
    return false;
  const GkeSetting *setting = catalog_find_gke_setting(deployer->context->catalog, path);
  return setting && setting->is_computed &&
         version_compare(deployer->provider_version, setting->computed_since) >= 0;
}

const char *gke_find_retained_path(const GkeDeployer *deployer, const char *path) {
  if (changes_module_name(deployer, path)) return nullptr;
  const bool is_resource = gke_pool_is_terraform_resource(deployer->after);
  for (size_t length = 0; path[length];) {
    length += strcspn(path + length + 1, ".") + 1;
    const char *prefix = string_copy_slice(deployer->context->arena, path, length);
    /* Other inputs are assumed to have a node_config, since it may hold only native settings. */
    if (!is_resource && string_equal(prefix, "node_config")) continue;
    if (gke_pool_states_path(deployer->after, prefix)) continue;
    if (is_computed(deployer, prefix)) return prefix;
    /* A module may write a block for which it has no input. */
    if (!deployer->module) return nullptr;
  }
  return nullptr;
}

bool gke_is_path_ignored(const GkeDeployer *deployer, const char *path) {
  NODE_FOREACH (ignored_path, node_get(deployer->lifecycle, LIFECYCLE_IGNORED_PATHS))
    if (setting_path_has_prefix(path, ignored_path->text)) return true;
  const GkeTerraformModule *module = deployer->module;
  if (!module) return false;
  LIST_FOREACH (Name, ignored_path, module->ignored_paths)
    if (setting_path_has_prefix(path, *ignored_path)) return true;
  return module->ignores_inline_pools && deployer->is_inline &&
         !pool_change_get_latest(deployer->change)->pool->fields[FIELD_IS_DEFAULT_POOL].boolean;
}

bool gke_sends_no_request(const GkeDeployer *deployer, const GkeSetting *setting,
                          const char *path) {
  if (deployer->tool != TOOL_TERRAFORM || gke_provider_predates_update(deployer, setting) ||
      changes_module_name(deployer, path))
    return false;
  if (setting->sends_no_inline_request)
    return deployer->is_inline && !deployer->after->fields[FIELD_IS_DEFAULT_POOL].boolean;
  if (!setting->sends_no_request) return false;
  /* Adding or removing the enclosing block may itself replace the pool. */
  const char *block = string_copy_slice(deployer->context->arena, path, strcspn(path, "."));
  return !gke_find_enclosing_setting(deployer->context, block) ||
         gke_pool_states_path(deployer->before, block) ==
             gke_pool_states_path(deployer->after, block);
}
