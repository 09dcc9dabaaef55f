#include "rules/schedule/scheduler.h"

#include "base/files.h"
#include "rules/schedule/gpu_request.h"
#include "rules/schedule/kubernetes/limits.h"
#include "rules/schedule/kubernetes/pod_match.h"
#include "rules/schedule/kubernetes/selectors.h"
#include "rules/schedule/provider_schedule.h"
#include "rules/schedule/replicas.h"
#include "rules/schedule/workload_match.h"

const Rule rule_job_platform = {
    .id = "job-platform",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A pool runs the kind of job, in the job's environment",
    .reason = "A Pod needs Kubernetes nodes, and a step needs a fleet. It appears only among the "
              "rejections of schedule.",
    .sources = {SCHEDULE_MANUAL},
};

const char *job_verdict_get_name(JobVerdict verdict) {
  static const char *const names[] = {"schedulable", "uncertain", "unschedulable", "invalid"};
  return names[verdict];
}

Scheduler scheduler_make(RuleContext *context, ScheduleTargetList targets, const JobList *jobs,
                         Suppressor suppressor) {
  for (size_t i = 0; i < targets.count; i++) {
    ScheduleTarget *target = &targets.items[i];
    const ProviderSchedule *schedule = provider_get_schedule(target->provider);
    if (target->pool && schedule->list_nodes)
      target->nodes = schedule->list_nodes(context, target->pool, target->capacity);
  }
  PROVIDER_FOREACH (provider)
    if (provider_get_schedule(provider)->prepare_targets)
      provider->schedule->prepare_targets(context, &targets);
  const JobList daemon_sets = pod_match_list_daemon_sets(context->arena, jobs);
  KubernetesNodeList *free_nodes = ARENA_ARRAY(context->arena, KubernetesNodeList, targets.count);
  for (size_t i = 0; i < targets.count; i++)
    free_nodes[i] = pod_match_subtract_daemon_sets(context, targets.items[i].nodes, &daemon_sets);
  LabelIndex *label_index = ARENA_NEW(context->arena, LabelIndex);
  *label_index = (LabelIndex){.arena = arena_new_child(context->arena), .targets = targets};
  ImageCache *image_cache = ARENA_NEW(context->arena, ImageCache);
  image_cache->arena = label_index->arena;
  return (Scheduler){.label_index = label_index,
                     .image_cache = image_cache,
                     .context = context,
                     .targets = targets,
                     .free_nodes = free_nodes,
                     .suppressor = suppressor};
}

typedef struct {
  const Scheduler *scheduler;
  const Job *job;
  const Workload *workload; /* May be nullptr. */
  bool includes_daemon_sets;
  bool may_name_target;
} JobContext;

static JobContext make_job_context(const Scheduler *scheduler, const Job *job,
                                   bool includes_daemon_sets) {
  JobContext context = {.scheduler = scheduler,
                        .job = job,
                        .workload = job_read_workload(scheduler->context, job),
                        .includes_daemon_sets = includes_daemon_sets && !job->is_daemon_set};
  PROVIDER_FOREACH (provider)
    context.may_name_target |=
        job->pod && pod_may_name_node(job->pod, provider_get_schedule(provider)->naming_label_keys);
  return context;
}

static Match make_match(RuleContext *context, const Job *job, const ScheduleTarget *target) {
  return (Match){.context = context,
                 .job = job,
                 .target = target,
                 .replicas_per_node = UNKNOWN_COUNT,
                 .max_replica_count = UNKNOWN_COUNT};
}

static bool target_runs_job(const ScheduleTarget *target, const Job *job) {
  const ProviderSchedule *schedule = provider_get_schedule(target->provider);
  return (job->pod && (target->provisioner || schedule->list_nodes)) ||
         (job->host_requirements && target->pool && schedule->match_host_requirements);
}

