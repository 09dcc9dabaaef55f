/* The GPUs that a change needs only while it is deployed: for surge nodes, for a blue-green copy,
 * or for a pool that is deleted after its replacement is created. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_ROLLOUT_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_ROLLOUT_H

#include "operations/diff/impact/quota_totals.h"
#include "rules/diff/change.h"

typedef struct {
  const char *strategy;    /* nullptr if the change needs no further GPUs. */
  int64_t extra_gpu_count; /* At full size, or UNKNOWN_QUANTITY. */
} Rollout;

/* Adds those GPUs to `totals`, which must have the change, and reports a quota or a reservation
 * that may lack them. */
Rollout rollout_check(const RuleContext *context, QuotaTotals *totals, const PoolChange *change,
                      const PoolMeasure *before, const PoolMeasure *after);

extern const Rule rule_rollout_quota, rule_rollout_capacity;

#endif
