/* string.find, match, gmatch and gsub, implemented with the interruptible matcher. */
#ifndef ACCEL_LUA_SANDBOX_STDLIB_STRINGS_H
#define ACCEL_LUA_SANDBOX_STDLIB_STRINGS_H

#include <lua.h>

int call_safe_find(lua_State *L);
int call_safe_match(lua_State *L);
int call_safe_gmatch(lua_State *L);
int call_safe_gsub(lua_State *L);

#endif
