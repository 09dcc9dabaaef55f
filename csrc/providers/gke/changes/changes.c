/* Decides what each changed setting does to a deployed node pool. */
#include "base/files.h"
#include "model/lifecycle.h"
#include "providers/gke/changes/defaults.h"
#include "providers/gke/changes/pitfalls.h"
#include "providers/gke/changes/structure.h"
#include "providers/gke/provider.h"
#include "rules/diff/provider_changes.h"
#include "rules/diff/rules.h"

/* Why a changed setting does not reach the deployed pool, unless the pool is replaced anyway. */
typedef enum {
  RETENTION_NONE,
  RETENTION_NEVER_STATED, /* The old value is GKE's, or a default. */
  RETENTION_OMITTED,
  RETENTION_IGNORED,
  RETENTION_NOT_SENT,
} Retention;

typedef struct {
  const char *path;
  const char *reported_path;
  const GkeSetting *setting; /* nullptr if the catalog does not describe the setting. */
  Retention retention;
  bool is_cluster_setting;
} SettingChange;

static bool states_setting(const Pool *pool, const FieldChange *field, const Node *value,
                           const char *path) {
  if (field->kind != FIELD_CHANGE_MODELED) return value;
  return gke_pool_states_field(pool, field->id) || gke_pool_states_path(pool, path);
}

static bool is_stated_by_neither(const GkeDeployer *deployer, const FieldChange *field,
                                 const char *path) {
  const char *old_path = gke_get_setting_path(deployer->context, deployer->before, field);
  return !states_setting(deployer->before, field, field->before, old_path) &&
         !states_setting(deployer->after, field, field->after, path);
}

/* Returns whether `pool` has the values that GKE chose, as a description or a state does. */
static bool has_server_values(const Pool *pool) {
  return pool->fields[FIELD_IS_DEPLOYED].boolean ||
         (pool_get_deploy_tool(pool) == TOOL_TERRAFORM && !pool->resource.lifecycle &&
          pool->resource.address && !gke_pool_is_blueprint_module(pool));
}

/* Returns the name in a self link, and any other string as it is. */
static const char *get_resource_name(const Node *value) {
  const char *text = node_as_string(value);
  return text && strstr(text, "projects/") ? path_get_basename(text) : text;
}

static bool is_spurious_cluster_change(const FieldChange *field, const GkeSetting *setting) {
  if (!field->after) return setting->is_computed;
  const char *name = get_resource_name(field->after);
  return name && string_equal(name, get_resource_name(field->before));
}

static bool is_spurious_native_change(const GkeDeployer *deployer, const FieldChange *field,
                                      const SettingChange *change) {
  if (change->is_cluster_setting) {
    if (is_spurious_cluster_change(field, change->setting)) return true;
  } else if (deployer->after->fields[FIELD_IS_DEFAULT_POOL].boolean &&
             !setting_path_has_prefix(change->path, "node_config")) {
    return true; /* The rest of a default pool's body belongs to its cluster. */
  }
  /* Only an accelerator block with a count of 0 is left unread, and it is not sent. */
  if (setting_path_has_prefix(change->path, GKE_ACCELERATOR_PATH)) return true;
  const Node *only_value = field->before ? field->before : field->after;
  return change->setting && !(field->before && field->after) &&
         string_equal(node_format_scalar(deployer->context->arena, only_value),
                      change->setting->default_value);
}

/* Returns whether the two values differ only in what the inputs leave to GKE or to the tool. */
static bool is_spurious(const GkeDeployer *deployer, const FieldChange *field,
                        const SettingChange *change) {
  if (field->kind == FIELD_CHANGE_NATIVE) return is_spurious_native_change(deployer, field, change);
  if (field_change_is_in_set(field, FIELD(CLUSTER) | FIELD(LOCATION) | FIELD(PROJECT)))
    return !field->before || !field->after;
  /* Such a default is a consequence of another change, and is not sent. */
  if (field_change_is_in_set(field, GKE_DEPENDENT_DEFAULT_FIELDS))
    return is_stated_by_neither(deployer, field, change->path);
  if (!field->before && change->setting && change->setting->is_computed &&
      has_server_values(deployer->after))
    return !has_server_values(deployer->before) && !field_change_is_in_set(field, FIELD(LABELS));
  return field_change_is_in_set(field, FIELD(INITIAL_NODES)) &&
         deployer->after->fields[FIELD_AUTOSCALING].boolean &&
         !states_setting(deployer->after, field, field->after, change->path);
}

