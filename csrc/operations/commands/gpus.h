/* The gpus command, for the operation table. */
#ifndef ACCEL_OPERATIONS_COMMANDS_GPUS_H
#define ACCEL_OPERATIONS_COMMANDS_GPUS_H

#include "accel.h"

/* Like accel_gpus, but the result has no "chips" unless exactly one chip matches `name`. */
accel_status gpus_find_chip(accel_result **out, accel_context *context, const char *name,
                            const accel_options *options, accel_error *error);

#endif
