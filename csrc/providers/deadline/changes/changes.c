/* What a change does to a deployed fleet. Every tool calls UpdateFleet, which replaces no worker.
 */
#include <inttypes.h>

#include "providers/deadline/changes/defaults.h"
#include "providers/deadline/provider.h"
#include "providers/deadline/rules/sources.h"
#include "rules/diff/provider_changes.h"
#include "rules/diff/rules.h"

static const Rule rule_stale_workers = {
    .id = "deadline-stale-workers",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "An update reaches the fleet's running workers",
    .reason = "UpdateFleet replaces no worker. A running worker keeps its instance type and "
              "capabilities, and receives new jobs, until it scales in. Idle workers scale in only "
              "above the minimum worker count, so with a minimum of 0 this is a note.",
    .sources = {UPDATE_GUIDE},
};

static const Rule rule_needs_new_fleet = {
    .id = "deadline-needs-new-fleet",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "An update does not add GPUs to a CPU-only fleet",
    .reason = "A CPU-only service-managed fleet cannot be updated to a GPU fleet. The resource "
              "schema marks only FarmId as create-only, so CloudFormation and Terraform attempt "
              "the update instead of a replacement.",
    .sources = {GPU_GUIDE, CLOUDFORMATION_SCHEMA},
};

static const Rule rule_unconfirmed_update = {
    .id = "deadline-unconfirmed-update",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The service is known to accept the update",
    .reason = "The schemas allow an update to remove a fleet's GPUs, to switch between "
              "service-managed and customer-managed, and to change the market or the operating "
              "system. No source says whether the service accepts these.",
    .sources = {CLOUDFORMATION_SCHEMA, UPDATE_GUIDE},
};

static const Rule rule_retained_attribute = {
    .id = "deadline-retained-attribute",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Removing an attribute from Terraform changes the fleet",
    .reason = "Every optional attribute of the awscc provider is also computed. If one without a "
              "default is removed from the configuration, Terraform keeps the deployed value.",
    .sources = {"https://github.com/hashicorp/terraform-provider-awscc/issues/2734"},
};

/* They select the endpoint and the path of UpdateFleet, which therefore cannot change them. */
static const FieldSet create_only_fields = FIELD(FARM) | FIELD(REGION);
/* Every deployed fleet has these, so an input that omits one leaves it unstated. */
static const FieldSet required_fields = FIELD(FARM) | FIELD(REGION) | FIELD(ROLE);
/* The fields that take effect without a new worker. */
static const FieldSet fleet_level_fields = FIELD(NAME) | FIELD(DESCRIPTION) | FIELD(TAGS) |
                                           FIELD(ROLE) | FIELD(WORKERS_MIN) | FIELD(WORKERS_MAX) |
                                           FIELD(SCALING_MODE);
/* The optional attributes of awscc_deadline_fleet that have no default. */
static const FieldSet awscc_computed_fields =
    FIELD(GPU) | FIELD(RUNTIME) | FIELD(COUNT_MIN) | FIELD(COUNT_MAX) | FIELD(VCPUS_MAX) |
    FIELD(RAM_MAX) | FIELD(GPU_MEMORY_MIN) | FIELD(GPU_MEMORY_MAX) | FIELD(WORKER_ACCELERATORS) |
    FIELD(ALLOWED_TYPES) | FIELD(EXCLUDED_TYPES) | FIELD(CUSTOM_AMOUNTS) |
    FIELD(CUSTOM_ATTRIBUTES) | FIELD(TAGS);

/* Returns the first reported change of one of `fields` that is certain, or nullptr. */
static FieldChange *find_certain_change(const PoolChange *change, FieldSet fields) {
  for (size_t i = 0; i < change->fields.count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (field->action && !field->is_uncertain && field_change_is_in_set(field, fields))
      return field;
  }
  return nullptr;
}

static bool is_stated(const Pool *pool, FieldId id) {
  return pool_get_field_or_absent(pool, pool->accelerators, id)->state != STATE_ABSENT;
}

static bool is_terraform_source(const Pool *pool) {
  return pool_get_deploy_tool(pool) == TOOL_TERRAFORM && !pool->resource.planned_change;
}

static void classify_retained_attributes(RuleContext *context, PoolChange *change) {
  const Pool *before = change->before.pool, *after = change->after.pool;
  if (pool_get_deploy_tool(before) != TOOL_TERRAFORM || !is_terraform_source(after)) return;
  StringList names = {};
  for (size_t i = 0; i < change->fields.count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (!field_change_is_in_set(field, awscc_computed_fields) || is_stated(after, field->id))
      continue;
    /* Otherwise only a default differs, which follows from another removed attribute. */
    if (is_stated(before, field->id))
      *ARRAY_PUSH(context->arena, &names) = pool_get_field_info(after, field->id)->display_name;
    field->action = ACTION_NONE;
    field->is_retained = true;
  }
  if (!names.count) return;
  findings_add(context->findings, &rule_retained_attribute, after->location,
               "Terraform plans no change for a removed attribute, so the fleet keeps its %s",
               string_list_format_series(context->arena, &names, "and"));
  findings_set_hint(context->findings, "set the new value explicitly, or replace the fleet");
}

