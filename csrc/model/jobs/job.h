/* A workload with scheduling constraints and a replica count. A job borrows nothing from its input
 * or from the catalog, since it is evaluated after all inputs are read. */
#ifndef ACCEL_MODEL_JOBS_JOB_H
#define ACCEL_MODEL_JOBS_JOB_H

#include "base/strings.h"
#include "document/node.h"

/* A count that the input does not determine, or that has no upper bound. */
constexpr int64_t UNKNOWN_COUNT = -1;

typedef struct HostRequirements HostRequirements;
typedef struct PodTemplate PodTemplate;

/* A constraint that accel cannot evaluate. It may exclude a pool, but cannot add one. */
typedef struct {
  const char *reason; /* A finding's message: "required Pod affinity is not modelled". */
  const char *hint;   /* May be nullptr. */
  SourceLocation location;
} UncheckedConstraint;

typedef struct Job Job;
struct Job {
  const char *name; /* Never nullptr. One template of several is "OBJECT/TEMPLATE". */
  const char *kind; /* "Deployment", "step", "job". */
  SourceLocation location;
  const char *environment; /* The variable file that it was evaluated with, or nullptr. */
  int64_t replica_count;   /* The number that run at once, or UNKNOWN_COUNT. */
  SourceLocation replica_count_location;
  /* The replicas that must start together; 0 if each runs alone. */
  int64_t gang_size;
  const Job *previous_gang_member; /* Another template whose gang starts with this one's. */

  /* What each kind of scheduler compares with a pool. An accel.job may have both. */
  const PodTemplate *pod;
  const HostRequirements *host_requirements;
  ARRAY(UncheckedConstraint) unchecked_constraints;

  /* Each may be nullptr. */
  const Node *workload; /* A map with accel.workload's keys. */
  const Node *ignore;   /* A list of rule ids. */
  const Node *meta;
  const Node *lua_table; /* The table of an accel.job. */

  bool is_invalid; /* Its scheduler would reject it; the error is already reported. */
  /* Another tool completes or changes it, as with a Kustomize patch, so no verdict is certain.
   * `unchecked_constraints` has the reason. */
  bool is_partial;
  bool replicas_may_queue; /* Each replica ends, so the job completes even if only some fit. */
  bool is_daemon_set; /* It has one replica on each node that it selects, and takes precedence. */
  bool is_overhead;   /* A DaemonSet that does not concern GPUs. It gets no verdict. */
  /* It requests no GPU, so it gets a verdict only if it names a pool or class that has GPUs. */
  bool is_job_only_if_named;
};

static inline bool job_ignores_rule(const Job *job, const char *rule_id) {
  NODE_FOREACH (item, job->ignore)
    if (string_equal(node_as_string(item), rule_id)) return true;
  return false;
}

#endif
