/* The consequences of a change that no field states, such as the driver branch. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_DERIVED_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_DERIVED_H

#include "rules/diff/change.h"

/* Appends them to `change`, whose action is resolved. If only the date causes them, it becomes an
 * update by the provider. */
void derived_add_changes(Arena *arena, PoolChange *change);

#endif