/* Returns whether only the machine type implies the new GPU type or count. */
static bool is_implied_by_machine(const GkeDeployer *deployer, const FieldChange *field) {
  return field_change_is_in_set(field, FIELD(GPU) | FIELD(COUNT)) && !deployer->is_definition &&
         deployer->tool != TOOL_API && pool_change_find_field(deployer->change, FIELD_MACHINE) &&
         !gke_pool_states_path(deployer->after, GKE_ACCELERATOR_PATH) &&
         (field->after || !deployer->before->accelerators);
}

static bool is_ignored_label(const GkeDeployer *deployer, const Node *label, const Node *others) {
  const Node *counterpart = node_get(others, label->key);
  return (counterpart && node_equal(label, counterpart)) ||
         gke_is_path_ignored(deployer, STRING_CONCATENATE(deployer->context->arena,
                                                          "node_config.labels.", label->key));
}

/* ignore_changes may name single keys of a map. */
static bool are_changed_labels_ignored(const GkeDeployer *deployer, const FieldChange *field) {
  if (!field_change_is_in_set(field, FIELD(LABELS)) || field->is_uncertain ||
      !node_get(deployer->lifecycle, LIFECYCLE_IGNORED_PATHS))
    return false;
  NODE_FOREACH (label, field->before)
    if (!is_ignored_label(deployer, label, field->after)) return false;
  NODE_FOREACH (label, field->after)
    if (!is_ignored_label(deployer, label, field->before)) return false;
  return true;
}

static Retention find_omission_retention(const GkeDeployer *deployer, const FieldChange *field,
                                         SettingChange *change) {
  const bool is_described = has_server_values(deployer->before);
  if ((deployer->tool == TOOL_API && !is_described) || has_server_values(deployer->after) ||
      states_setting(deployer->after, field, field->after, change->path))
    return RETENTION_NONE;
  /* Only a resource's source shows the blocks around a native setting. */
  if (field->kind == FIELD_CHANGE_NATIVE && !gke_pool_is_terraform_resource(deployer->after))
    return RETENTION_NONE;
  const bool is_never_stated = is_stated_by_neither(deployer, field, change->path);
  /* A pool follows its cluster's zones and name, and a definition selects its machine. */
  if (is_never_stated && (field->after || deployer->is_definition)) return RETENTION_NONE;
  change->reported_path = gke_find_retained_path(deployer, change->path);
  if (!change->reported_path) return RETENTION_NONE;
  return is_described || is_never_stated ? RETENTION_NEVER_STATED : RETENTION_OMITTED;
}

static Retention find_retention(const GkeDeployer *deployer, const FieldChange *field,
                                SettingChange *change) {
  if (gke_is_path_ignored(deployer, change->path) || are_changed_labels_ignored(deployer, field)) {
    change->reported_path = change->setting ? change->setting->id : change->path;
    return RETENTION_IGNORED;
  }
  const Retention retention = find_omission_retention(deployer, field, change);
  if (retention) return retention;
  if (!change->setting || !gke_sends_no_request(deployer, change->setting, change->path))
    return RETENTION_NONE;
  change->reported_path = change->setting->id;
  return RETENTION_NOT_SENT;
}

static void classify_field(const GkeDeployer *deployer, FieldChange *field, SettingChange *change) {
  const GkeSetting *setting = change->setting;
  const bool is_planned = deployer->after->resource.planned_change;
  if (!is_planned && is_implied_by_machine(deployer, field)) {
    /* The tool sends only the machine type. Whether GKE then changes the GPUs is not documented. */
    field->action = ACTION_RECREATE_NODES;
    field->is_unclassified = true;
    return;
  }
  if (!is_planned) change->retention = find_retention(deployer, field, change);
  if (!setting) return;
  field->action = is_planned ? (ChangeAction)setting->action
                             : gke_get_setting_action(deployer, setting, change->path);
  field->is_unclassified = setting->is_unconfirmed && field->action != ACTION_REPLACE;
  /* GKE chose the old value, and it may be the one that is now stated. */
  if (!field->before && (field_change_is_in_set(field, FIELD(VERSION) | FIELD(ZONES)) ||
                         (change->is_cluster_setting && setting->is_computed)))
    field->is_uncertain = true;
  if (is_planned && gke_sends_no_request(deployer, setting, change->path))
    gke_report_unsent_update(deployer, field, setting);
}

