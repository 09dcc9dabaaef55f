/* A message as a Lua value, and Lua values as its fields. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_VALUE_H
#define ACCEL_LUA_BINDING_MESSAGES_VALUE_H

#include "lua/binding/binding.h"
#include "model/messages/draft.h"

/* The registry's key for the metatable that all messages share, and that table's first item. */
#define MESSAGE_METATABLE_KEY ((const void *)message_types)

/* The functions that take a message's index raise if the value there is not a message. */

bool message_value_is_message(lua_State *L, int index);
/* Returns a draft: a copy to read or modify. It borrows from the message, which must stay on the
 * stack. */
accel_message message_value_get_draft(lua_State *L, int index);
/* Replaces the message's contents with `draft`. Raises if the message is read-only. */
void message_value_commit_draft(lua_State *L, int index, accel_message *draft);
void message_value_push_new(lua_State *L, accel_message *draft, bool is_read_only);
/* Pushes the field whose name or descriptor is at `name_index`. A nested message is a view, which
 * can modify its parent. */
void message_value_push_field(lua_State *L, int index, int name_index);
/* Returns a draft that shares no storage with the message, for message_value_push_new. */
accel_message message_value_copy(lua_State *L, int index);
/* Pushes the fields that are set, as a plain table. With `uses_json_mapping`, it has the keys and
 * values of the canonical JSON. */
void message_value_push_table(lua_State *L, const accel_message *message, const MessageType *type,
                              bool uses_json_mapping);
/* Replaces the message at the absolute `index` with a table of its fields. Returns false, with the
 * stack unchanged, for any other value. */
bool message_value_replace_with_table(lua_State *L, int index);
/* Returns message_to_document of the message at `index`, or nullptr for any other value. Raises no
 * Lua error, and needs two free stack slots. */
Node *message_value_to_node(lua_State *L, int index, Arena *arena);

/* The registry's key for the table that maps each field descriptor table to its accel_descriptor.
 */
#define FIELD_DESCRIPTORS_KEY ((const void *)&message_types[1])
/* Returns the field that the table at `index` describes, or nullptr for any other value. */
const accel_descriptor *message_value_to_descriptor(lua_State *L, int index);

/* Returns the field whose name or descriptor is at `index`. A dot in a name selects a field of a
 * nested message. */
const accel_descriptor *message_value_check_field(lua_State *L, int index, const MessageType *type);
/* Sets a field to the value at `index`, which the draft borrows from. Nil clears it. */
void message_value_assign_field(lua_State *L, accel_message *draft, const accel_descriptor *field,
                                int index);
/* Assigns each member of the table at `index`. */
void message_value_assign_fields(lua_State *L, accel_message *draft, const MessageType *type,
                                 int index);

/* Raises an error stating that `function_name` takes `expected`, not the value at `index`. */
[[noreturn]] void message_value_raise_type_error(lua_State *L, int index, const char *function_name,
                                                 const char *expected);

#endif
