/* The descriptors of message types, and the unknown fields of messages, as Lua tables. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_REFLECTION_H
#define ACCEL_LUA_BINDING_MESSAGES_REFLECTION_H

#include "lua/binding/messages/value.h"

/* Pushes the same table on every call with `type`. */
void reflection_push_descriptor(lua_State *L, const MessageType *type);

/* Pushes a list of `{ number =, wire_type =, value = }`. */
void reflection_push_unknown_fields(lua_State *L, Arena *arena, const accel_message *message);
/* Returns the wire format of such a list at the absolute `index`. */
Buffer reflection_encode_unknown_fields(lua_State *L, Arena *arena, int index);

#endif
