/* The pipeline for each pool that is read: select, check, count and pass to the visitor. */
#include "base/caller.h"
#include "loader/loader.h"
#include "model/redact.h"
#include "model/resource_limits.h"
#include "operations/conflicts.h"
#include "operations/diff/side.h"
#include "operations/host_policies.h"
#include "operations/jobs.h"
#include "operations/mig/configs.h"
#include "operations/project/changes.h"
#include "operations/project/hooks.h"
#include "operations/project/policies.h"
#include "operations/project/projects.h"
#include "operations/skipped.h"
#include "operations/suppression/suppression.h"
#include "operations/suppression/unused.h"
#include "operations/unknown_values.h"
#include "operations/variables.h"
#include "rules/engine.h"
#include "rules/fit/fit.h"
#include "rules/fleet.h"
#include "rules/parent_limits.h"
#include "rules/pool_check.h"
#include "rules/provider_rules.h"
#include "rules/quota.h"
#include "rules/regions.h"
#include "rules/unchecked_fields.h"

typedef struct {
  Operation *operation;
  PoolVisitor visit;
  void *visitor_data;
  bool retain_memory;
  PoolFilter pool_filter;
  StringList unmatched_pool_names; /* Some of the names that the `pool` option did not match. */
  StringList unmatched_regions;    /* Some of the regions that the `region` option did not match. */
  HashMap omitted_regions;         /* All of those regions. */
  HashMap once_per_run_messages; /* The messages already reported by the rules that report once per
                                    run. */
  QuotaTotals quota_totals;
  PolicyTargets policy_targets;
} CheckPipeline;

/* schedule and diff read CPU-only pools unasked. schedule does not report what their check omits,
 * and diff reports nothing of those that `check` would not read. */
static bool is_unrequested_finding(const Operation *operation, const Finding *finding,
                                   const Pool *pool) {
  if (pool->resource.is_placeholder) return true;
  if (!operation->jobs || !operation->jobs->is_scheduling || operation->options->cpu_pools)
    return false;
  return finding->rule == &rule_unchecked_machine ||
         (operation->diff_side && pool->is_cpu_only && !dialect_is_lua(pool->dialect));
}

/* Assigns the findings from `first_index` on to `pool`, and drops the ignored ones. Returns false
 * if a remaining one is an error. */
static bool assign_findings_to_pool(CheckPipeline *pipeline, const Pool *pool, size_t first_index) {
  Operation *operation = pipeline->operation;
  Findings *findings = &operation->pending_findings;
  const char *pool_name = nullptr;
  size_t kept_count = first_index;
  bool is_valid = true;
  for (size_t i = first_index; i < findings->count; i++) {
    Finding finding = findings->items[i];
    bool is_once_per_run = finding.rule->is_reported_once;
    finding.pool_location = pool->location;
    if (suppression_matches_finding(operation, &finding, pool) ||
        is_unrequested_finding(operation, &finding, pool) ||
        (is_once_per_run && hash_map_get(&pipeline->once_per_run_messages, finding.message)))
      continue;
    if (is_once_per_run)
      hash_map_add_key(operation->output_arena, &pipeline->once_per_run_messages, finding.message);
    if (!pool_name) pool_name = string_copy(findings->arena, pool->fields[FIELD_NAME].string);
    finding.pool_name = pool_name;
    finding.pool_index = operation->pool_count;
    if (finding.severity == ACCEL_SEVERITY_ERROR) {
      is_valid = false;
      if (pool->is_disabled) finding.severity = ACCEL_SEVERITY_WARNING;
    }
    findings->items[kept_count++] = finding;
  }
  findings_rollback(findings, kept_count);
  return is_valid;
}

