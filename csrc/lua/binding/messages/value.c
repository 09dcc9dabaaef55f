#include "lua/binding/messages/value.h"

#include "base/number.h"
#include "base/strings.h"

/* Every message's userdata starts with a MessageHandle. A view of a nested message contains only
 * that, and its user value is the owner. An owner's user value is its store once the strings exceed
 * `inline_buffer`. Lua allocates all of it, so it counts toward a definition's memory limit and
 * needs no finalizer. */
typedef struct OwnedMessage OwnedMessage;

typedef struct {
  const MessageType *type;
  OwnedMessage *owner;
} MessageHandle;

struct OwnedMessage {
  MessageHandle handle;
  StoredMessage stored;
  char inline_buffer[];
};

/* Returns the handle at `index`, or nullptr if the value is not a message. Tests the metatable's
 * first item, which is faster than a registry lookup. */
static MessageHandle *get_message_handle(lua_State *L, int index) {
  MessageHandle *handle = lua_touserdata(L, index);
  if (!handle || !lua_getmetatable(L, index)) return nullptr;
  lua_rawgeti(L, -1, 1);
  bool is_message = lua_touserdata(L, -1) == MESSAGE_METATABLE_KEY;
  lua_pop(L, 2);
  return is_message ? handle : nullptr;
}

static MessageHandle *check_handle(lua_State *L, int index) {
  MessageHandle *handle = get_message_handle(L, index);
  if (!handle)
    binding_raise_error(L, &rule_wrong_type, "call it with a colon, as in message:clone()",
                        "a message's method was called without a receiver");
  return handle;
}

static MessageHandle *push_handle(lua_State *L, size_t size, const MessageType *type) {
  MessageHandle *handle = lua_newuserdatauv(L, size, 1);
  handle->type = type;
  lua_rawgetp(L, LUA_REGISTRYINDEX, MESSAGE_METATABLE_KEY);
  lua_setmetatable(L, -2);
  return handle;
}

static bool is_nested_message_view(const MessageHandle *handle) {
  return handle != &handle->owner->handle;
}

static void push_owner(lua_State *L, int index, const MessageHandle *handle) {
  if (is_nested_message_view(handle))
    lua_getiuservalue(L, index, 1);
  else
    lua_pushvalue(L, index);
}

bool message_value_is_message(lua_State *L, int index) { return get_message_handle(L, index); }

accel_message message_value_get_draft(lua_State *L, int index) {
  const MessageHandle *handle = check_handle(L, index);
  accel_message draft = handle->owner->stored.message;
  draft.type = handle->type;
  return draft;
}

void message_value_commit_draft(lua_State *L, int index, accel_message *draft) {
  const MessageHandle *handle = check_handle(L, index);
  OwnedMessage *owner = handle->owner;
  if (owner->stored.is_read_only)
    binding_raise_error(L, &rule_bad_value, "modify a copy created with :clone()",
                        "a built message is read-only");
  const size_t block_size = draft_try_commit(&owner->stored, draft);
  if (!block_size) return;
  push_owner(L, index, handle);
  draft_commit_to_block(&owner->stored, draft, lua_newuserdatauv(L, block_size, 0), block_size);
  lua_setiuservalue(L, -2, 1);
  lua_pop(L, 1);
}

accel_message message_value_copy(lua_State *L, int index) {
  accel_message message = message_value_get_draft(L, index);
  return message_get_submessage(&message, message.type);
}

/* Sizes the userdata to its strings, since the garbage collector's work is proportional to the
 * bytes allocated. */
void message_value_push_new(lua_State *L, accel_message *draft, bool is_read_only) {
  size_t store_size = message_get_borrowed_size(draft);
  OwnedMessage *owner = (OwnedMessage *)push_handle(
      L, offsetof(OwnedMessage, inline_buffer) + store_size, draft->type);
  owner->handle.owner = owner;
  owner->stored.is_read_only = is_read_only;
  draft_commit_to_block(&owner->stored, draft, owner->inline_buffer, store_size);
}

static void push_scalar(lua_State *L, const accel_message *message, const accel_descriptor *field) {
  MessageSlot value = message_get_string(message, field);
  if (value.text)
    lua_pushlstring(L, value.text, value.length);
  else if (field->kind == ACCEL_KIND_STRING)
    lua_pushnil(L);
  else
    lua_pushinteger(L, message->slots[field->field].integer);
}

void message_value_push_field(lua_State *L, int index, int name_index) {
  const MessageHandle *handle = check_handle(L, index);
  const accel_descriptor *field = message_value_check_field(L, name_index, handle->type);
  if (field->kind != ACCEL_KIND_MESSAGE) {
    push_scalar(L, &handle->owner->stored.message, field);
    return;
  }
  push_handle(L, sizeof(MessageHandle), message_get_nested_type(field))->owner = handle->owner;
  push_owner(L, index, handle);
  lua_setiuservalue(L, -2, 1);
}

