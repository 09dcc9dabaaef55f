/* A definition's return values. */
#ifndef ACCEL_LUA_SANDBOX_RESULT_H
#define ACCEL_LUA_SANDBOX_RESULT_H

#include <lua.h>

#include "document/source.h"

/* Returns the location of the last top-level `return`. Lua does not record where a chunk returned,
 * but it is nearly always there. */
SourceLocation result_find_return_location(const Source *source);

/* Treats all the values on the stack as the result, runs the policies, and passes the settings and
 * the pools to the sink. */
void result_emit_records(lua_State *L);

#endif
