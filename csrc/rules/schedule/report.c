#include "rules/schedule/report.h"

#include <inttypes.h>

#include "rules/schedule/replicas.h"
#include "syntax/fix.h"

static const Rule rule_job_no_pool = {
    .id = "job-no-pool",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A job fits one of the input's pools",
    .reason = "It is only a warning, since the job may be meant for a pool that the input does "
              "not have. schedule reports the constraint itself, as an error.",
    .sources = {SCHEDULE_MANUAL},
};

const Rule *const schedule_rules[] = {
    &rule_job_no_pool,  &rule_job_uncertain, &rule_job_gang, &rule_job_replicas,
    &rule_job_platform, &rule_job_image,     nullptr};

typedef struct {
  Findings *findings;
  const Job *job;
} JobReporter;

/* The message is "KIND NAME OUTCOME: CAUSE". `target` may be nullptr. */
static Finding *add_finding(JobReporter reporter, const MatchIssue *issue, const char *outcome,
                            const ScheduleTarget *target) {
  const Job *job = reporter.job;
  Findings *findings = reporter.findings;
  Finding *finding =
      findings_add(findings, issue->rule, issue->location.source ? issue->location : job->location,
                   "%s %s %s: %s", job->kind, job->name, outcome, issue->message);
  if (issue->hint) findings_set_hint(findings, "%s", issue->hint);
  if (issue->fix_proposal) findings_propose_fix(findings, *issue->fix_proposal);
  finding->pool_location = job->location; /* An ignore comment there applies to the whole job. */
  finding->pool_name = target ? target->name : nullptr;
  finding->environment = target && target->pool ? target->pool->environment : nullptr;
  if (job->environment) finding->environment = job->environment;
  return finding;
}

/* Reports the issues of `match` that have its verdict. */
static void report_issues(JobReporter reporter, const Match *match, const char *outcome,
                          accel_severity severity) {
  for (size_t i = 0; i < match->issues.count; i++) {
    const MatchIssue *issue = &match->issues.items[i];
    if (issue->verdict == match->verdict && !job_ignores_rule(reporter.job, issue->rule->id))
      add_finding(reporter, issue, outcome, match->target)->severity = severity;
  }
}

static void report_failure(JobReporter reporter, const Match *match, const char *outcome,
                           accel_severity severity) {
  report_issues(reporter, match, match->verdict == JOB_INVALID ? "is rejected" : outcome, severity);
}

static void report_uncertainty(JobReporter reporter, const JobEvaluation *evaluation,
                               accel_severity severity) {
  const TargetMatch *best = evaluation->best_target;
  report_issues(reporter, &evaluation->job_match, "may not be scheduled", severity);
  if (best && best->match.verdict == JOB_UNCERTAIN && !evaluation->job->is_partial)
    report_issues(reporter, &best->match, "may not be scheduled", severity);
}

static void report_excess_replicas(JobReporter reporter, const JobEvaluation *evaluation) {
  const Job *job = evaluation->job;
  if (job->replica_count <= 1 || job->is_partial || !evaluation->best_target ||
      job_ignores_rule(job, rule_job_replicas.id))
    return;
  const int64_t max_count = replicas_get_max_count(evaluation);
  if (max_count == UNKNOWN_COUNT || max_count >= job->replica_count) return;
  const MatchIssue issue = {
      .rule = &rule_job_replicas,
      .message = string_format(reporter.findings->arena,
                               "it has %" PRId64 " replicas, but its pools hold at most %" PRId64,
                               job->replica_count, max_count),
      .hint = "raise a pool's maximum size, or use fewer replicas",
      .location = job->replica_count_location};
  add_finding(reporter, &issue, "is scheduled only in part", nullptr);
}

/* A pool that states no size may be resized, so it fits a job, but it starts without nodes. */
static void report_empty_pools(JobReporter reporter, const JobEvaluation *evaluation) {
  if (evaluation->verdict != JOB_SCHEDULABLE ||
      job_ignores_rule(reporter.job, rule_job_replicas.id))
    return;
  for (size_t i = 0; i < evaluation->target_count; i++) {
    const Match *match = &evaluation->targets[i].match;
    if (match_may_fit(match) &&
        (!match->target->nodes.count || match->target->capacity->machine_count.max))
      return;
  }
  add_finding(reporter,
              &(MatchIssue){.rule = &rule_job_replicas,
                            .message = "the pool states no size, so it starts with 0 nodes",
                            .hint = "set its node count, or enable autoscaling"},
              "needs a resized pool", evaluation->best_target->match.target);
}

