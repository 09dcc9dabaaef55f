/* `check --fix`: applies the fixes of a check's findings, until no further one can be applied. */
#ifndef ACCEL_OPERATIONS_FIX_FIX_H
#define ACCEL_OPERATIONS_FIX_FIX_H

#include "operations/fix/checker.h"

/* Returns whether `options`, which may be nullptr, sets any of the options for fixes. */
bool fix_is_requested(const accel_options *options);

/* Like accel_check. The result is that of `check` on the edited files, with "fixes" added. */
accel_status fix_run(accel_result **out, accel_context *context, InputList inputs,
                     const accel_options *options, CheckFunction check, accel_error *error);

#endif
