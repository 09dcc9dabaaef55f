#include "operations/diff/impact/jobs.h"

#include <inttypes.h>

#include "rules/schedule/replicas.h"
#include "rules/schedule/report.h"

typedef struct {
  JobSides *sides;
  Arena *arena;
  JobEvaluation before, after;
} JobComparison;

/* A pool that the job fitted, and that a change affects. */
typedef struct {
  PoolTransition transition;
  const Match *new_match; /* nullptr if the pool is deleted. */
} AffectedPool;

/* A job for which the input has no pool at all is uncertain, since it may be meant for another. */
static bool has_pool(const JobEvaluation *evaluation) {
  return evaluation->verdict <= JOB_UNCERTAIN && evaluation->best_target;
}

static bool lacks_replicas(const JobEvaluation *evaluation) {
  if (evaluation->job->replica_count <= 1) return false;
  const int64_t max_count = replicas_get_max_count(evaluation);
  return max_count != UNKNOWN_COUNT && max_count < evaluation->job->replica_count;
}

/* Returns whether the replicas fit only if a pool whose zones are unknown has several. */
static bool may_lack_replicas(const JobEvaluation *evaluation) {
  if (evaluation->job->replica_count <= 1) return false;
  const int64_t count = replicas_get_one_zone_count(evaluation);
  return count != UNKNOWN_COUNT && count < evaluation->job->replica_count;
}

static JobOutcome get_outcome(const JobEvaluation *evaluation) {
  if (!has_pool(evaluation))
    return (JobOutcome){
        job_verdict_get_name(evaluation->verdict == JOB_INVALID ? JOB_INVALID : JOB_UNSCHEDULABLE),
        UNKNOWN_COUNT};
  return (JobOutcome){job_verdict_get_name(evaluation->verdict),
                      evaluation->job->is_daemon_set ? UNKNOWN_COUNT
                                                     : replicas_get_max_count(evaluation)};
}

/* Fills `matches_by_capacity` on first use. */
static const Match *find_match(const JobComparison *comparison, HashMap *matches_by_capacity,
                               const Capacity *capacity) {
  Arena *arena = comparison->arena;
  if (!capacity) return nullptr;
  if (!matches_by_capacity->count)
    for (size_t i = 0; i < comparison->after.target_count; i++) {
      const Match *match = &comparison->after.targets[i].match;
      hash_map_put(arena, matches_by_capacity, capacity_make_key(arena, match->target->capacity),
                   match);
    }
  return hash_map_get(matches_by_capacity, capacity_make_key(arena, capacity));
}

/* UNKNOWN_COUNT is the largest count. */
static bool is_lower_count(int64_t a, int64_t b) { return (uint64_t)a < (uint64_t)b; }

static bool is_worse_match(const Match *match, const Match *old_match) {
  return match->verdict > old_match->verdict ||
         is_lower_count(match->max_replica_count, old_match->max_replica_count) ||
         is_lower_count(replicas_get_count_per_zone(match), replicas_get_count_per_zone(old_match));
}

/* Returns the first changed pool that suits the job less than before, or a zeroed value. */
static AffectedPool find_affected_pool(const JobComparison *comparison, bool must_reject_job) {
  HashMap new_matches = {};
  for (size_t i = 0; i < comparison->before.target_count; i++) {
    const Match *old_match = &comparison->before.targets[i].match;
    if (!match_may_fit(old_match)) continue;
    const PoolTransition transition =
        job_sides_get_transition(comparison->sides, old_match->target);
    if (!transition.change) continue;
    const Match *match = find_match(comparison, &new_matches, transition.new_capacity);
    const bool is_affected =
        must_reject_job
            ? match && !match_may_fit(match) && !match->is_excluded_by_selector
            : !match || is_worse_match(match, old_match) || match->target->is_confidential;
    if (is_affected) return (AffectedPool){transition, match};
  }
  return (AffectedPool){};
}

static const MatchIssue *find_deciding_issue(const Match *match) {
  LIST_FOREACH (MatchIssue, issue, match->issues)
    if (issue->verdict == match->verdict) return issue;
  return nullptr;
}