/* In source, a default pool and the pools of the GKE module have their cluster's arguments. */
static const GkeSetting *find_cluster_setting(const GkeDeployer *deployer,
                                              const FieldChange *field) {
  const Pool *before = deployer->before, *after = deployer->after;
  if (field->kind != FIELD_CHANGE_NATIVE || !before->resource.lifecycle ||
      !after->resource.lifecycle ||
      before->resource.is_module_call != after->resource.is_module_call ||
      !(after->fields[FIELD_IS_DEFAULT_POOL].boolean || after->resource.is_module_call))
    return nullptr;
  return catalog_find_gke_cluster_setting(deployer->context->catalog, field->name);
}

/* Removes the spurious fields of the change. Returns an array parallel to the remaining ones. */
static SettingChange *classify_fields(const GkeDeployer *deployer) {
  PoolChange *pool_change = deployer->change;
  SettingChange *changes =
      ARENA_ARRAY(deployer->context->arena, SettingChange, pool_change->fields.count + 1);
  size_t kept_count = 0;
  LIST_FOREACH (FieldChange, field, pool_change->fields) {
    SettingChange change = {.path =
                                gke_get_setting_path(deployer->context, deployer->after, field)};
    change.setting = find_cluster_setting(deployer, field);
    change.is_cluster_setting = change.setting;
    if (change.path && !change.setting)
      change.setting = gke_find_enclosing_setting(deployer->context, change.path);
    if (change.path && is_spurious(deployer, field, &change)) continue;
    changes[kept_count] = change;
    pool_change->fields.items[kept_count++] = *field;
  }
  pool_change->fields.count = kept_count;
  for (size_t i = 0; i < kept_count; i++)
    if (changes[i].path) classify_field(deployer, &pool_change->fields.items[i], &changes[i]);
  return changes;
}

/* A definition's change is reported as it is meant, and Terraform's retention only as a finding. */
static bool keeps_deployed_value(const GkeDeployer *deployer, const SettingChange *change) {
  return change->retention &&
         (!deployer->is_definition || change->retention == RETENTION_NEVER_STATED);
}

static void report_retention(const GkeDeployer *deployer, const FieldChange *field,
                             const SettingChange *change) {
  if (change->retention == RETENTION_OMITTED)
    gke_report_retained_setting(deployer, field, change->reported_path);
  else if (change->retention == RETENTION_IGNORED)
    gke_report_ignored_setting(deployer, field, change->reported_path);
  else if (change->retention == RETENTION_NOT_SENT)
    gke_report_unsent_update(deployer, field, change->setting);
}

/* With built-in GPUs, removing the block changes no field. */
static bool removes_redundant_accelerator(const GkeDeployer *deployer) {
  const Pool *before = deployer->before;
  return deployer->tool != TOOL_API && pool_get_deploy_tool(before) == deployer->tool &&
         !deployer->is_definition && !has_server_values(before) && before->accelerators &&
         !pool_change_find_field(deployer->change, FIELD_MACHINE) &&
         !gke_is_path_ignored(deployer, GKE_ACCELERATOR_PATH) &&
         gke_find_retained_path(deployer, GKE_ACCELERATOR_PATH);
}

/* A replacement creates the pool from the new version alone, so then nothing is retained. */
static void apply_retentions(const GkeDeployer *deployer, const SettingChange *changes,
                             size_t count) {
  PoolChange *pool_change = deployer->change;
  bool is_replaced = pool_change->action == ACTION_REPLACE;
  for (size_t i = 0; i < pool_change->fields.count; i++)
    is_replaced |= pool_change->fields.items[i].action == ACTION_REPLACE &&
                   (i >= count || !changes[i].retention);
  HashMap reported_paths = {};
  for (size_t i = 0; i < count; i++) {
    FieldChange *field = &pool_change->fields.items[i];
    const SettingChange *change = &changes[i];
    if (!change->retention) continue;
    if (keeps_deployed_value(deployer, change)) {
      field->action = is_replaced ? ACTION_UPDATE : ACTION_NONE;
      field->is_retained = !is_replaced;
      field->is_unclassified = false;
    }
    if (is_replaced || hash_map_get(&reported_paths, change->reported_path)) continue;
    hash_map_add_key(deployer->context->arena, &reported_paths, change->reported_path);
    report_retention(deployer, field, change);
  }
  if (!is_replaced && !pool_change_find_field(pool_change, FIELD_GPU) &&
      !hash_map_get(&reported_paths, GKE_ACCELERATOR_PATH) &&
      removes_redundant_accelerator(deployer))
    gke_report_retained_setting(deployer, &(FieldChange){.location = deployer->after->location},
                                GKE_ACCELERATOR_PATH);
}

