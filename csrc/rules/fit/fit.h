/* Evaluates a workload against pools, a chip and its driver, or probed devices. */
#ifndef ACCEL_RULES_FIT_FIT_H
#define ACCEL_RULES_FIT_FIT_H

#include "model/pool.h"
#include "model/workload.h"
#include "rules/context.h"

typedef struct Capacity Capacity;
typedef struct ProgramCache ProgramCache;

extern const Rule *const fit_rules[];

/* Tests whether a finding of `rule` at `location` would be suppressed. `pool` may be nullptr. A
 * zeroed Suppressor suppresses nothing. */
typedef struct {
  bool (*is_suppressed)(void *data, const Rule *rule, SourceLocation location, const Pool *pool);
  void *data;
} Suppressor;

/* For `check`: reads the workload of `pool`, and reports what may prevent it from running there. */
void fit_check_pool_workload(RuleContext *context, const Pool *pool, const Capacity *capacity,
                             Suppressor suppressor);

/* Ordered from best to worst. */
typedef enum { VERDICT_RUNS, VERDICT_MAY_RUN, VERDICT_FAILS } Verdict;

/* Returns "runs", "may-run" or "fails". */
const char *verdict_get_name(Verdict verdict);

/* State of one fit request. Set the first group of members, call a fit_evaluate function for each
 * target, then call fit_write_result. Findings go to `rule_context->findings`, and the caller adds
 * them to the result. */
typedef struct {
  RuleContext *rule_context;
  const Workload *workload;          /* If nullptr, each pool's own workload is evaluated. */
  Suppressor suppressor;             /* Suppressed findings do not affect the verdict. */
  Arena *result_arena;               /* nullptr to produce only findings. */
  bool locates_findings_in_workload; /* At the requirement, instead of at the pool's GPU or driver.
                                      */
  bool reports_only_failures;        /* Avoids the search for the hints of warnings. */
  bool omits_hints;                  /* The caller shows none, so the findings may lack theirs. */
  bool omits_failures;               /* With VERDICT_FAILS, the findings may be incomplete. */
  ProgramCache *program_cache;       /* Optional, with `omits_failures`; see program_cache.h. */

  Verdict verdict;            /* The worst verdict so far. */
  int64_t required_gpu_count; /* The most GPUs that a pool's chip needs for the total memory. */
  Node *target_nodes;
  Node *cpu_pool_names; /* The CPU-only pools to which `workload` was not applied, or nullptr. */
} FitContext;

/* `is_pool_valid` is false if `pool` violates a provider's rule; the verdict is then VERDICT_FAILS.
 */
void fit_evaluate_pool(FitContext *fit, const Pool *pool, const Capacity *capacity,
                       bool is_pool_valid);
/* `gpu_name` and `driver_name` are as for accel_fit_gpu; `driver_name` may be nullptr. An invalid
 * name raises ACCEL_ERROR_USAGE. */
void fit_evaluate_gpu(FitContext *fit, const char *gpu_name, const char *driver_name);
/* Evaluates the workload on the devices in `probe_result`, the value of a probe's result. A
 * workload that names no program gets the capture's. Returns false, with no verdict, if neither has
 * a requirement and the capture shows no failure. */
bool fit_evaluate_devices(FitContext *fit, const Node *probe_result);
/* Adds "verdict", "targets", any "cpu_pools", and the workload's "archs" or "binaries" to the map
 * `result`. The verdict is VERDICT_FAILS if there were only CPU-only pools. */
void fit_write_result(FitContext *fit, Node *result);

#endif