static void match_target(const JobContext *job_context, Match *match,
                         const KubernetesNodeList *nodes) {
  const ScheduleTarget *target = match->target;
  const ProviderSchedule *schedule = provider_get_schedule(target->provider);
  const SourceLocation location = match->job->location;
  if (target->is_confidential) {
    match_add_issue(match, &rule_job_uncertain, JOB_UNCERTAIN, location,
                    "the pool's machines depend on a sensitive value");
    return;
  }
  match->job = match_resolve_gpu_request(match, job_context->workload);
  if (target->provisioner) {
    schedule->match_provisioner(match);
  } else if (!schedule->list_nodes) {
    schedule->match_host_requirements(match);
  } else {
    pod_match_nodes(match, nodes);
    if (match_may_fit(match) && schedule->match_pod) schedule->match_pod(match);
  }
  match->job = job_context->job;
  if (match_may_fit(match) && job_context->workload)
    match_workload(match, job_context->workload, job_context->scheduler->suppressor);
  if (match_may_fit(match) && target->uncertainty)
    match_add_issue(match, &rule_job_uncertain, JOB_UNCERTAIN, location, "%s", target->uncertainty);
}

/* A provisioner cannot replace a pool that the job names. */
static bool is_better_target(const TargetMatch *a, const TargetMatch *b) {
  if (!b) return true;
  if (a->is_named != b->is_named && (a->is_named ? b : a)->match.target->provisioner)
    return a->is_named;
  const bool has_other_verdict = a->match.verdict != b->match.verdict;
  if (has_other_verdict && (match_may_fit(&a->match) || match_may_fit(&b->match)))
    return a->match.verdict < b->match.verdict;
  if (a->is_named != b->is_named) return a->is_named;
  if (a->match.is_excluded_by_selector != b->match.is_excluded_by_selector)
    return b->match.is_excluded_by_selector;
  if (has_other_verdict) return a->match.verdict < b->match.verdict;
  if (a->match.closeness != b->match.closeness) return a->match.closeness > b->match.closeness;
  return a->match.issues.count < b->match.issues.count;
}

static const char *describe_job_kind(const Job *job) {
  if (!job->lua_table) return "this kind of job";
  return job->pod ? "a job that has a selector" : "a job that has capabilities";
}

/* The variable files of one directory are alternatives. Those of another may belong to any of them.
 */
static bool is_in_other_environment(const ScheduleTarget *target, const Job *job) {
  const char *own = job->environment, *other = target->pool ? target->pool->environment : nullptr;
  if (!own || !other || string_equal(own, other)) return false;
  const ptrdiff_t length = path_get_basename(own) - own;
  return path_get_basename(other) - other == length && strncmp(own, other, (size_t)length) == 0;
}

static TargetMatch evaluate_target(const JobContext *job_context, size_t index, bool needs_hints) {
  const Scheduler *scheduler = job_context->scheduler;
  const Job *job = job_context->job;
  const ScheduleTarget *target = &scheduler->targets.items[index];
  const ProviderSchedule *schedule = provider_get_schedule(target->provider);
  TargetMatch entry = {.match = make_match(scheduler->context, job, target),
                       .is_applicable = target_runs_job(target, job),
                       .original_index = index};
  if (!entry.is_applicable) {
    match_add_issue(&entry.match, &rule_job_platform, JOB_UNSCHEDULABLE, job->location,
                    "%s does not run %s", target->provider->display_name, describe_job_kind(job));
    return entry;
  }
  if (is_in_other_environment(target, job)) {
    entry.is_applicable = false;
    match_add_issue(&entry.match, &rule_job_platform, JOB_UNSCHEDULABLE, job->location,
                    "the job belongs to the environment %s", job->environment);
    return entry;
  }
  entry.match.needs_hints = needs_hints;
  entry.is_named = job_context->may_name_target && target->nodes.count &&
                   pod_names_node(job->pod, target->nodes.items, schedule->naming_label_keys);
  match_target(job_context, &entry.match,
               job_context->includes_daemon_sets ? &scheduler->free_nodes[index] : &target->nodes);
  return entry;
}

static void evaluate_targets(const JobContext *job_context, JobEvaluation *evaluation) {
  const Scheduler *scheduler = job_context->scheduler;
  Arena *arena = scheduler->context->arena;
  const PodTemplate *pod = job_context->job->pod;
  const size_t count = scheduler->targets.count;
  const size_t *groups = pod && !job_context->may_name_target && !job_context->job->environment
                             ? label_index_group_targets(scheduler->label_index, arena, pod)
                             : nullptr;
  TargetMatch *entries = arena_alloc(arena, count * sizeof *entries);
  TargetMatch *best = nullptr;
  for (size_t i = 0; i < count; i++) {
    if (groups && groups[i] < i && entries[groups[i]].match.fails_on_labels) {
      entries[i] = entries[groups[i]];
      entries[i].match.target = &scheduler->targets.items[i];
      continue;
    }
    entries[i] = evaluate_target(job_context, i, false);
    evaluation->has_named_target |= entries[i].is_named;
    if (entries[i].is_applicable && is_better_target(&entries[i], best)) best = &entries[i];
  }
  if (best && best->match.verdict != JOB_SCHEDULABLE)
    *best = evaluate_target(job_context, (size_t)(best - entries), true);
  evaluation->targets = entries;
  evaluation->target_count = count;
  evaluation->best_target = best;
}

