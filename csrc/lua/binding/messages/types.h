/* The tables that represent message types, in the module and in the sandbox. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_TYPES_H
#define ACCEL_LUA_BINDING_MESSAGES_TYPES_H

#include <lua.h>

/* Adds the message types to the providers' tables in the table on top of the stack. */
void message_register_types(lua_State *L);

#endif