static void set_reason(const JobComparison *comparison, Regression *regression,
                       const Match *new_match) {
  const JobEvaluation *after = &comparison->after;
  const Match *match = after->best_target ? &after->best_target->match : nullptr;
  if (new_match && new_match->verdict >= after->verdict && new_match->issues.count)
    match = new_match;
  if (after->job_match.issues.count && after->job_match.verdict == after->verdict &&
      after->best_target)
    match = &after->job_match;
  const MatchIssue *issue = match ? find_deciding_issue(match) : nullptr;
  if (!issue) {
    regression->reason = "no other pool runs this kind of job";
    return;
  }
  regression->reason =
      match->target && match != new_match
          ? string_format(comparison->arena, "on %s, %s", match->target->name, issue->message)
          : issue->message;
  regression->hint = issue->hint;
  regression->location = issue->location;
}

/* Returns whether the new version of the job has the same outcome on the old pools. */
static bool is_caused_by_job(const JobComparison *comparison, bool concerns_replicas) {
  const JobEvaluation evaluation = scheduler_evaluate_job(
      job_sides_get_scheduler(comparison->sides, true), comparison->after.job, true);
  if (!has_pool(&evaluation)) return true;
  if (concerns_replicas)
    return lacks_replicas(&evaluation) ||
           (!lacks_replicas(&comparison->after) &&
            !is_lower_count(replicas_get_one_zone_count(&comparison->after),
                            replicas_get_one_zone_count(&evaluation)));
  return has_pool(&comparison->after) && evaluation.verdict > comparison->before.verdict &&
         evaluation.verdict >= comparison->after.verdict;
}

static bool classify_replicas(const JobComparison *comparison, Regression *regression) {
  const JobEvaluation *before = &comparison->before, *after = &comparison->after;
  if (!lacks_replicas(after)) return false;
  const int64_t old_count = regression->before.max_replica_count,
                count = regression->after.max_replica_count;
  const bool lacked_replicas = lacks_replicas(before);
  if (lacked_replicas && count >= old_count) return false;
  regression->outcome = "is scheduled only in part";
  regression->reason = string_format(
      comparison->arena, "it has %" PRId64 " replicas, but its pools hold at most %" PRId64,
      after->job->replica_count, count);
  regression->hint = "raise a pool's maximum size, or use fewer replicas";
  regression->location = after->job->replica_count_location;
  /* An unknown count may have been too small as well. */
  if (!lacked_replicas && old_count != UNKNOWN_COUNT && count < old_count &&
      !after->job->replicas_may_queue)
    regression->severity = ACCEL_SEVERITY_ERROR;
  return true;
}

static bool classify_zone_replicas(const JobComparison *comparison, Regression *regression) {
  const JobEvaluation *after = &comparison->after;
  if (lacks_replicas(after) || !may_lack_replicas(after)) return false;
  const int64_t count = replicas_get_one_zone_count(after);
  if (!is_lower_count(count, replicas_get_one_zone_count(&comparison->before))) return false;
  regression->outcome = "may be scheduled only in part";
  regression->reason = string_format(comparison->arena,
                                     "it has %" PRId64 " replicas, but its pools hold %" PRId64
                                     " with one zone, and their zones are not known",
                                     after->job->replica_count, count);
  regression->hint = "state the pool's zones";
  regression->location = after->job->replica_count_location;
  return true;
}

/* Sets the outcome and the severity. Returns false if the job is no worse off. */
static bool classify_regression(const JobComparison *comparison, Regression *regression,
                                AffectedPool *pool) {
  const JobEvaluation *before = &comparison->before, *after = &comparison->after;
  *pool = find_affected_pool(comparison, false);
  if (!has_pool(after)) {
    regression->outcome = "can no longer run";
    regression->severity = ACCEL_SEVERITY_ERROR;
    return true;
  }
  if (classify_replicas(comparison, regression)) return true;
  /* The verdict on a confidential pool is uncertain on both sides, whatever the change does. */
  const bool is_hidden = after->verdict == JOB_UNCERTAIN && pool->new_match &&
                         pool->new_match->target->is_confidential;
  if (after->verdict > before->verdict || is_hidden) {
    regression->outcome = "may no longer run";
    return true;
  }
  if (!after->job->is_daemon_set) return classify_zone_replicas(comparison, regression);
  *pool = find_affected_pool(comparison, true);
  regression->outcome = "no longer runs on one of its pools";
  return pool->new_match;
}

