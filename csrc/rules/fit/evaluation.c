#include "rules/fit/evaluation.h"

#include "rules/sources.h"

const Rule rule_fit_unchecked = {
    .id = "fit-unchecked",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "A requirement is not checked if the target lacks the necessary data",
    .reason = "A capability alone has no memory size, and a customer-managed fleet names no GPU. "
              "The verdict is then at best may-run.",
    .sources = {FIT_MANUAL},
};

FitEvaluation evaluation_make(const FitContext *fit, const Workload *workload, FitTarget target) {
  return (FitEvaluation){.fit = fit,
                         .arena = fit->rule_context->arena,
                         .catalog = fit->rule_context->catalog,
                         .workload = workload,
                         .target = target};
}

static FitIssue *add_issue(FitEvaluation *evaluation, FitIssue issue) {
  const Suppressor *suppressor = &evaluation->fit->suppressor;
  const FitTarget *target = &evaluation->target;
  issue.location = issue.depends_on_driver ? target->driver_location : target->gpu_location;
  if (evaluation->fit->locates_findings_in_workload)
    issue.location = evaluation->workload->locations[issue.requirement];
  issue.is_suppressed =
      suppressor->is_suppressed &&
      suppressor->is_suppressed(suppressor->data, issue.rule, issue.location, target->pool);
  if (!issue.is_suppressed) {
    int penalty = issue.verdict == VERDICT_FAILS ? FAILURE_PENALTY : 1;
    evaluation->penalty += penalty;
    if (issue.depends_on_driver) evaluation->driver_penalty += penalty;
    verdict_merge(&evaluation->verdict, issue.verdict);
  }
  if (evaluation->is_score_only || (evaluation->omits_failures && issue.verdict == VERDICT_FAILS))
    return nullptr;
  FitIssue *added_issue = ARRAY_PUSH(evaluation->arena, &evaluation->issues);
  *added_issue = issue;
  return added_issue;
}

FitIssue *evaluation_add_issue(FitEvaluation *evaluation, const Rule *rule, Verdict verdict,
                               Requirement requirement) {
  return add_issue(evaluation,
                   (FitIssue){.rule = rule, .verdict = verdict, .requirement = requirement});
}

FitIssue *evaluation_add_driver_issue(FitEvaluation *evaluation, const Rule *rule, Verdict verdict,
                                      Requirement requirement) {
  return add_issue(evaluation, (FitIssue){.rule = rule,
                                          .verdict = verdict,
                                          .requirement = requirement,
                                          .depends_on_driver = true});
}

void evaluation_add_unchecked(FitEvaluation *evaluation, Requirement requirement,
                              const char *unknown_property) {
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_unchecked, VERDICT_MAY_RUN, requirement);
  if (issue)
    issue->message =
        string_format(evaluation->arena, "the workload's %s was not checked: %s is not known",
                      workload_keys[requirement], unknown_property);
}

const FitIssue *evaluation_get_worst_issue(const FitEvaluation *evaluation) {
  const FitIssue *worst = evaluation->issues.items;
  for (size_t i = 1; i < evaluation->issues.count; i++)
    if (evaluation->issues.items[i].verdict > worst->verdict) worst = &evaluation->issues.items[i];
  return worst;
}

void evaluation_copy_reasons(FitEvaluation *evaluation, const FitEvaluation *source) {
  for (size_t i = 0; i < source->success_reasons.count; i++)
    string_list_add_unique(evaluation->arena, &evaluation->success_reasons,
                           source->success_reasons.items[i]);
}
