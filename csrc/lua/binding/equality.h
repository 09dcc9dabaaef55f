/* Comparison by value of pools, workloads, references and configs. */
#ifndef ACCEL_LUA_BINDING_EQUALITY_H
#define ACCEL_LUA_BINDING_EQUALITY_H

#include <lua.h>

/* Implements __eq, in near-linear time even if tables are shared or cyclic. */
int equality_call_eq(lua_State *L);

#endif
