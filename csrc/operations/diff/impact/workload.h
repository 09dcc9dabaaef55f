/* Compares the verdicts on a pool's own workload before and after a change. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_WORKLOAD_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_WORKLOAD_H

#include "operations/diff/impact/regression.h"
#include "rules/diff/change.h"
#include "rules/fit/fit.h"

/* `change_node` is the pool's item of "changes", or nullptr if it has none. A workload that is new
 * gets the findings of `check`. */
void workload_compare_versions(RuleContext *context, RegressionWriter *writer,
                               Suppressor suppressor, const PoolVersion *before,
                               const PoolVersion *after, const Node *change_node);

#endif
