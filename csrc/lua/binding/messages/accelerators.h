/* The method pool:get_accelerators(). */
#ifndef ACCEL_LUA_BINDING_MESSAGES_ACCELERATORS_H
#define ACCEL_LUA_BINDING_MESSAGES_ACCELERATORS_H

#include <lua.h>

/* Adds the method to all pools. The table on top of the stack has the operations. */
void accelerators_register_method(lua_State *L);

#endif
