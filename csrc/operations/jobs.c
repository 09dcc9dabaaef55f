#include "operations/jobs.h"

#include "base/caller.h"
#include "operations/project/policies.h"
#include "operations/project/projects.h"
#include "operations/suppression/suppression.h"
#include "operations/suppression/unused.h"
#include "rules/fleet.h"
#include "rules/schedule/report.h"
#include "rules/schedule/targets.h"

/* `check` must keep each pool for a job that may follow, which costs time and memory. */
enum { MAX_CHECK_TARGET_COUNT = 2000 };

JobCollection *operation_enable_jobs(Operation *operation, Arena *job_arena) {
  Arena *arena = operation->rule_context.arena;
  JobCollection *jobs = ARENA_NEW(arena, JobCollection);
  jobs->store.arena = job_arena;
  jobs->target_arena = arena_new_child(arena);
  return operation->jobs = jobs;
}

static bool add_job(Operation *operation, Job *job, DeploymentScope scope) {
  JobCollection *jobs = operation->jobs;
  /* A DaemonSet among the pool inputs gets no verdict. */
  if (jobs->job_inputs.count && !jobs->is_reading_job_inputs) {
    Job *overhead = ARENA_NEW(jobs->target_arena, Job);
    *overhead = *job;
    overhead->is_overhead = true;
    job = overhead;
  }
  project_policies_check_job(operation, job);
  if (jobs->is_only_for_policies) return false;
  *ARRAY_PUSH(jobs->target_arena, &jobs->jobs) = job;
  *ARRAY_PUSH(jobs->target_arena, &jobs->job_projects) = operation->project;
  if (job->is_overhead) return jobs->is_scheduling;
  jobs->job_count++;
  suppression_validate_ignore_field(operation, job->ignore);
  if (!job->is_partial) unused_ignores_add_source(operation, job->location.source);
  rules_check_job_name(&operation->rule_context, job, scope);
  if (job->location.source)
    skipped_inputs_mark_used(&operation->skipped, job->location.source->name);
  return true;
}

bool jobs_receive_record(const RecordSink *sink, Record record) {
  Operation *operation = sink->data;
  JobCollection *jobs = operation->jobs;
  if (record.kind == RECORD_JOB) return add_job(operation, record.value, record.scope);
  if (jobs->is_reading_job_inputs || operation->options->pool) return false;
  *ARRAY_PUSH(jobs->target_arena, &jobs->targets) = schedule_target_from_provisioner(record.value);
  /* In `check`, it counts as used only if there is a job. Terraform modules are read last. */
  return jobs->is_scheduling || jobs->job_count;
}

void jobs_add_pool(Operation *operation, const Pool *pool, const Capacity *capacity,
                   bool is_valid) {
  JobCollection *jobs = operation->jobs;
  if (!jobs || jobs->is_only_for_policies || pool->is_standalone_accelerator ||
      operation->diff_side)
    return;
  jobs->has_too_many_pools = !jobs->is_scheduling && jobs->targets.count >= MAX_CHECK_TARGET_COUNT;
  if (jobs->has_too_many_pools) return;
  const ScheduleTarget target =
      schedule_target_from_pool(jobs->target_arena, pool, capacity, is_valid);
  *ARRAY_PUSH(jobs->target_arena, &jobs->targets) = target;
}

bool jobs_concerns_gpus(const JobEvaluation *evaluation) {
  if (!evaluation->job->is_job_only_if_named || evaluation->job->is_invalid) return true;
  for (size_t i = 0; i < evaluation->target_count; i++) {
    const ScheduleTarget *target = evaluation->targets[i].match.target;
    if (evaluation->targets[i].is_named && !target->pool->is_cpu_only && !target->is_fallback)
      return true;
  }
  return false;
}

static void count_job(Operation *operation, const Job *job) {
  operation->jobs->partial_job_count += job->is_partial;
  operation_add_counted_file(operation, job->location.source);
}

void jobs_evaluate(Operation *operation, JobVisitor visit, void *data) {
  JobCollection *jobs = operation->jobs;
  if (!jobs->job_count) return;
  RuleContext context = operation->rule_context;
  context.arena = arena_new_child(context.arena);
  const Scheduler scheduler =
      scheduler_make(&context, jobs->targets, &jobs->jobs, suppression_make_suppressor(operation));
  const ArenaMark mark = arena_get_mark(context.arena);
  for (size_t i = 0; i < jobs->jobs.count; i++) {
    const Job *job = jobs->jobs.items[i];
    if (job->is_overhead) continue;
    projects_select(operation, jobs->job_projects.items[i]);
    if (job->is_partial && !job->is_job_only_if_named && !jobs->is_scheduling) {
      count_job(operation, job); /* `check` reports nothing else of it. */
      continue;
    }
    const JobEvaluation evaluation = scheduler_evaluate_job(&scheduler, job, true);
    if (!jobs_concerns_gpus(&evaluation)) {
      jobs->job_count--;
    } else {
      count_job(operation, job);
      visit(operation, &scheduler, &evaluation, data);
    }
    arena_release(context.arena, mark);
  }
  operation_flush_findings(operation);
  projects_select_common(operation);
}

static void check_job(Operation *operation, const Scheduler *scheduler,
                      const JobEvaluation *evaluation, void *) {
  schedule_report_check(scheduler, evaluation, &operation->pending_findings);
}

void jobs_check(Operation *operation) {
  JobCollection *jobs = operation->jobs;
  if (jobs->has_too_many_pools && jobs->job_count) {
    Findings *findings = &operation->pending_findings;
    findings_add(findings, &rule_limit, jobs->jobs.items[0]->location,
                 "the jobs are not compared with the pools, since there are more than %d pools",
                 MAX_CHECK_TARGET_COUNT)
        ->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(findings, "%s has no such limit",
                      caller_format_call(findings->arena, "schedule", nullptr));
    jobs->targets.count = 0;
  }
  jobs_evaluate(operation, check_job, nullptr);
}
