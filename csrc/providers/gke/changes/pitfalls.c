#include "providers/gke/changes/pitfalls.h"

#include "mapping/dialect.h"
#include "model/lifecycle.h"
#include "providers/gke/rules/sources.h"

#define PROVIDER_SOURCE "hashicorp/terraform-provider-google: google/services/container"
#define MODULE_SOURCE                                                                              \
  "terraform-google-modules/terraform-google-kubernetes-engine: autogen/main/cluster.tf.tmpl"
#define CONFIG_CONNECTOR_SOURCE "GoogleCloudPlatform/k8s-config-connector: pkg/controller/tf"

static const Rule rule_removal_no_effect = {
    .id = "gke-removal-no-effect",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Removing a setting changes the deployed pool",
    .reason = "The Terraform provider, which Config Connector embeds, keeps the deployed value of "
              "an omitted computed argument. Removing guest_accelerator plans no change, so the "
              "GPUs and their cost remain.",
    .sources = {PROVIDER_SOURCE, MODULE_SOURCE},
};

static const Rule rule_change_ignored = {
    .id = "gke-change-ignored",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "No ignore_changes hides a changed setting",
    .reason = "Terraform applies an ignored argument only when it creates or replaces the pool. "
              "The GKE module ignores initial_node_count, and Cluster Toolkit also ignores labels.",
    .sources = {MODULE_SOURCE, TOOLKIT_NODE_POOL_SOURCE},
};

static const Rule rule_update_not_sent = {
    .id = "gke-update-not-sent",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Terraform applies each update that it plans",
    .reason = "The provider has no update handler for gpudirect_strategy or a placement policy's "
              "type. For a node_pool block it tests the cluster's machine and disk instead of the "
              "pool's. The apply succeeds, and the next plan shows the same update.",
    .sources = {PROVIDER_SOURCE},
};

static const Rule rule_older_provider = {
    .id = "gke-older-provider",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The Terraform provider's version does not cause a replacement",
    .reason = "Later releases of the provider update more settings in place. The version comes "
              "from .terraform.lock.hcl; without one, the catalog's assumed version is used as "
              "far as required_providers allows it.",
    .sources = {PROVIDER_SOURCE},
};

static const Rule rule_initial_count = {
    .id = "gke-initial-count",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A new minimum size leaves the rendered initial node count unchanged",
    .reason = "A definition's initial node count follows its minimum size. Terraform replaces a "
              "pool whose initial_node_count changes, although GKE can change the minimum in "
              "place.",
    .sources = {PROVIDER_SOURCE},
};

static const Rule rule_cluster_replaced = {
    .id = "gke-cluster-replaced",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A change to a pool does not replace its cluster",
    .reason = "A cluster's node_config and node_pool blocks belong to the cluster's resource. "
              "Replacing, adding, removing or reordering such a pool destroys the cluster, with "
              "its other pools and its workloads.",
    .sources = {PROVIDER_SOURCE},
    .is_reported_once = true,
};

static const Rule rule_replacement_fails = {
    .id = "gke-replacement-fails",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Terraform can carry out the replacement or deletion",
    .reason = "prevent_destroy fails the plan, and the deletion_policy PREVENT fails the apply. "
              "With create_before_destroy or the policy ABANDON the old pool still exists, so a "
              "new pool of the same name cannot be created.",
    .sources = {PROVIDER_SOURCE, "https://github.com/terraform-google-modules/"
                                 "terraform-google-kubernetes-engine/issues/1941"},
};

static const Rule rule_immutable_setting = {
    .id = "gke-immutable-setting",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Config Connector can apply the change",
    .reason = "Config Connector never replaces a resource. It rejects a change to an immutable "
              "field, and these include the machine type, the disk and every GPU setting.",
    .sources = {CONFIG_CONNECTOR_SOURCE},
};

static const Rule rule_zones_with_changes = {
    .id = "gke-zones-with-changes",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A change of zones is the only change in its request",
    .reason = "If an UpdateNodePoolRequest changes locations, its other changes apply only to new "
              "nodes. Terraform and gcloud send the locations in a request of their own.",
    .sources = {GCLOUD_SOURCE},
};

const Rule *const gke_change_rules[] = {&rule_removal_no_effect,  &rule_change_ignored,
                                        &rule_update_not_sent,    &rule_older_provider,
                                        &rule_initial_count,      &rule_cluster_replaced,
                                        &rule_replacement_fails,  &rule_immutable_setting,
                                        &rule_zones_with_changes, nullptr};