static void report_images(JobReporter reporter, const JobEvaluation *evaluation) {
  if (job_ignores_rule(reporter.job, rule_job_image.id)) return;
  LIST_FOREACH (ImageWarning, warning, evaluation->image_warnings)
    add_finding(reporter, &warning->issue,
                STRING_CONCATENATE(reporter.findings->arena, "may fail on ", warning->target->name),
                warning->target);
}

static const char *describe_misfit(const TargetMatch *target) {
  return target->is_named ? "does not fit the pool that it names" : "fits no pool";
}

void schedule_report_verdict(const JobEvaluation *evaluation, Findings *findings) {
  const JobReporter reporter = {findings, evaluation->job};
  const TargetMatch *best = evaluation->best_target;
  if (evaluation->job->is_invalid) return;
  if (!match_may_fit(&evaluation->job_match)) {
    report_failure(reporter, &evaluation->job_match, "cannot be scheduled", ACCEL_SEVERITY_ERROR);
  } else if (evaluation->verdict > JOB_UNCERTAIN) {
    report_failure(reporter, &best->match, describe_misfit(best), ACCEL_SEVERITY_ERROR);
  } else {
    report_uncertainty(reporter, evaluation, ACCEL_SEVERITY_WARNING);
    report_excess_replicas(reporter, evaluation);
    report_empty_pools(reporter, evaluation);
    report_images(reporter, evaluation);
    if (!best && !job_ignores_rule(evaluation->job, rule_job_uncertain.id))
      add_finding(reporter,
                  &(MatchIssue){.rule = &rule_job_uncertain,
                                .message = "the input has no pool that runs this kind of job",
                                .hint = "add the files that define the pools"},
                  "may not be scheduled", nullptr);
  }
}

static void report_no_pool(JobReporter reporter, const Match *match) {
  if (job_ignores_rule(reporter.job, rule_job_no_pool.id)) return;
  MatchIssue issue = match->issues.items[0];
  for (size_t i = 1; issue.verdict != match->verdict; i++) issue = match->issues.items[i];
  issue.rule = &rule_job_no_pool;
  add_finding(reporter, &issue, "fits no pool of this input", match->target);
}

/* The input's DaemonSets may belong to another cluster, so they cannot cause an error. */
static bool fails_without_daemon_sets(const Scheduler *scheduler, const Job *job) {
  return scheduler_evaluate_job(scheduler, job, false).verdict > JOB_UNCERTAIN;
}

void schedule_report_check(const Scheduler *scheduler, const JobEvaluation *evaluation,
                           Findings *findings) {
  const Job *job = evaluation->job;
  const JobReporter reporter = {findings, job};
  const Match *job_match = &evaluation->job_match;
  const TargetMatch *best = evaluation->best_target;
  if (job->is_invalid || job->is_partial) return; /* The summary counts the partial ones. */
  if (evaluation->verdict <= JOB_UNCERTAIN) {
    if (best) report_uncertainty(reporter, evaluation, ACCEL_SEVERITY_NOTE);
    if (evaluation->has_named_target) report_excess_replicas(reporter, evaluation);
    report_images(reporter, evaluation);
    return;
  }
  if (!match_may_fit(job_match) && !evaluation->exceeds_pools) {
    report_failure(reporter, job_match, "cannot be scheduled", ACCEL_SEVERITY_ERROR);
    return;
  }
  const bool is_error = best->is_named && fails_without_daemon_sets(scheduler, job);
  if (evaluation->exceeds_pools)
    report_failure(reporter, job_match, "cannot be scheduled",
                   is_error ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING);
  else if (is_error)
    report_failure(reporter, &best->match, describe_misfit(best), ACCEL_SEVERITY_ERROR);
  else
    report_no_pool(reporter, &best->match);
}