/* Returns false, and discards the pool's findings, if the `pool` option does not match it. */
static bool apply_pool_filter(CheckPipeline *pipeline, const Pool *pool) {
  Operation *operation = pipeline->operation;
  if (pool_filter_select(operation->rule_context.arena, &pipeline->pool_filter, pool)) return true;
  findings_rollback(&operation->pending_findings, pool->first_finding_index);
  operation_add_suggested_pool_name(operation, &pipeline->unmatched_pool_names,
                                    pool_get_display_name(pool));
  return false;
}

/* The pools of a misspelt region would be in no region's output, and would never be checked. */
static void report_if_unlisted_region(Operation *operation, const Pool *pool, PoolRegion region) {
  const RuleContext *context = &operation->rule_context;
  const StringList regions =
      pool->provider->regions->list_regions(context->arena, context->catalog);
  if (string_list_contains(&regions, region.name)) return;
  findings_add(context->findings, &rule_left_behind, pool->location,
               "the pools in %s are not rendered, and the catalog has no such region of %s",
               region.is_sensitive ? REDACTED_NAME : region.name, pool->provider->display_name)
      ->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(context->findings, "correct the region or, if it is new, add it with %s",
                    caller_format_option(context->arena, OPTION_CATALOG));
}

/* Like apply_pool_filter, for the `region` option of a rendering operation. */
static bool apply_region_filter(CheckPipeline *pipeline, const Pool *pool) {
  Operation *operation = pipeline->operation;
  const char *selected_region = operation->options->region;
  if (!operation->is_rendering || !selected_region) return true;
  const PoolRegion region = regions_get_pool_region(&operation->rule_context, pool);
  if (!region.name || string_equal(region.name, selected_region)) return true;
  findings_rollback(&operation->pending_findings, pool->first_finding_index);
  operation_add_suggested_pool_name(operation, &pipeline->unmatched_regions,
                                    region.is_sensitive ? REDACTED_NAME : region.name);
  if (hash_map_add_key(operation->output_arena, &pipeline->omitted_regions, region.name))
    report_if_unlisted_region(operation, pool, region);
  return false;
}

static void check_pool(CheckPipeline *pipeline, Pool *pool, DeploymentScope scope) {
  Operation *operation = pipeline->operation;
  RuleContext *rule_context = &operation->rule_context;
  rules_check_fleet(rule_context, pool, scope);
  /* Only rendering, loading and selecting by name need the unredacted name. */
  if (!pipeline->retain_memory && !pool_is_named_by_filter(pool, operation->options->pool))
    pool->fields[FIELD_NAME].string = pool_get_display_name(pool);
  const Capacity *capacity = rules_check_pool(rule_context, pool);
  rules_check_quota(rule_context, &pipeline->quota_totals, pool, capacity, scope);
  rules_check_parent_limit(rule_context, pool, capacity, scope);
  if (pool->fields[FIELD_WORKLOAD].state != STATE_ABSENT && !operation->should_skip_workload_checks)
    fit_check_pool_workload(rule_context, pool, capacity, suppression_make_suppressor(operation));
  conflicts_relocate_findings(operation, pool);
  suppression_validate_ignore_field(operation, pool->fields[FIELD_IGNORE].collection);
  const FieldSet unchecked_fields = rules_find_unchecked_fields(rule_context, pool, capacity);
  operation_report_unknown_values(operation, pool, unchecked_fields);
  bool is_valid = assign_findings_to_pool(pipeline, pool, pool->first_finding_index);
  const bool is_enabled =
      !pool->is_disabled || pool_is_named_by_filter(pool, operation->options->pool);
  if (operation->project && is_enabled) {
    const size_t first_index = rule_context->findings->count;
    project_policies_check_pool(operation, pool, capacity, is_valid);
    assign_findings_to_pool(pipeline, pool, first_index); /* The provider would still accept it. */
  }
  if (operation->options->policy_count && is_valid && is_enabled)
    host_policies_add_target(operation, &pipeline->policy_targets, pool);
  if (pipeline->visit) {
    size_t first_index = rule_context->findings->count;
    pipeline->visit(operation, pool, capacity, is_valid, pipeline->visitor_data);
    assign_findings_to_pool(pipeline, pool, first_index);
  }
  jobs_add_pool(operation, pool, capacity, is_valid);
  unused_ignores_add_pool(operation, pool, unchecked_fields);
  pool_redact_findings(pool, rule_context->findings);
  operation->pool_count++;
  operation->partly_checked_pool_count +=
      unchecked_fields && (is_valid || unchecked_fields & pool->unknown_fields);
  operation_add_counted_file(operation, pool->location.source);
}

