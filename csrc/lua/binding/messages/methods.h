/* The methods and metamethods of messages. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_METHODS_H
#define ACCEL_LUA_BINDING_MESSAGES_METHODS_H

#include <lua.h>

/* Creates the metatable once per state, so that messages remain valid after a second `require`. */
void message_methods_register(lua_State *L);

#endif
