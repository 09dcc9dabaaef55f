/* Values computed by an expression at deployment: an accel.ref in a definition, or a native
 * expression in a source. */
#ifndef ACCEL_MAPPING_EXPRESSION_H
#define ACCEL_MAPPING_EXPRESSION_H

#include "mapping/writer.h"

/* The accel.ref key that holds the expected value of its expression. */
#define REFERENCE_VALUE_KEY "value"

/* In a YAML dialect, `{ unquoted = "${COUNT}" }` in a form is written as a plain scalar. */
#define EXPRESSION_UNQUOTED_KEY "unquoted"
/* Replaces each `{ unquoted = ... }` map in `node` with a string that yaml_write does not quote. */
void expression_unquote_scalars(Node *node, bool is_in_expression);

/* Returns `table`, or a copy in which each accel.ref that has a value is replaced by that value,
 * with its `source_expression_ref` set, and each `{ accel.none }` under `extra` by an empty list.
 */
const Node *expression_unwrap_ref_values(Arena *arena, const Node *table);
/* Reverses expression_unwrap_ref_values in place, for accel.refs only. */
void expression_wrap_ref_values(Arena *arena, Node *table);

/* Returns the expression of `value` in the output dialect, or nullptr if it has none. In Lua it is
 * an accel.ref. In other dialects it has TAG_EXPRESSION, and that accel.ref as its
 * `source_expression_ref`. */
Node *expression_resolve_for_output(PoolWriter *writer, const Node *value);
/* Reports that `value` has no expression in the output dialect. */
void expression_report_unwritable(PoolWriter *writer, const Node *value);
/* Returns a copy of `data` with each expression resolved or reported. */
Node *expression_resolve_all_for_output(PoolWriter *writer, const Node *data);

#endif
