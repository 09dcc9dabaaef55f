/* The input of a diff of one Terraform plan. */
#ifndef ACCEL_OPERATIONS_DIFF_PLAN_H
#define ACCEL_OPERATIONS_DIFF_PLAN_H

#include "loader/input.h"

/* Returns `input` as a text, which can be read once for each side even if it came from a pipe.
 * Raises ACCEL_ERROR_USAGE unless it is a plan in JSON, and ACCEL_ERROR_INVALID if the plan is
 * malformed, incomplete or of a later format. */
accel_input diff_load_plan(Arena *arena, const accel_input *input);

#endif
