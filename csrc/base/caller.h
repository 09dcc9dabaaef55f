/* Formats options and operations for messages, in the syntax of the interface that the user called
 * (`arena->handler->caller`). The examples are for the command, Lua and C, in that order. */
#ifndef ACCEL_BASE_CALLER_H
#define ACCEL_BASE_CALLER_H

#include "base/arena.h"
#include "base/option.h"

/* Returns false if a message must not recommend the option: the workload of a definition or of a
 * pool has no `binary`, and does not inherit one. */
bool caller_can_set_option(const Arena *arena, OptionId id);

/* Returns `--pool`, `options.pool` or `accel_options.pool`. A switch is shown enabled: `--strict`,
 * `strict = true` or `accel_options.strict`. */
const char *caller_format_option(Arena *arena, OptionId id);

/* Returns `--cuda 12.8`, `cuda = "12.8"` or `accel_workload.cuda = "12.8"`. */
const char *caller_format_option_value(Arena *arena, OptionId id, const char *value);

/* Returns `--var NAME=VALUE`, `vars = { NAME = VALUE }` or `NAME in accel_options.variables`. */
const char *caller_format_variable(Arena *arena, const char *name);

/* Returns `accel explain syntax`, `accel.explain("syntax")` or `accel_explain() with "syntax"`.
 * `operand` may be nullptr. */
const char *caller_format_call(Arena *arena, const char *operation, const char *operand);

/* Returns `accel find --count 2`, `accel.find{ count = 2 }` or `accel_find() with
 * accel_workload.count = 2`. `id` must be a workload option. */
const char *caller_format_workload_call(Arena *arena, const char *operation, OptionId id,
                                        const char *value);

#endif
