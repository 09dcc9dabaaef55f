#include "operations/diff/impact/workload.h"

#include "model/jobs/job.h"
#include "model/redact.h"

typedef struct {
  Verdict verdict;
  Findings findings;
} WorkloadResult;

static const Node *get_workload(const PoolVersion *version) {
  return version->pool ? version->pool->fields[FIELD_WORKLOAD].collection : nullptr;
}

/* Evaluates the workload of `owner` on `version`. */
static WorkloadResult evaluate_workload(Arena *arena, Suppressor suppressor,
                                        const PoolVersion *owner, const PoolVersion *version) {
  WorkloadResult result = {.findings.arena = arena};
  RuleContext context = *version->context;
  context.arena = arena;
  context.findings = &result.findings;
  Pool *pool = pool_copy(arena, version->pool);
  pool->fields[FIELD_WORKLOAD] = owner->pool->fields[FIELD_WORKLOAD];
  FitContext fit = {.rule_context = &context, .suppressor = suppressor};
  fit_evaluate_pool(&fit, pool, version->capacity, true);
  result.verdict = fit.verdict;
  return result;
}

static const Finding *find_most_severe_finding(const Findings *findings, Suppressor suppressor,
                                               const Pool *pool) {
  const Finding *most_severe = nullptr;
  LIST_FOREACH (Finding, finding, *findings)
    if ((!most_severe || finding->severity > most_severe->severity) &&
        !suppressor.is_suppressed(suppressor.data, finding->rule, finding->location, pool))
      most_severe = finding;
  return most_severe;
}

void workload_compare_versions(RuleContext *context, RegressionWriter *writer,
                               Suppressor suppressor, const PoolVersion *before,
                               const PoolVersion *after, const Node *change_node) {
  if (!get_workload(after)) return;
  Arena *arena = context->arena;
  const WorkloadResult result = evaluate_workload(arena, suppressor, after, after);
  const Finding *finding = find_most_severe_finding(&result.findings, suppressor, after->pool);
  if (!finding) return;
  if (!get_workload(before) || rule_is_input_rule(finding->rule)) {
    fit_check_pool_workload(context, after->pool, after->capacity, suppressor);
    return;
  }
  const Verdict old_verdict = evaluate_workload(arena, suppressor, before, before).verdict;
  /* The pool's own error explains what is no longer known. */
  if (result.verdict <= old_verdict || (!after->is_valid && result.verdict != VERDICT_FAILS))
    return;
  const bool is_caused_by_pool =
      change_node && evaluate_workload(arena, suppressor, after, before).verdict < result.verdict;
  const char *name = pool_get_display_name(after->pool);
  const bool fails = result.verdict == VERDICT_FAILS;
  const Regression regression = {
      .kind = "workload",
      .name = string_format(arena, "of %s", name ? name : "(no name)"),
      .environment = after->pool->environment,
      .job_location = after->pool->location,
      .before = {verdict_get_name(old_verdict), UNKNOWN_COUNT},
      .after = {verdict_get_name(result.verdict), UNKNOWN_COUNT},
      .outcome = fails ? "can no longer run" : "may no longer run",
      .cause = is_caused_by_pool ? regression_describe_change(arena, change_node) : "it is edited",
      .reason = finding->message,
      .hint = finding->hint,
      .location = finding->location,
      .severity = fails ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING};
  regression_add_finding(context->findings, &regression);
  Regression entry = regression;
  entry.name = name ? name : "(no name)";
  regression_append_entry(writer, &entry);
}
