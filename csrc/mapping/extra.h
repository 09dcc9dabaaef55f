/* A definition's `extra`: native fields that are merged into the rendered body. */
#ifndef ACCEL_MAPPING_EXTRA_H
#define ACCEL_MAPPING_EXTRA_H

#include "mapping/reader.h"

/* Returns the pool's `extra` for `dialect`, in the form of a body, or nullptr. */
const Node *extra_get(Arena *arena, const Dialect *dialect, const Pool *pool);

/* Returns the part of extra_get that no field represents. The rest is as in unread_collect. */
Node *extra_collect_unread(Arena *arena, const Dialect *dialect, const Pool *pool,
                           StringList *paths, const char *prefix);

/* Reads the modeled fields in the pool's `extra` for `dialect`. Reports each that conflicts with
 * the pool, and adds a pool variant with the fields that it supplies. */
void extra_check_overrides(ReadContext *context, const Dialect *dialect, Pool *pool);

/* Returns the fields that the pool's `extra` for `dialect` supplies, as determined by
 * extra_check_overrides.
 */
FieldSet extra_get_supplied_fields(const Dialect *dialect, const Pool *pool);

#endif
