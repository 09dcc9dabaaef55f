/* Locates the findings on values that a Lua pool inherited through `with`. */
#ifndef ACCEL_OPERATIONS_CONFLICTS_H
#define ACCEL_OPERATIONS_CONFLICTS_H

#include "operations/operation.h"

/* Moves each pending finding of `pool` that is located at an inherited value, but also depends on a
 * later call, to the last call on which it depends: that one introduced the conflict. */
void conflicts_relocate_findings(Operation *operation, const Pool *pool);

#endif
