/* The difference between two bodies of one dialect, in the form of `extra`. In both bodies and in
 * the patch, each accel.ref is already resolved to an expression. */
#ifndef ACCEL_MAPPING_PATCH_H
#define ACCEL_MAPPING_PATCH_H

#include "mapping/dialect.h"

/* Returns the patch that makes `rendered` equivalent to `source`, or nullptr if it already is. */
Node *patch_compute(Arena *arena, const Dialect *dialect, const Node *source, const Node *rendered);

/* Merges maps by key and accelerators by index; any other value replaces the one in `body`. Takes
 * ownership of the nodes of `patch`. */
void patch_apply(Arena *arena, const Dialect *dialect, Node *body, Node *patch);

/* Returns whether `value` is a `false` that omits the key of a non-boolean `mapping`. */
bool patch_is_omission(const Dialect *dialect, const FieldMapping *mapping, const Node *value);

/* Like node_equal, but scalars are compared by their text, and a null member equals an absent one.
 */
bool patch_values_equal(Arena *arena, const Node *a, const Node *b);

#endif
