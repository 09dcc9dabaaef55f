/* Pool keys that take a shorthand, such as `vcpus = 16` for `vcpus = { min = 16 }`. */
#ifndef ACCEL_LUA_BINDING_SHORTHAND_H
#define ACCEL_LUA_BINDING_SHORTHAND_H

#include "lua/binding/binding.h"

typedef enum {
  MERGE_REPLACE, /* The change replaces the old value. */
  MERGE_KEEP_OLD_VALUE,
  MERGE_BY_KEY,    /* The change's keys are merged into the old value, which is a table. */
  MERGE_EACH_ITEM, /* The change applies to each item of the old value, which is a list. */
} MergeAction;

/* Absolute stack indices of a key, its old value, and the table of named keys to apply to it. */
typedef struct {
  int key;
  int old_value;
  int change;
} KeyChangeIndices;

/*
 * Decides how the change applies to an old value that is not a table of named keys, in a table
 * tagged `tag`. For MERGE_BY_KEY it replaces the old value on the stack with its long form. Raises
 * if the change can neither be merged nor replace the old value without loss.
 */
MergeAction shorthand_expand(lua_State *L, Arena *arena, const char *tag, KeyChangeIndices indices);

#endif