/* Returns false if the change does not add GPUs to a CPU-only service-managed fleet. */
static bool classify_added_gpus(RuleContext *context, PoolChange *change) {
  FieldChange *field = find_certain_change(change, FIELD(GPU));
  if (!field || !change->before.pool->is_cpu_only) return false;
  const bool attempts_update =
      change->tool == TOOL_TERRAFORM || change->tool == TOOL_CLOUDFORMATION;
  if (!attempts_update) field->action = ACTION_REPLACE;
  findings_add(context->findings, &rule_needs_new_fleet, field->location,
               "a CPU-only fleet cannot be updated to have GPUs, so this needs a new fleet%s",
               attempts_update ? ", but the resource is updated in place" : "");
  findings_set_hint(context->findings, "declare the GPU fleet under a new %s",
                    change->tool == TOOL_CLOUDFORMATION ? "logical id"
                    : change->tool == TOOL_TERRAFORM    ? "resource name"
                                                        : "name");
  return true;
}

/* `field` may be nullptr. */
static void report_unconfirmed_update(RuleContext *context, FieldChange *field,
                                      const char *description) {
  if (!field) return;
  field->is_unclassified = true;
  findings_add(context->findings, &rule_unconfirmed_update, field->location,
               "it is unconfirmed whether an update can %s", description);
  findings_set_hint(context->findings, "if the service refuses it, create a new fleet");
}

static bool affects_workers(const FieldChange *field) {
  if (field->kind == FIELD_CHANGE_NATIVE)
    return string_starts_with_any(
        field->name, STRING_ARRAY("hostConfiguration", "HostConfiguration", "host_configuration"));
  return field_change_is_in_set(field, ~fleet_level_fields);
}

static bool is_drained(const Pool *pool) {
  const Field *max_workers = &pool->fields[FIELD_WORKERS_MAX];
  return field_is_set(max_workers) && !max_workers->integer;
}

static void report_stale_workers(RuleContext *context, const PoolChange *change) {
  const Pool *pool = change->after.effective;
  const FieldChange *cause = nullptr;
  for (size_t i = 0; !cause && i < change->fields.count; i++) {
    const FieldChange *field = &change->fields.items[i];
    if (field->action && !field->is_uncertain && affects_workers(field)) cause = field;
  }
  if (!cause || is_drained(change->before.effective) || is_drained(pool)) return;
  const int64_t min_workers = pool->fields[FIELD_WORKERS_MIN].integer;
  Findings *findings = context->findings;
  if (min_workers > 0)
    findings_add(findings, &rule_stale_workers, cause->location,
                 "running workers keep the old configuration, and with a minimum of %" PRId64
                 " worker%s they may never scale in",
                 min_workers, get_plural_suffix(min_workers));
  else
    findings_add(findings, &rule_stale_workers, cause->location,
                 "running workers keep the old configuration until they scale in")
        ->severity = ACCEL_SEVERITY_NOTE;
  if (deadline_pool_is_customer_managed(pool))
    findings_set_hint(findings, "replace the worker hosts, which the service does not manage");
  else
    findings_set_hint(findings,
                      "to drain the fleet, set %s to 0, wait until ListWorkers is empty, then "
                      "restore %s",
                      min_workers > 0 ? "minWorkerCount and maxWorkerCount" : "maxWorkerCount",
                      min_workers > 0 ? "them" : "it");
}

static void classify_update(RuleContext *context, PoolChange *change) {
  FieldChange *fleet_type = find_certain_change(change, FIELD(CUSTOMER_MANAGED));
  if (fleet_type) {
    report_unconfirmed_update(context, fleet_type,
                              "switch a fleet between service-managed and customer-managed");
    return;
  }
  classify_retained_attributes(context, change);
  if (classify_added_gpus(context, change)) return;
  if (change->after.pool->is_cpu_only)
    report_unconfirmed_update(context, find_certain_change(change, FIELD(GPU)),
                              "remove a fleet's GPUs");
  report_unconfirmed_update(context, find_certain_change(change, FIELD(MARKET)),
                            "change a fleet's market");
  report_unconfirmed_update(context, find_certain_change(change, FIELD(OS)),
                            "change a fleet's operating system");
  report_stale_workers(context, change);
}

static bool is_retained_by_stack(const PoolChange *change) {
  return change->action == ACTION_DELETE &&
         string_equals_any(node_get_string(change->before.native_settings, "DeletionPolicy"),
                           STRING_ARRAY("Retain", "RetainExceptOnCreate"));
}

static void classify_change(RuleContext *context, PoolChange *change) {
  if (is_retained_by_stack(change)) diff_forget_pool(context->findings, change);
  if (!change->before.pool || !change->after.pool) return;
  for (size_t i = 0; i < change->fields.count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (field_change_is_in_set(field, required_fields) && !(field->before && field->after))
      field->action = ACTION_NONE;
    else if (field->action && field_change_is_in_set(field, create_only_fields))
      field->action = ACTION_REPLACE;
  }
  if (change->action < ACTION_REPLACE && !find_certain_change(change, create_only_fields))
    classify_update(context, change);
}

const ProviderChanges deadline_provider_changes = {
    .apply_defaults = deadline_apply_service_defaults,
    .classify = classify_change,
    .compared_metadata_fields = FIELD(CUSTOMER_MANAGED),
    .rules = (const Rule *const[]){&rule_stale_workers, &rule_needs_new_fleet,
                                   &rule_unconfirmed_update, &rule_retained_attribute, nullptr},
};
