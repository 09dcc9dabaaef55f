/* The GPUs that all pools take from each quota, before and after a change. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_QUOTA_TOTALS_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_QUOTA_TOTALS_H

#include "operations/diff/impact/measure.h"

typedef struct QuotaTotals QuotaTotals;

/* The GPUs that the new side takes from one quota. */
typedef struct {
  int64_t gpu_count;
  int64_t min_gpu_count;
} QuotaUse;

/* `arena` is not released while the result is in use. */
QuotaTotals *quota_totals_new(Arena *arena);

/* Each weight is 1 to add the pool to that side, -1 to remove it, or 0. */
void quota_totals_add_pool(QuotaTotals *totals, const PoolMeasure *measure, int before_weight,
                           int after_weight);
/* Adds GPUs that `share` needs only while the change is deployed, beyond the larger side. */
void quota_totals_add_temporary_gpus(QuotaTotals *totals, const PoolMeasure *measure,
                                     const QuotaShare *share, int64_t gpu_count);
QuotaUse quota_totals_get_use(QuotaTotals *totals, const PoolMeasure *measure,
                              const QuotaShare *share);

/* Adds "quotas" to `result`, which `arena` owns. */
void quota_totals_add_to_result(const QuotaTotals *totals, Arena *arena, Node *result);

#endif