/* Reports a replacement that a later provider would avoid. */
static void check_provider_version(const GkeDeployer *deployer, const SettingChange *changes,
                                   size_t count) {
  const PoolChange *pool_change = deployer->change;
  size_t cause_index = count;
  for (size_t i = 0; i < pool_change->fields.count; i++) {
    if (pool_change->fields.items[i].action != ACTION_REPLACE) continue;
    if (i >= count || !changes[i].setting ||
        !gke_provider_predates_update(deployer, changes[i].setting))
      return;
    if (cause_index == count) cause_index = i;
  }
  if (cause_index < count && !(deployer->module && deployer->module->keepers.count))
    gke_report_older_provider(deployer, &pool_change->fields.items[cause_index],
                              changes[cause_index].setting);
}

static void classify_update(const GkeDeployer *deployer) {
  PoolChange *change = deployer->change;
  const FieldChange *count_change = pool_change_find_field(change, FIELD_INITIAL_NODES);
  const FieldChange initial_count = count_change ? *count_change : (FieldChange){};
  const SettingChange *changes = classify_fields(deployer);
  const size_t count = change->fields.count;
  if (deployer->after->resource.planned_change) return;
  gke_add_structural_changes(deployer);
  apply_retentions(deployer, changes, count);
  check_provider_version(deployer, changes, count);
  pool_change_resolve_action(change);
  if (deployer->is_definition && deployer->tool == TOOL_TERRAFORM && count_change &&
      change->action != ACTION_REPLACE && !pool_change_find_field(change, FIELD_INITIAL_NODES))
    gke_report_derived_initial_count(deployer, &initial_count);
}

/* Returns what the action of an updated pool assumes, or nullptr. */
static const char *describe_assumption(const GkeDeployer *deployer) {
  const PoolChange *change = deployer->change;
  if (!change->tool) return "assuming that Terraform deploys it";
  if (change->action != ACTION_RECREATE_NODES) return nullptr;
  LIST_FOREACH (FieldChange, field, change->fields)
    if (field->is_unclassified && field->action == ACTION_RECREATE_NODES)
      return STRING_CONCATENATE(deployer->context->arena,
                                "no source confirms how GKE applies the new ", field->name);
  return nullptr;
}

static void classify_change(RuleContext *context, PoolChange *change) {
  /* GKE creates such pools on demand, and leaves the existing ones as they are. */
  if (pool_change_get_latest(change)->pool->fields[FIELD_IS_AUTO_CREATED].boolean) {
    change->keeps_machines = true;
    if (!change->after.pool) change->note = "only a rule for new nodes; existing ones keep running";
    return;
  }
  const GkeDeployer deployer = gke_make_deployer(context, change);
  if (deployer.before && deployer.after) classify_update(&deployer);
  if (pool_change_get_latest(change)->pool->resource.planned_change) return;
  if (!deployer.after &&
      string_equal(node_get_string(change->before.native_settings, "deletion_policy"), "ABANDON") &&
      !change->parent_survives) {
    diff_forget_pool(context->findings, change);
    return;
  }
  if (deployer.is_inline && deployer.tool == TOOL_TERRAFORM) gke_classify_inline_pool(&deployer);
  change->creates_before_destroy = node_get_boolean(deployer.lifecycle, LIFECYCLE_CREATES_FIRST) ||
                                   (deployer.module && deployer.module->creates_before_destroying);
  if (deployer.before && deployer.after) change->note = describe_assumption(&deployer);
  gke_report_change_pitfalls(&deployer);
}

const ProviderChanges gke_provider_changes = {
    .apply_defaults = gke_apply_effective_defaults,
    .classify = classify_change,
    .rules = gke_change_rules,
};