void message_value_push_table(lua_State *L, const accel_message *message, const MessageType *type,
                              bool uses_json_mapping) {
  lua_createtable(L, 0, __builtin_popcount(type->direct_field_slots & message->present_slots));
  MESSAGE_FIELD_FOREACH (field, type) {
    if (!message_has_field(message, field->field)) continue;
    if (field->kind == ACCEL_KIND_MESSAGE)
      message_value_push_table(L, message, message_get_nested_type(field), uses_json_mapping);
    else if (field->kind == ACCEL_KIND_INT64 && uses_json_mapping)
      lua_pushfstring(L, "%I", (lua_Integer)message->slots[field->field].integer);
    else
      push_scalar(L, message, field);
    lua_setfield(L, -2, uses_json_mapping ? field->json_name : field->name);
  }
  if (!uses_json_mapping || type->direct_field_slots & message->present_slots) return;
  lua_createtable(L, 0, 1); /* dkjson would otherwise encode the empty table as a list. */
  lua_pushliteral(L, "object");
  lua_setfield(L, -2, "__jsontype");
  lua_setmetatable(L, -2);
}

Node *message_value_to_node(lua_State *L, int index, Arena *arena) {
  if (!message_value_is_message(L, index)) return nullptr;
  accel_message message = message_value_get_draft(L, index);
  return message_to_document(arena, &message);
}

bool message_value_replace_with_table(lua_State *L, int index) {
  if (!message_value_is_message(L, index)) return false;
  accel_message message = message_value_get_draft(L, index);
  message_value_push_table(L, &message, message.type, false);
  lua_replace(L, index);
  return true;
}

static const char *describe_value(lua_State *L, int index, Arena *arena) {
  const MessageHandle *handle = get_message_handle(L, index);
  if (handle) return string_format(arena, "a %s", handle->type->lua_name);
  size_t length;
  switch (lua_type(L, index)) {
  case LUA_TNIL: return "nil";
  case LUA_TSTRING: {
    const char *string = lua_tolstring(L, index, &length);
    return message_describe_string(arena, string, length);
  }
  case LUA_TNUMBER:
    return string_format(arena, "the number %s",
                         lua_isinteger(L, index) ? integer_format(arena, lua_tointeger(L, index))
                                                 : float_format(arena, lua_tonumber(L, index)));
  default: return string_format(arena, "a %s", luaL_typename(L, index));
  }
}

void message_value_raise_type_error(lua_State *L, int index, const char *function_name,
                                    const char *expected) {
  if (lua_isnone(L, index)) lua_settop(L, index);
  binding_raise_error(L, &rule_wrong_type, nullptr, "%s: expected %s, got %s", function_name,
                      expected, describe_value(L, index, binding_push_scratch_arena(L)));
}

[[noreturn]] static void raise_unknown_field(lua_State *L, const MessageType *type,
                                             const char *name) {
  Arena *arena = binding_push_scratch_arena(L);
  binding_raise_error(L, &rule_unknown_key, message_format_field_hint(arena, type, name), "%s",
                      message_format_unknown_field(arena, type, name));
}

const accel_descriptor *message_value_to_descriptor(lua_State *L, int index) {
  if (!lua_istable(L, index)) return nullptr;
  lua_rawgetp(L, LUA_REGISTRYINDEX, FIELD_DESCRIPTORS_KEY);
  lua_pushvalue(L, index);
  lua_rawget(L, -2);
  const accel_descriptor *field = lua_touserdata(L, -1);
  lua_pop(L, 2);
  return field;
}

static const accel_descriptor *check_descriptor(lua_State *L, int index, const MessageType *type) {
  const accel_descriptor *field = message_value_to_descriptor(L, index);
  if (!field)
    message_value_raise_type_error(L, index, type->lua_name, "a field's name or descriptor");
  MESSAGE_FIELD_FOREACH (direct_field, type)
    if (direct_field == field) return field;
  binding_raise_error(L, &rule_unknown_key, "take it from this message's get_descriptor()",
                      "the descriptor of %s belongs to another type than %s", field->name,
                      type->lua_name);
}