/* The catalog may lack a value that a real node has, so a fit or a suppression overrides these
 * checks. */
static void check_job_against_providers(JobEvaluation *evaluation, Suppressor suppressor) {
  Match *job_match = &evaluation->job_match;
  Match match = *job_match;
  const TargetMatch *best = evaluation->best_target;
  const bool fits_pool = best && best->match.verdict == JOB_SCHEDULABLE;
  PROVIDER_FOREACH (provider)
    if (provider_get_schedule(provider)->check_job)
      provider->schedule->check_job(&match, fits_pool);
  LIST_FOREACH (MatchIssue, issue, match.issues)
    if (!job_suppresses_rule(match.job, suppressor, issue->rule, issue->location))
      *match_add_message(job_match, issue->rule, issue->verdict, issue->location, issue->message) =
          *issue;
}

static void add_unchecked_constraints(Match *match) {
  const Job *job = match->job;
  for (size_t i = 0; i < job->unchecked_constraints.count; i++) {
    const UncheckedConstraint *constraint = &job->unchecked_constraints.items[i];
    match_add_issue(match, &rule_job_uncertain, JOB_UNCERTAIN, constraint->location, "%s",
                    constraint->reason)
        ->hint = constraint->hint;
  }
}

static void check_gang(const JobContext *job_context, JobEvaluation *evaluation) {
  enum { MAX_GANG_MEMBER_COUNT = 16 };
  RuleContext *context = job_context->scheduler->context;
  GangMemberList members = {};
  *ARRAY_PUSH(context->arena, &members) = evaluation;
  for (const Job *job = evaluation->job->previous_gang_member;
       job && members.count < MAX_GANG_MEMBER_COUNT; job = job->previous_gang_member) {
    JobEvaluation *member = ARENA_NEW(context->arena, JobEvaluation);
    *member = (JobEvaluation){.job = job, .job_match = make_match(context, job, nullptr)};
    const JobContext member_context =
        make_job_context(job_context->scheduler, job, job_context->includes_daemon_sets);
    if (!job->is_invalid) evaluate_targets(&member_context, member);
    *ARRAY_PUSH(context->arena, &members) = member;
  }
  replicas_check_gang(evaluation, &members);
}

JobEvaluation scheduler_evaluate_job(const Scheduler *scheduler, const Job *job,
                                     bool includes_daemon_sets) {
  RuleContext *context = scheduler->context;
  JobEvaluation evaluation = {
      .job = job, .verdict = JOB_INVALID, .job_match = make_match(context, job, nullptr)};
  if (job->is_invalid) return evaluation;
  Match *job_match = &evaluation.job_match;
  job_match->needs_hints = true;
  const JobContext job_context = make_job_context(scheduler, job, includes_daemon_sets);
  evaluate_targets(&job_context, &evaluation);
  if (!job->is_partial) {
    check_job_against_providers(&evaluation, scheduler->suppressor);
    pod_check_missing_gpu_limit(&evaluation);
  }
  add_unchecked_constraints(job_match);
  if (job->gang_size > 0 && evaluation.best_target &&
      match_may_fit(&evaluation.best_target->match) && match_may_fit(job_match) && !job->is_partial)
    check_gang(&job_context, &evaluation);
  const JobVerdict best_verdict =
      evaluation.best_target ? evaluation.best_target->match.verdict : JOB_UNCERTAIN;
  evaluation.verdict = job->is_partial                     ? JOB_UNCERTAIN
                       : best_verdict > job_match->verdict ? best_verdict
                                                           : job_match->verdict;
  job_evaluation_check_images(&evaluation, context, scheduler->image_cache);
  return evaluation;
}