/* Checks the pool in `record`. If it has no remaining finding, releases the text of the suppressed
 * and repeated ones, so that it does not accumulate. */
static bool receive_pool(const RecordSink *sink, Record record) {
  CheckPipeline *pipeline = sink->data;
  Pool *pool = record.value;
  operation_mark_pool_files_used(pipeline->operation, pool);
  if (pipeline->operation->jobs && pipeline->operation->jobs->is_reading_job_inputs) {
    findings_rollback(&pipeline->operation->pending_findings, pool->first_finding_index);
    return false;
  }
  if (!apply_pool_filter(pipeline, pool) || !apply_region_filter(pipeline, pool)) return false;
  Arena *rule_arena = pipeline->operation->rule_context.arena;
  Findings *findings = &pipeline->operation->pending_findings;
  const Findings saved_findings = *findings;
  const ArenaMark rule_mark = arena_get_mark(rule_arena),
                  findings_mark = arena_get_mark(findings->arena);
  check_pool(pipeline, pool, record.scope);
  observer_notify_record(pipeline->operation->observer, record, findings,
                         pool->first_finding_index);
  if (findings->count == pool->first_finding_index) {
    arena_release(findings->arena, findings_mark);
    *findings = saved_findings;
    findings_rollback(findings, pool->first_finding_index);
  }
  if (!pipeline->retain_memory) arena_release(rule_arena, rule_mark);
  return true;
}

/* Only `check` reports on resource limits; the other operations process only pools. */
static bool receive_resource_limits(const RecordSink *sink, Record record) {
  const CheckPipeline *pipeline = sink->data;
  Operation *operation = pipeline->operation;
  const ResourceLimits *limits = record.value;
  operation_mark_limit_files_used(operation, limits);
  if (pipeline->visit || operation->options->pool) return false;
  const size_t first_index = operation->pending_findings.count;
  limits->provider->rules->check_resource_limits(&operation->rule_context, limits);
  for (size_t i = first_index; i < operation->pending_findings.count; i++)
    operation->pending_findings.items[i].pool_location = limits->location;
  observer_notify_record(operation->observer, record, &operation->pending_findings, first_index);
  operation->resource_limits_count++;
  unused_ignores_add_source(operation, limits->location.source);
  operation_add_counted_file(operation, limits->location.source);
  return true;
}

static bool receive_job(const RecordSink *sink, Record record) {
  const Operation *operation = sink->data;
  const Findings *findings = &operation->pending_findings;
  observer_notify_record(operation->observer, record, findings, findings->count);
  return jobs_receive_record(sink, record);
}

static bool receive_settings(const RecordSink *sink, Record record) {
  Operation *operation = sink->data;
  const Node *settings = record.value, *previous_settings = operation->settings;
  if (!operation->should_keep_settings) return false;
  if (!node_get_child_count(previous_settings)) {
    operation->settings = settings;
  } else if (settings->count) {
    Findings *findings = &operation->pending_findings;
    findings_add(findings, &rule_conflicting_keys, settings->location,
                 "the settings are already given at %s",
                 location_format(findings->arena, previous_settings->location))
        ->is_unsuppressible = true;
    findings_set_hint(findings, "combine the two with config:with{ settings = ... }");
  }
  return true;
}

static bool may_be_empty(const Operation *operation) {
  return operation->severity_counts[ACCEL_SEVERITY_ERROR] || operation->options->allow_empty;
}

