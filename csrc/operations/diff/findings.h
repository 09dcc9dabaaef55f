/* Attributes the findings of a change to its pool. */
#ifndef ACCEL_OPERATIONS_DIFF_FINDINGS_H
#define ACCEL_OPERATIONS_DIFF_FINDINGS_H

#include "operations/diff/diff.h"

/* Assigns the pending findings from `first_index` on to the pool of `change`, drops the ignored
 * ones, and redacts those that quote a sensitive value of either version. */
void diff_assign_findings(Diff *diff, const PoolChange *change, size_t first_index);

#endif
