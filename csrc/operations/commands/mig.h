/* The mig command, for the operation table. */
#ifndef ACCEL_OPERATIONS_COMMANDS_MIG_H
#define ACCEL_OPERATIONS_COMMANDS_MIG_H

#include "accel.h"

/* accel_mig with `options`, which may be nullptr. */
accel_status mig_run_with_options(accel_result **out, accel_context *context, const char *chip,
                                  const char *const *profiles, size_t profile_count,
                                  const accel_options *options, accel_error *error);

#endif
