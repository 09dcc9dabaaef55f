/* Derives the members of a PoolVersion from its pool. */
#ifndef ACCEL_RULES_DIFF_VERSION_H
#define ACCEL_RULES_DIFF_VERSION_H

#include "rules/diff/change.h"

/* Sets the capacity and the effective pool of `version`, which has its other members. */
void pool_version_resolve(Arena *arena, PoolVersion *version);

/* Gives the old version the defaults of the new date, so that a default that the provider changed
 * is not taken for an edit. */
void pool_change_align_defaults(Arena *arena, PoolChange *change);

/* Gives the new version the old value of each retained field. Returns false if there is none. */
bool pool_change_restore_retained_fields(Arena *arena, PoolChange *change);

#endif
