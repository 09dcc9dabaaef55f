/* Collects the jobs of an input and the targets that they are compared with. */
#ifndef ACCEL_OPERATIONS_JOBS_H
#define ACCEL_OPERATIONS_JOBS_H

#include "operations/operation.h"
#include "rules/schedule/scheduler.h"

struct JobCollection {
  SourceStore store;
  JobList jobs;                  /* With the DaemonSets that are only overhead. */
  ARRAY(Project *) job_projects; /* That of each of `jobs`. */
  size_t job_count;              /* Without them. */
  size_t partial_job_count;
  ScheduleTargetList targets;
  Arena *target_arena;

  /* For `schedule`: all pools are read, and the caller evaluates the jobs. */
  bool is_scheduling;
  bool is_loading; /* For `load`: only accel.jobs are read, and the input must have a pool. */
  /* If there are any, they supply the jobs, and the operation's inputs only the targets. */
  InputList job_inputs;
  bool is_reading_job_inputs;
  bool has_too_many_pools;
  bool is_only_for_policies; /* The jobs are passed to the project's policies, and then dropped. */
};

/* Makes operation_read_pools read jobs into `job_arena`, and check them. */
JobCollection *operation_enable_jobs(Operation *operation, Arena *job_arena);

/* The sink of RECORD_JOB and RECORD_PROVISIONER. Its data is the Operation. */
bool jobs_receive_record(const RecordSink *sink, Record record);
void jobs_add_pool(Operation *operation, const Pool *pool, const Capacity *capacity, bool is_valid);

/* A Pod that requests no GPU concerns accel only if the pool or class that it names has GPUs. */
bool jobs_concerns_gpus(const JobEvaluation *evaluation);

/* `evaluation` is valid only during the call. */
typedef void (*JobVisitor)(Operation *operation, const Scheduler *scheduler,
                           const JobEvaluation *evaluation, void *data);
/* Evaluates each job in input order, and updates `job_count`. */
void jobs_evaluate(Operation *operation, JobVisitor visit, void *data);
/* Adds the findings that `check` reports on the jobs. */
void jobs_check(Operation *operation);

#endif
