/* pairs, next and table.sort, with a deterministic order. */
#ifndef ACCEL_LUA_SANDBOX_STDLIB_ORDER_H
#define ACCEL_LUA_SANDBOX_STDLIB_ORDER_H

#include <lua.h>

int call_safe_pairs(lua_State *L);
int call_safe_next(lua_State *L);
int call_safe_sort(lua_State *L);

#endif
