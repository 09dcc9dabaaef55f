/* Applies the policies of accel_options to the pools of all inputs. */
#ifndef ACCEL_OPERATIONS_HOST_POLICIES_H
#define ACCEL_OPERATIONS_HOST_POLICIES_H

#include "operations/operation.h"

/* Returns `pool` with the fields that its `extra` supplies in any dialect. */
const Pool *host_policies_merge_variants(Arena *arena, const Pool *pool);
/* Adds `pool`, which must stay allocated, to `targets`. Call it before a visitor modifies the pool.
 */
void host_policies_add_target(Operation *operation, PolicyTargets *targets, const Pool *pool);
/* Runs each policy file on `targets`, and flushes the findings. */
void host_policies_apply(Operation *operation, ReadContext *context, PolicyTargets *targets);

#endif
