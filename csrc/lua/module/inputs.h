/* Inputs in memory: accel.from_text and accel.from_table. */
#ifndef ACCEL_LUA_MODULE_INPUTS_H
#define ACCEL_LUA_MODULE_INPUTS_H

#include <lua.h>

/* Adds both functions to the table on top of the stack. */
void inputs_register_constructors(lua_State *L);

#endif
