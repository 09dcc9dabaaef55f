/* The GPUs and cost of all pools, before and after a change. As in `show`, each Terraform
 * environment has a total of its own, since those are alternatives. Each pool of the new side is
 * first added as unchanged, so that only a changed pool must be measured on the old side. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_TOTALS_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_TOTALS_H

#include "operations/diff/impact/quota_totals.h"

typedef struct FleetTotals FleetTotals;

/* `arena` is not released while the result is in use. Each pool is also added to `quotas`. */
FleetTotals *totals_new(Arena *arena, QuotaTotals *quotas);

void totals_add_unchanged_pool(FleetTotals *totals, const PoolMeasure *measure);
void totals_remove_unchanged_pool(FleetTotals *totals, const PoolMeasure *measure);
void totals_add_change(FleetTotals *totals, const PoolMeasure *before, const PoolMeasure *after);

/* Adds "totals" and "prices_as_of" to `result`, which `arena` owns. */
void totals_add_to_result(const FleetTotals *totals, Arena *arena, Node *result);

#endif
