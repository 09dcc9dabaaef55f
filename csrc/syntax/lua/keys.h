/* Finds where a key is written in a table constructor. */
#ifndef ACCEL_SYNTAX_LUA_KEYS_H
#define ACCEL_SYNTAX_LUA_KEYS_H

#include "document/source.h"

/* One step of a path into nested tables. */
typedef struct LuaKey LuaKey;
struct LuaKey {
  const char *name;  /* nullptr for a list item. */
  size_t list_index; /* 1-based. */
  const LuaKey *next;
};

/* `call` is the line of a call that takes a table constructor. Returns the line of the last step of
 * `path` that is written in it, or `call` if there is none, or if several tables on its line have
 * the first step. `path` starts with a name. */
SourceLocation lua_locate_key(SourceLocation call, const LuaKey *path);

#endif
