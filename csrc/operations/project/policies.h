/* Applies the policies of the project files to the pools and jobs that an operation reads. */
#ifndef ACCEL_OPERATIONS_PROJECT_POLICIES_H
#define ACCEL_OPERATIONS_PROJECT_POLICIES_H

#include "operations/operation.h"

/* Adds the findings of the current project's policies on `pool`, or on `job`. */
void project_policies_check_pool(Operation *operation, const Pool *pool, const Capacity *capacity,
                                 bool is_valid);
void project_policies_check_job(Operation *operation, const Job *job);
/* Applies the policies over all pools or jobs, once for each environment, validates each project's
 * `ignore`, and flushes the findings. Call it after the inputs are read. */
void project_policies_finish(Operation *operation);

/* Returns whether a project that is loaded has a policy for jobs. */
bool project_policies_need_jobs(const Operation *operation);

#endif
