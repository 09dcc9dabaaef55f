/* The variables that the user supplies to an evaluator. */
#ifndef ACCEL_EVAL_VARIABLES_H
#define ACCEL_EVAL_VARIABLES_H

#include "base/caller.h"
#include "base/strings.h"
#include "document/source_builder.h"

/* Returns an empty map with an index. Below, `variables` is such a map, an empty one or nullptr. */
Node *variables_new_map(Arena *arena);
/* Adds `value`, or replaces the member `name`. `name` is borrowed. */
void variables_set(Arena *arena, Node *variables, const char *name, Node *value);
/* Like node_get, in constant time. */
const Node *variables_find(const Node *variables, const char *name);

/* Records that an input uses `variable`, a member of the map of supplied variables. */
static inline void variable_mark_used(const Node *variable) {
  ((Node *)variable)->is_used_variable = true;
}

/* Returns the member `name` of `variables` and marks it as used, or returns nullptr. */
static inline const Node *variables_use(const Node *variables, const char *name) {
  const Node *variable = variables_find(variables, name);
  if (variable) variable_mark_used(variable);
  return variable;
}

/* Returns the hint for a variable that has no value: "pass --var NAME=VALUE". */
static inline const char *format_unset_variable_hint(Arena *arena, const char *name) {
  return string_format(arena, "pass %s",
                       caller_format_variable(arena, string_format(arena, "%.80s", name)));
}

/* Appends an unknown value that is described by `noun` and `name`: "the variable GPU". */
void variables_append_unknown(SourceBuilder *builder, const char *noun, const char *name,
                              SourceLocation origin);
/* Appends the value of `name` in the map `variables` or, if it has none, an unknown value. */
void variables_append_supplied_value(SourceBuilder *builder, const Node *variables,
                                     const char *noun, const char *name, SourceLocation origin);

#endif
