/* Describes a pool of any dialect for a project's policies. */
#ifndef ACCEL_OPERATIONS_PROJECT_POOL_SUBJECT_H
#define ACCEL_OPERATIONS_PROJECT_POOL_SUBJECT_H

#include "operations/operation.h"

/* The result is allocated in the context's arena, and borrows from `pool`. */
PolicySubject pool_subject_build(RuleContext *context, const Pool *pool, const Capacity *capacity,
                                 bool is_valid);

#endif
