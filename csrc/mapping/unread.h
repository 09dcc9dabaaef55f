/* The native settings of a pool that its reader did not consume. */
#ifndef ACCEL_MAPPING_UNREAD_H
#define ACCEL_MAPPING_UNREAD_H

#include "mapping/dialect.h"

/* Sorts `pool->consumed_nodes`. Call it once the pool is read. */
void unread_sort_consumed_nodes(Pool *pool);

/* Returns the unconsumed part of the pool's body and outer_settings, in the body's structure, or
 * nullptr. Excludes nulls, empty lists and output-only fields. Unless `paths` is nullptr, appends
 * each value's path to it, prefixed with `prefix`. */
Node *unread_collect(Arena *arena, const Pool *pool, StringList *paths, const char *prefix);

#endif
