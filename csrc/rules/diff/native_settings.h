/* Compares the settings that no field represents. */
#ifndef ACCEL_RULES_DIFF_NATIVE_SETTINGS_H
#define ACCEL_RULES_DIFF_NATIVE_SETTINGS_H

#include "rules/diff/change.h"

/* Adds a FIELD_CHANGE_NATIVE for each that differs. Sets the `native_settings` of a Lua version to
 * its `extra` for the other version's dialect. */
void diff_compare_native_settings(Arena *arena, PoolChange *change);

#endif