const accel_descriptor *message_value_check_field(lua_State *L, int index,
                                                  const MessageType *type) {
  if (lua_type(L, index) != LUA_TSTRING) return check_descriptor(L, index, type);
  size_t length;
  const char *name = lua_tolstring(L, index, &length), *name_end = name + length;
  const accel_descriptor *direct_field = message_find_field(type, name, length);
  if (direct_field) return direct_field;
  for (;;) {
    const char *dot = memchr(name, '.', (size_t)(name_end - name));
    const accel_descriptor *field =
        message_find_field(type, name, (size_t)((dot ? dot : name_end) - name));
    if (!field || (dot && field->kind != ACCEL_KIND_MESSAGE)) raise_unknown_field(L, type, name);
    if (!dot) return field;
    type = message_get_nested_type(field);
    name = dot + 1;
  }
}

static bool try_assign_members(lua_State *L, accel_message *draft, const MessageType *type,
                               int table_index);

static inline bool try_assign_number(lua_State *L, accel_message *draft,
                                     const accel_descriptor *field, int index) {
  int is_integral;
  int64_t integer = lua_tointegerx(L, index, &is_integral);
  bool is_exact = is_integral && (integer == (int32_t)integer || lua_isinteger(L, index) ||
                                  float_to_integer(lua_tonumber(L, index), &integer));
  return is_exact && message_set_integer(draft, field, integer);
}

static bool try_assign_message(lua_State *L, accel_message *draft, const accel_descriptor *field,
                               int index) {
  if (!message_value_is_message(L, index)) return false;
  accel_message value = message_value_get_draft(L, index);
  return message_set_message(draft, field, &value);
}

/* Sets `field` to the value at `index`, and never raises. If it returns false, the stack may have
 * grown. */
static inline bool try_assign_field(lua_State *L, accel_message *draft,
                                    const accel_descriptor *field, int index) {
  switch (lua_type(L, index)) {
  case LUA_TNIL: message_clear_field(draft, field); return true;
  case LUA_TNUMBER: return try_assign_number(L, draft, field, index);
  case LUA_TSTRING: {
    size_t length;
    const char *string = lua_tolstring(L, index, &length);
    return message_set_string(draft, field, string, length);
  }
  case LUA_TTABLE:
    if (field->kind != ACCEL_KIND_MESSAGE) return false;
    if (message_has_field(draft, field->field)) message_clear_field(draft, field);
    message_set_field_unchecked(draft, field, (MessageSlot){});
    return try_assign_members(L, draft, message_get_nested_type(field),
                              index < 0 ? index - 1 : index);
  default: return try_assign_message(L, draft, field, index);
  }
}

/* `table_index` is the table's index after a key is pushed. */
static bool try_assign_members(lua_State *L, accel_message *draft, const MessageType *type,
                               int table_index) {
  for (lua_pushnil(L); lua_next(L, table_index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING) return false;
    size_t length;
    const char *name = lua_tolstring(L, -2, &length);
    const accel_descriptor *field = message_find_field(type, name, length);
    if (!field || !try_assign_field(L, draft, field, -1)) return false;
  }
  return true;
}

void message_value_assign_field(lua_State *L, accel_message *draft, const accel_descriptor *field,
                                int index) {
  if (try_assign_field(L, draft, field, index)) return;
  if (field->kind == ACCEL_KIND_MESSAGE && lua_istable(L, index))
    message_value_assign_fields(L, draft, message_get_nested_type(field), index);
  Arena *arena = binding_push_scratch_arena(L);
  binding_raise_error(L, &rule_wrong_type, nullptr, "%s",
                      message_format_type_mismatch(arena, field, describe_value(L, index, arena)));
}

/* Reports the invalid key that sorts first, since Lua's iteration order differs between runs. */
[[noreturn]] static void raise_invalid_keys(lua_State *L, const MessageType *type,
                                            int table_index) {
  const char *first_unknown_key = nullptr;
  for (lua_pushnil(L); lua_next(L, table_index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING)
      binding_raise_error(L, &rule_wrong_type, "write each as name = value",
                          "%s takes its fields by name", type->lua_name);
    size_t length;
    const char *name = lua_tolstring(L, -2, &length);
    if (!message_find_field(type, name, length) &&
        (!first_unknown_key || strcmp(name, first_unknown_key) < 0))
      first_unknown_key = name;
  }
  raise_unknown_field(L, type, first_unknown_key ? first_unknown_key : "");
}

void message_value_assign_fields(lua_State *L, accel_message *draft, const MessageType *type,
                                 int index) {
  int top = lua_gettop(L);
  if (try_assign_members(L, draft, type, index)) return;
  /* Repeats the assignments in a deterministic order to report the error. */
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  MESSAGE_FIELD_FOREACH (field, type) {
    lua_settop(L, top);
    lua_pushstring(L, field->name);
    lua_rawget(L, index);
    message_value_assign_field(L, draft, field, top + 1);
  }
  raise_invalid_keys(L, type, index);
}
