/* What the changes of a diff do to cost, quota and jobs. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_IMPACT_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_IMPACT_H

#include "operations/diff/side.h"

typedef struct Impact Impact;

typedef struct {
  const PoolChange *change;
  const PoolVersion *stated_version; /* The new version, before it got its retained fields. */
  Node *node;                  /* The item of "changes", or nullptr if the change has no action. */
  size_t old_index, new_index; /* Each is valid only if that version exists. */
} ReportedChange;

/* Call it before the sides are read, since it sets the visitor of `new_side`. */
Impact *impact_new(Operation *operation, DiffSide *old_side, DiffSide *new_side);
/* Adds the GPUs and the cost to `reported->node`, and checks the rollout and the pool's workload.
 */
void impact_add_change(Impact *impact, RuleContext *context, const ReportedChange *reported);
/* Compares the jobs, and adds "totals", "quotas" and "jobs" to the result. */
void impact_finish(Impact *impact);

/* Terminated by nullptr. */
extern const Rule *const impact_rules[];

#endif
