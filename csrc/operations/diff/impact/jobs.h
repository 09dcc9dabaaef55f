/* Compares each job's verdict before and after the changes. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_JOBS_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_JOBS_H

#include "operations/diff/impact/regression.h"
#include "operations/diff/impact/sides.h"

/* Adds its findings to the pending ones of `operation`. */
void jobs_compare_sides(Operation *operation, RegressionWriter *writer, JobSides *sides);

#endif