static const char *get_input_name(InputList inputs) {
  const char *name = inputs.count == 1 && inputs.items->name ? inputs.items->name : "the input";
  return string_equal(name, "-") ? "standard input" : name;
}

void operation_reject_empty_input(const Operation *operation, InputList inputs, const char *noun) {
  if (may_be_empty(operation)) return;
  Arena *arena = operation->rule_context.arena;
  const Node *first_finding = node_get_first_child(operation->flushed_findings);
  const char *file_name = node_get_string(first_finding, "file");
  RAISE_ERROR(arena, ACCEL_ERROR_EMPTY, "no %s found in %s%s; if that is expected, pass %s", noun,
              get_input_name(inputs),
              file_name ? string_format(arena, " (%s: %s)", file_name,
                                        node_get_string(first_finding, "message"))
                        : "",
              caller_format_option(arena, OPTION_ALLOW_EMPTY));
}

static void require_at_least_one_pool(const CheckPipeline *pipeline, InputList inputs) {
  const Operation *operation = pipeline->operation;
  const accel_options *options = operation->options;
  Arena *arena = operation->rule_context.arena;
  if (operation->pool_count || operation->resource_limits_count || may_be_empty(operation)) return;
  if (operation->mig_configs && operation->mig_configs->file_count) return;
  if (pipeline->unmatched_regions.count)
    RAISE_ERROR(arena, ACCEL_ERROR_EMPTY, "%s has no %spool in %s; try %s", get_input_name(inputs),
                options->pool ? "selected " : "", options->region,
                string_list_format_series(arena, &pipeline->unmatched_regions, "or"));
  if (options->pool && pipeline->unmatched_pool_names.count)
    RAISE_ERROR(arena, ACCEL_ERROR_EMPTY, "no GPU pool %s %s in %s; try %s",
                strpbrk(options->pool, "*?[") ? "matches" : "is named",
                string_quote(arena, options->pool), get_input_name(inputs),
                string_list_format_series(arena, &pipeline->unmatched_pool_names, "or"));
  const JobCollection *jobs = operation->jobs;
  if (!jobs || !(jobs->is_scheduling || (jobs->job_count && !options->pool && !jobs->is_loading)))
    operation_reject_empty_input(operation, inputs, "GPU pool");
}

/* To select both pools could deploy one that the user did not mean. */
static void reject_ambiguous_pool_filter(Arena *arena, const PoolFilter *filter) {
  if (filter->has_name_match && filter->has_glob_match)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                "%s is both a pool's name and a glob that matches another pool; escape each *, ? "
                "and [ with a backslash",
                string_quote(arena, filter->text));
}

static void finish_input(void *data) {
  Operation *operation = data;
  operation_flush_findings(operation);
  if (operation->jobs) source_store_forget_originals(&operation->jobs->store);
}

static bool read_lua_definition(void *data, ReadContext *context, const Source *source,
                                const char *directory) {
  Operation *operation = data;
  return operation->context->sandbox.read_definition(operation, context, source, directory,
                                                     nullptr);
}

/* Reads the pools of `pool_inputs`, and then the jobs of `jobs->job_inputs`. */
static void read_separate_inputs(LoaderHost host, const ReadContext *context, InputList pool_inputs,
                                 JobCollection *jobs) {
  host.shared_variable_files = &(SharedVariableFiles){.arena = jobs->target_arena};
  ReadContext pool_context = *context;
  pool_context.lua_job_store = nullptr;
  pool_context.reads_only_daemon_sets = true;
  loader_read_inputs(&host, &pool_context, pool_inputs);
  jobs->is_reading_job_inputs = true;
  loader_read_inputs(&host, context, jobs->job_inputs);
}

