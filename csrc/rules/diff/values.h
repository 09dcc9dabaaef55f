/* Compares two values, either of which may be absent or unknown. */
#ifndef ACCEL_RULES_DIFF_VALUES_H
#define ACCEL_RULES_DIFF_VALUES_H

#include "model/pool.h"

typedef enum {
  VALUES_EQUAL,
  VALUES_ASSUMED_EQUAL, /* Their unknown parts have the same expressions. */
  VALUES_UNCERTAIN,     /* Only their unknown parts differ. */
  VALUES_DIFFERENT,
} ValueComparison;

/* Returns a NODE_UNKNOWN for the unknown `value`, whose `hint` identifies its expression. */
Node diff_make_comparable_unknown(Arena *arena, const Node *value);

typedef enum {
  COMPARE_LIST_ORDER = 1 << 0,
  /* The expressions of two dialects cannot be compared, so without it they are assumed equal. */
  COMPARE_EXPRESSIONS = 1 << 1,
} ComparisonFlag;

/* Disregards the order of map members, the type of scalars, and the difference between nullptr,
 * null and an empty collection. Unknown values must come from diff_make_comparable_unknown. `flags`
 * has ComparisonFlag bits. */
ValueComparison diff_compare_values(Arena *arena, const Node *before, const Node *after,
                                    unsigned flags);

/* Returns the value of the set `field` as a node without a location, which borrows from it. */
Node *diff_make_field_node(Arena *arena, FieldType type, const Field *field);

/* The check pipeline redacts a sensitive name in the field, but not in its origin. */
static inline const char *field_get_unredacted_string(const Field *field) {
  const Node *origin = field->origin;
  return node_as_string(origin) && origin->location.is_sensitive ? origin->text : field->string;
}

#endif