static void report_regression(Operation *operation, RegressionWriter *writer,
                              const JobComparison *comparison) {
  const Job *job = comparison->after.job;
  Regression regression = {.kind = job->kind,
                           .name = job->name,
                           .environment = job->environment,
                           .job_location = job->location,
                           .before = get_outcome(&comparison->before),
                           .after = get_outcome(&comparison->after),
                           .severity = ACCEL_SEVERITY_WARNING};
  AffectedPool pool;
  if (!classify_regression(comparison, &regression, &pool)) return;
  const bool concerns_replicas = regression.reason;
  if (!concerns_replicas) set_reason(comparison, &regression, pool.new_match);
  const bool is_partial_loss = job->is_daemon_set && has_pool(&comparison->after) &&
                               comparison->after.verdict <= comparison->before.verdict;
  if (!is_partial_loss && is_caused_by_job(comparison, concerns_replicas))
    regression.cause = "it is edited";
  else if (pool.transition.change)
    regression.cause = regression_describe_change(comparison->arena, pool.transition.change);
  else if (job_sides_get_new_side(comparison->sides)->is_incomplete)
    return; /* Its pool may be in an input that was not read. */
  else
    regression.cause = "a DaemonSet, the cluster or a CPU-only pool is changed";
  /* A pool that is only possibly deleted may be in an input that was skipped. */
  if (!pool.new_match && node_get_boolean(pool.transition.change, "uncertain"))
    regression.severity = ACCEL_SEVERITY_WARNING;
  const bool has_other_outcome =
      !string_equal(regression.before.verdict, regression.after.verdict) ||
      regression.before.max_replica_count != regression.after.max_replica_count;
  if (!is_partial_loss && has_other_outcome) regression_append_entry(writer, &regression);
  /* The pool's own error is the finding for that mistake. */
  const bool is_explained =
      pool.transition.has_error && (!pool.new_match || match_may_fit(pool.new_match) ||
                                    pool.transition.new_capacity->unresolved_fields);
  if (!is_explained && !job_ignores_rule(job, rule_job_regression.id))
    regression_add_finding(&operation->pending_findings, &regression);
}

static void compare_job(Operation *operation, RegressionWriter *writer, JobSides *sides,
                        size_t index) {
  const Job *job = job_sides_get_new_side(sides)->jobs->jobs.items[index],
            *old_job = job_sides_get_old_job(sides, index);
  if (job->is_overhead || job->is_partial || job->is_invalid) return;
  const Scheduler *scheduler = job_sides_get_scheduler(sides, false);
  JobComparison comparison = {.sides = sides,
                              .arena = job_sides_get_scratch_arena(sides),
                              .after = scheduler_evaluate_job(scheduler, job, true)};
  const JobEvaluation *after = &comparison.after;
  if (!old_job || old_job->is_overhead || old_job->is_partial || old_job->is_invalid) {
    if (jobs_concerns_gpus(after))
      schedule_report_check(scheduler, after, &operation->pending_findings);
    return;
  }
  if (after->verdict == JOB_SCHEDULABLE && !job->is_daemon_set && !may_lack_replicas(after)) return;
  comparison.before = scheduler_evaluate_job(job_sides_get_scheduler(sides, true), old_job, true);
  if (has_pool(&comparison.before) && jobs_concerns_gpus(&comparison.before))
    report_regression(operation, writer, &comparison);
}

void jobs_compare_sides(Operation *operation, RegressionWriter *writer, JobSides *sides) {
  for (size_t i = 0; i < job_sides_get_new_side(sides)->jobs->jobs.count; i++) {
    compare_job(operation, writer, sides, i);
    arena_release(job_sides_get_scratch_arena(sides), (ArenaMark){});
  }
}