static const char *get_last_key(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot ? dot + 1 : path;
}

static const char *get_gpu_removal_hint(const GkeDeployer *deployer) {
  if (deployer->is_definition || deployer->module)
    return "to remove them, replace the pool, for example by renaming it";
  return "to remove them, keep the block with count = 0, which replaces the pool";
}

void gke_report_retained_setting(const GkeDeployer *deployer, const FieldChange *field,
                                 const char *path) {
  Findings *findings = deployer->context->findings;
  const bool is_accelerator = string_equal(path, GKE_ACCELERATOR_PATH);
  const char *retained_noun = is_accelerator ? "its GPUs" : "the deployed value";
  if (deployer->is_definition)
    findings_add(findings, &rule_removal_no_effect, field->location,
                 "rendered to Terraform, this removes %s, which plans no change: the pool keeps %s",
                 get_last_key(path), retained_noun)
        ->severity = is_accelerator ? ACCEL_SEVERITY_WARNING : ACCEL_SEVERITY_NOTE;
  else
    findings_add(findings, &rule_removal_no_effect, field->location,
                 "removing %s plans no change: the pool keeps %s", get_last_key(path),
                 retained_noun);
  findings_set_hint(findings, "%s",
                    is_accelerator ? get_gpu_removal_hint(deployer)
                                   : "state the value that the pool should have");
}

void gke_report_retained_inline_pool(const GkeDeployer *deployer) {
  Findings *findings = deployer->context->findings;
  findings_add(findings, &rule_removal_no_effect, deployer->before->location,
               "removing every node_pool block plans no change: the cluster keeps this pool");
  findings_set_hint(findings, "delete it with gcloud container node-pools delete");
}

void gke_report_ignored_setting(const GkeDeployer *deployer, const FieldChange *field,
                                const char *path) {
  findings_add(deployer->context->findings, &rule_change_ignored, field->location,
               "%s includes %s, so the deployed pool keeps its value",
               deployer->module ? "the module's ignore_changes" : "ignore_changes", path);
}

void gke_report_unsent_update(const GkeDeployer *deployer, const FieldChange *field,
                              const GkeSetting *setting) {
  Findings *findings = deployer->context->findings;
  findings_add(findings, &rule_update_not_sent, field->location,
               "Terraform plans an update of %s%s, but sends GKE no request", setting->id,
               setting->sends_no_inline_request ? " in a node_pool block" : "");
  findings_set_hint(findings, "%s",
                    setting->sends_no_inline_request
                        ? "also apply it with gcloud container node-pools update"
                        : "replace the pool, for example by renaming it");
}

void gke_report_older_provider(const GkeDeployer *deployer, const FieldChange *field,
                               const GkeSetting *setting) {
  const RuleContext *context = deployer->context;
  findings_add(context->findings, &rule_older_provider, field->location,
               "the google provider replaces the pool for %s before version %s, and updates it "
               "since then",
               get_last_key(setting->id), version_format(context->arena, setting->updatable_since));
  findings_set_hint(context->findings, "%s",
                    deployer->is_provider_locked
                        ? "upgrade the provider to keep the pool"
                        : "an earlier version is assumed; lock or require a later one");
}

void gke_report_derived_initial_count(const GkeDeployer *deployer, const FieldChange *field) {
  Findings *findings = deployer->context->findings;
  findings_add(findings, &rule_initial_count, field->location,
               "rendered to Terraform, this also changes initial_node_count, which replaces the "
               "pool");
  findings_set_hint(findings, "set initial_nodes to its deployed value");
}

/* Returns the first field whose change replaces the pool, or nullptr. */
static const FieldChange *find_replacement_cause(const PoolChange *change) {
  LIST_FOREACH (FieldChange, field, change->fields)
    if (field->action == ACTION_REPLACE) return field;
  return nullptr;
}

static SourceLocation get_cause_location(const PoolChange *change) {
  const FieldChange *cause = find_replacement_cause(change);
  return cause ? cause->location : pool_change_get_latest(change)->pool->location;
}

