/* The printed form of pools, workloads, references and configs. */
#ifndef ACCEL_LUA_BINDING_FORMAT_H
#define ACCEL_LUA_BINDING_FORMAT_H

#include <lua.h>

/* Implements __tostring: returns its argument as a one-line constructor. The text is deterministic,
 * has no address or sensitive value, and has a bounded length for any content. */
int format_call_tostring(lua_State *L);

#endif
