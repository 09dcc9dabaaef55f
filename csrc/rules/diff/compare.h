/* Compares the fields of two versions of a pool. */
#ifndef ACCEL_RULES_DIFF_COMPARE_H
#define ACCEL_RULES_DIFF_COMPARE_H

#include "rules/diff/change.h"

/* Appends to `change->fields` each field and native setting that differs, and to
 * `change->assumed_field_names` those that are unknown. Both versions must exist. */
void diff_compare_fields(Arena *arena, PoolChange *change);

#endif
