/* The part of `show` that accel.total uses. */
#ifndef ACCEL_OPERATIONS_COMMANDS_SHOW_H
#define ACCEL_OPERATIONS_COMMANDS_SHOW_H

#include "accel.h"

/* Like accel_show, but a pool's entry has only its identity, chips and maximum GPU count. */
accel_status show_gpu_counts(accel_result **out, accel_context *context, const accel_input *inputs,
                             size_t input_count, const accel_options *options, accel_error *error);

#endif
