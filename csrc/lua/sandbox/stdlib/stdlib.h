/* The standard library, without the functions that access the host, run unbounded or are
 * nondeterministic. */
#ifndef ACCEL_LUA_SANDBOX_STDLIB_STDLIB_H
#define ACCEL_LUA_SANDBOX_STDLIB_STDLIB_H

#include "lua/binding/binding.h"

/* Replaces the globals. Pops the `require` function to install. */
void stdlib_open(lua_State *L);
/* Returns a hint if `message` is Lua's error for a call to a function that the sandbox omits,
 * otherwise nullptr. */
const char *stdlib_get_omitted_function_hint(Arena *arena, const char *message);

#endif