static void report_replaced_cluster(const GkeDeployer *deployer) {
  const PoolChange *change = deployer->change;
  const char *address = pool_change_get_latest(change)->pool->resource.address;
  Findings *findings = deployer->context->findings;
  findings_add(findings, &rule_cluster_replaced, get_cause_location(change),
               "this change replaces %s, which destroys all of its pools",
               address ? address : "the cluster");
  const bool is_block = node_get(deployer->lifecycle, LIFECYCLE_BLOCK_INDEX);
  findings_set_hint(findings,
                    "%sthe cluster's deletion_protection, on by default, fails this apply",
                    is_block ? "declare pools as google_container_node_pool resources; " : "");
}

/* Returns whether the old and the new resource certainly have the same name in GKE. */
static bool keeps_resource_name(const GkeDeployer *deployer) {
  FieldSet name_fields = FIELD(CLUSTER) | FIELD(LOCATION) | FIELD(PROJECT);
  if (!deployer->is_inline) name_fields |= FIELD(NAME);
  FIELD_SET_FOREACH (id, name_fields)
    if (pool_change_find_field(deployer->change, id)) return false;
  const Pool *pool = pool_change_get_latest(deployer->change)->pool;
  return !deployer->module &&
         field_is_set(&pool->fields[deployer->is_inline ? FIELD_CLUSTER : FIELD_NAME]);
}

/* Returns why Terraform cannot destroy the old resource or create the new one, or nullptr. */
static const char *find_obstacle(const GkeDeployer *deployer) {
  const PoolChange *change = deployer->change;
  /* The policy is read from the state. prevent_destroy is removed along with its resource. */
  const char *policy = node_get_string(change->before.native_settings, "deletion_policy");
  if (string_equal(policy, "PREVENT")) return "the deployed pool's deletion_policy is PREVENT";
  if (!deployer->after && !change->replaces_parent) return nullptr;
  if (node_get_boolean(deployer->lifecycle, LIFECYCLE_PREVENTS_DESTROY))
    return "its resource has prevent_destroy";
  if (!keeps_resource_name(deployer)) return nullptr;
  if (change->creates_before_destroy)
    return "create_before_destroy creates a second resource with the same name";
  return string_equal(policy, "ABANDON")
             ? "the deletion_policy ABANDON leaves a pool with the same name"
             : nullptr;
}

static void check_destruction(const GkeDeployer *deployer) {
  const char *obstacle = find_obstacle(deployer);
  if (obstacle)
    findings_add(deployer->context->findings, &rule_replacement_fails,
                 get_cause_location(deployer->change), "Terraform cannot %s the pool: %s",
                 deployer->change->action == ACTION_DELETE ? "delete" : "replace", obstacle);
}

static void check_immutable_settings(const GkeDeployer *deployer) {
  const FieldChange *cause = find_replacement_cause(deployer->change);
  if (!cause) return;
  Findings *findings = deployer->context->findings;
  findings_add(findings, &rule_immutable_setting, cause->location,
               "Config Connector rejects a change to %s, and does not replace the pool itself",
               cause->name);
  findings_set_hint(findings, "declare the pool under a new name, and delete the old object");
}

static void check_zones_with_changes(const GkeDeployer *deployer) {
  const PoolChange *change = deployer->change;
  const FieldChange *zones = pool_change_find_field(change, FIELD_ZONES);
  if (!zones || !zones->action || change->action == ACTION_REPLACE ||
      !string_equal(deployer->after->dialect->name, "api"))
    return;
  LIST_FOREACH (FieldChange, field, change->fields) {
    const char *path = gke_get_setting_path(deployer->context, deployer->after, field);
    /* The other settings are not part of an UpdateNodePoolRequest, or do not apply to a node. */
    if (!field->action || !path ||
        !(setting_path_has_prefix(path, "node_config") || string_equal(path, "version")))
      continue;
    findings_add(deployer->context->findings, &rule_zones_with_changes, zones->location,
                 "a request that changes the zones applies %s only to new nodes", field->name);
    findings_set_hint(deployer->context->findings, "send the zones in a separate request");
    return;
  }
}

void gke_report_change_pitfalls(const GkeDeployer *deployer) {
  const PoolChange *change = deployer->change;
  if (change->replaces_parent) report_replaced_cluster(deployer);
  const bool destroys_resource = change->action == ACTION_REPLACE ||
                                 change->action == ACTION_DELETE || change->replaces_parent;
  if (deployer->tool == TOOL_TERRAFORM && destroys_resource) check_destruction(deployer);
  if (deployer->tool == TOOL_CONFIG_CONNECTOR) check_immutable_settings(deployer);
  if (deployer->tool == TOOL_API && !deployer->is_definition) check_zones_with_changes(deployer);
}
