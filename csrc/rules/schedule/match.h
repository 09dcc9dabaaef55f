/* The comparison of one job with one pool or provisioner. */
#ifndef ACCEL_RULES_SCHEDULE_MATCH_H
#define ACCEL_RULES_SCHEDULE_MATCH_H

#include "model/capacity.h"
#include "model/jobs/kubernetes_node.h"
#include "model/jobs/provisioner.h"
#include "rules/context.h"

#define SCHEDULE_MANUAL "docs/reference/schedule.md"

/* Ordered from best to worst. */
typedef enum { JOB_SCHEDULABLE, JOB_UNCERTAIN, JOB_UNSCHEDULABLE, JOB_INVALID } JobVerdict;

/* Where a job may run: a pool, or else a provisioner. */
typedef struct {
  const Provider *provider;
  const char *name;        /* Never nullptr. */
  const char *file;        /* May be nullptr. */
  const char *parent_name; /* Of the pool's cluster or farm; nullptr if it is unknown. */
  /* Its fields have no origin, and a sensitive one is unknown. */
  const Pool *pool;
  const Capacity *capacity;
  const Provisioner *provisioner;
  KubernetesNodeList nodes; /* From ProviderSchedule.list_nodes. */
  void *provider_state;     /* ProviderSchedule.prepare_targets may set it. */
  const char *uncertainty;  /* Why the pool may not exist, or nullptr. */
  bool is_confidential; /* Its capacity would reveal a sensitive value, so it is not compared. */
  bool is_fallback; /* It stands for any nodes, which have GPUs only for a job that needs them. */
  bool may_add_gpu_limits; /* Its admission control may copy a request to a missing limit. */
} ScheduleTarget;

typedef ARRAY(ScheduleTarget) ScheduleTargetList;
typedef ARRAY(const Job *) JobList;

typedef struct {
  const Rule *rule;
  JobVerdict verdict;
  const char *message; /* Has both values, and omits the names of the job and the pool. */
  const char *hint;
  const FixProposal *fix_proposal; /* May be nullptr. */
  SourceLocation location;         /* In the job. */
} MatchIssue;

typedef struct {
  int64_t certain_count;
  int64_t possible_count; /* INT64_MAX if it is unknown. */
} ReplicaBounds;

typedef struct {
  RuleContext *context; /* Its arena is released after each job. */
  const Job *job;
  const ScheduleTarget *target;
  /* Set for the closest target of a job that is not schedulable. Otherwise hints are not shown, so
   * do not compute them. */
  bool needs_hints;

  JobVerdict verdict; /* The worst of `issues`. */
  ARRAY(MatchIssue) issues;
  bool is_excluded_by_selector; /* The job is not meant for this target, so hints prefer another. */
  bool fails_on_labels;         /* Its issues depend on nothing else of the target. */
  float closeness;              /* How nearly the job fits. Hints prefer the highest. */
  /* The remaining members matter only if the job may fit. Each starts as UNKNOWN_COUNT. */
  int64_t replicas_per_node; /* Without estimated system overhead. */
  int64_t max_replica_count; /* At the pool's maximum size. */
  /* The range of the true `max_replica_count`, if that is an estimate; otherwise both are 0. */
  ReplicaBounds replica_bounds;
} Match;

static inline bool match_may_fit(const Match *match) { return match->verdict <= JOB_UNCERTAIN; }

/* Appends an issue. `verdict` is JOB_UNCERTAIN if the job may fit, JOB_UNSCHEDULABLE if it cannot,
 * and JOB_INVALID if the target's admission control rejects it. The returned pointer is valid until
 * the next issue is added. */
PRINTF_LIKE(5, 6)
MatchIssue *match_add_issue(Match *match, const Rule *rule, JobVerdict verdict,
                            SourceLocation location, const char *format, ...);

/* Like match_add_issue, for the frequent issues, whose `message` is built without a format. */
MatchIssue *match_add_message(Match *match, const Rule *rule, JobVerdict verdict,
                              SourceLocation location, const char *message);

/* The rule of every JOB_UNCERTAIN issue. */
extern const Rule rule_job_uncertain;

#endif
