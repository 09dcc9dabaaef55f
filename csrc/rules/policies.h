/* The policies of one run, and the pools and jobs to which they apply. */
#ifndef ACCEL_RULES_POLICIES_H
#define ACCEL_RULES_POLICIES_H

#include "base/hash_map.h"
#include "mapping/output_format.h"
#include "model/jobs/job.h"

typedef enum : uint8_t { SUBJECT_POOL, SUBJECT_JOB, SUBJECT_KIND_COUNT } SubjectKind;

typedef struct {
  Rule rule;
  SourceLocation location;
  int function_ref; /* A reference in the registry of its Lua state. */
  SubjectKind subject_kind;
  bool receives_list; /* It is called once with all subjects, not once for each. */
  bool has_failed;    /* It raised an error, and is not called again. */
} Policy;

typedef ARRAY(Policy) PolicyList;

/* Tags a map in a subject's table that may have other keys, whose values are unknown. */
#define TAG_OPEN_MAP "open map"

/* A pool or a job, as a policy receives it. */
typedef struct {
  const Node *table;
  /* If set, a call that passes the table to accel, such as accel.total, would compute with this
   * unknown value. Its key names it. */
  const Node *unknown_operand;
} PolicySubject;

typedef ARRAY(PolicySubject) PolicySubjectList;

/* The argument of the policies with the same `subject_kind` and `receives_list`. */
typedef struct {
  const PolicySubject *subjects;
  size_t count;
  SubjectKind kind;
  bool is_list;
} PolicyArgument;

/* A call of a policy that did not pass. */
typedef struct {
  const Policy *policy;
  const char *message;
  const char *hint;
  bool is_unchecked; /* It read an unknown value, whose key is `message`. */
  bool has_read_sensitive_value;
} PolicyOutcome;

typedef ARRAY(PolicyOutcome) PolicyOutcomeList;

typedef struct {
  Arena *arena; /* Holds the ids. */
  HashMap ids;
  /* A definition or a project's policy failed, so some policies were not declared or not applied.
   */
  bool is_incomplete;
} DeclaredPolicies;

/* What a host's policies check. */
typedef struct {
  PoolList pools;          /* The valid, enabled pools of all inputs. */
  Node *pool_tables;       /* A list of their Lua tables. */
  ARRAY(const Job *) jobs; /* Those that satisfy policy_applies_to_job. */
  bool is_complete;        /* No error kept a pool out of `pools`. */
} PolicyTargets;

static inline bool policy_accepts_argument(const Policy *policy, const PolicyArgument *argument) {
  return policy->subject_kind == argument->kind && policy->receives_list == argument->is_list &&
         !policy->has_failed;
}

static inline bool policies_accept_argument(const PolicyList *policies,
                                            const PolicyArgument *argument) {
  for (size_t i = 0; i < policies->count; i++)
    if (policy_accepts_argument(&policies->items[i], argument)) return true;
  return false;
}

static inline bool policies_check_jobs(const PolicyList *policies) {
  for (size_t i = 0; i < policies->count; i++)
    if (policies->items[i].subject_kind == SUBJECT_JOB) return true;
  return false;
}

static inline bool policy_applies_to_job(const Job *job) {
  return !job->is_invalid && !job->is_overhead && !job->is_job_only_if_named;
}

#endif