void operation_read_pools(Operation *operation, const accel_input *inputs, size_t input_count,
                          Arena *retaining_arena, PoolVisitor visit, void *visitor_data) {
  const accel_options *options = operation->options;
  RuleContext *rule_context = &operation->rule_context;
  Arena *operation_arena = rule_context->arena;
  if (!operation->jobs && !options->pool && project_policies_need_jobs(operation))
    operation_enable_jobs(operation, arena_new_child(operation_arena))->is_only_for_policies = true;
  JobCollection *jobs = operation->jobs;
  const bool is_scheduling = jobs && jobs->is_scheduling;
  operation->declared_policies.arena = operation->output_arena;
  /* The host's policies run after all inputs are read. */
  if (!retaining_arena && options->policy_count) retaining_arena = arena_new_child(operation_arena);
  CheckPipeline pipeline = {.operation = operation,
                            .policy_targets.pool_tables = node_new(operation_arena, NODE_LIST),
                            .quota_totals.arena = arena_new_child(operation_arena),
                            .pool_filter.text = options->pool,
                            .visit = visit,
                            .visitor_data = visitor_data,
                            .retain_memory = retaining_arena != nullptr};
  const RecordSink sinks[] = {
      {RECORD_POOL, receive_pool, &pipeline, &sinks[1]},
      {RECORD_RESOURCE_LIMITS, receive_resource_limits, &pipeline, &sinks[2]},
      {RECORD_SETTINGS, receive_settings, operation, &sinks[3]},
      {RECORD_JOB, receive_job, operation, &sinks[4]},
      {RECORD_PROVISIONER, jobs_receive_record, operation, &sinks[5]},
      {RECORD_MIG_FILE, mig_receive_file, operation, nullptr},
  };
  ReadContext read_context = {
      .arena = retaining_arena ? retaining_arena : arena_new_child(operation_arena),
      .findings = rule_context->findings,
      .skipped = &operation->skipped,
      .catalog = rule_context->catalog,
      .retain_memory = pipeline.retain_memory,
      .reads_deployment_details = operation->diff_side,
      .compares_plan = operation->diff_side && operation->diff_side->is_plan,
      .is_old_side = operation->diff_side && operation->diff_side->is_old,
      .reads_examples = !visit && !is_scheduling,
      .reports_pools_without_gpus = operation->is_rendering,
      .reads_pools_without_gpus = options->cpu_pools || is_scheduling,
      .reads_all_nodes = is_scheduling,
      .job_store = jobs && !jobs->is_loading ? &jobs->store : nullptr,
      .lua_job_store = jobs ? &jobs->store : nullptr,
      .reports_unread_jobs = operation->reports_unread_jobs,
      .mig_read_mode = operation->mig_configs ? MIG_READ_WITH_POOLS : MIG_READ_NEVER,
      .pool_filter = &pipeline.pool_filter,
      .sinks = sinks,
  };
  variables_add_to_context(&read_context, options);
  rule_context->arena = retaining_arena ? retaining_arena : arena_new_child(operation_arena);
  const LoaderHost host = {.options = options,
                           .flush_findings = finish_input,
                           .flushed_findings = operation->flushed_findings,
                           .read_definition = read_lua_definition,
                           .project_hooks = project_hooks_new(operation),
                           .data = operation};
  const InputList input_list = {inputs, input_count};
  if (jobs && jobs->job_inputs.count)
    read_separate_inputs(host, &read_context, input_list, jobs);
  else
    loader_read_inputs(&host, &read_context, input_list);
  rule_context->arena = operation_arena;
  projects_select_common(operation);
  reject_ambiguous_pool_filter(operation_arena, &pipeline.pool_filter);
  host_policies_apply(operation, &read_context, &pipeline.policy_targets);
  project_policies_finish(operation);
  project_changes_report(operation);
  if (operation->pool_count || (jobs && jobs->job_count))
    operation_report_unused_variables(operation, read_context.variables);
  if (jobs && !is_scheduling) jobs_check(operation);
  operation_report_skipped_inputs(operation);
  require_at_least_one_pool(&pipeline, input_list);
}
