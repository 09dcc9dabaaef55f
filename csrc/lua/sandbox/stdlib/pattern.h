/* An interruptible matcher for Lua patterns. Lua's own can run for an unbounded time within one
 * call. */
#ifndef ACCEL_LUA_SANDBOX_STDLIB_PATTERN_H
#define ACCEL_LUA_SANDBOX_STDLIB_PATTERN_H

#include <lua.h>

#include "base/arena.h"

enum { MAX_PATTERN_CAPTURES = 32 };

typedef struct {
  const char *start;
  const char *end; /* nullptr for a position capture. */
} Slice;

typedef struct PatternItem PatternItem;

typedef struct {
  lua_State *L;
  Slice subject;
  ARRAY(PatternItem) items;
  bool is_anchored;
  int capture_count;
  size_t steps_since_timeout_check;
  Slice match;
  Slice captures[MAX_PATTERN_CAPTURES];
} PatternMatcher;

/* Initializes `matcher`. Raises if `pattern` is malformed. Unless `allows_anchor`, a leading '^' is
 * a literal. */
void pattern_compile(PatternMatcher *matcher, lua_State *L, Arena *arena, Slice subject,
                     Slice pattern, bool allows_anchor);

/* Finds the first match that begins at `start` or later, and does not end at `previous_match_end`.
 */
bool pattern_search(PatternMatcher *matcher, const char *start, const char *previous_match_end);

/* Counts `step_count` steps toward the next timeout check. */
void pattern_count_steps(PatternMatcher *matcher, size_t step_count);

#endif
