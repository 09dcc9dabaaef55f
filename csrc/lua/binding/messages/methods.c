#include "lua/binding/messages/methods.h"

#include "lua/binding/messages/call.h"
#include "lua/binding/messages/reflection.h"

/* Checks the argument count, which excludes the receiver, and returns a draft of the receiver. */
static accel_message check_receiver(lua_State *L, const char *method_name, int max_argument_count) {
  binding_check_argument_count(L, method_name, 1, max_argument_count);
  return message_value_get_draft(L, 1);
}

static int method_get(lua_State *L) {
  binding_check_argument_count(L, "get", 1, 1);
  message_value_push_field(L, 1, 2);
  return 1;
}

static int method_get_number(lua_State *L) {
  accel_message message = check_receiver(L, "number", 1);
  const accel_descriptor *field = message_value_check_field(L, 2, message.type);
  if (field->kind != ACCEL_KIND_ENUM)
    message_value_raise_type_error(L, 2, "number", "the name of an enum field");
  int64_t enum_number = message.slots[field->field].integer;
  if (enum_number == ACCEL_UNNUMBERED)
    lua_pushnil(L);
  else
    lua_pushinteger(L, enum_number);
  return 1;
}

static int method_has(lua_State *L) {
  accel_message message = check_receiver(L, "has", 1);
  lua_pushboolean(
      L, message_has_field(&message, message_value_check_field(L, 2, message.type)->field));
  return 1;
}

static int method_set(lua_State *L) {
  accel_message draft = check_receiver(L, "set", 2);
  if (lua_istable(L, 2) && lua_isnoneornil(L, 3) && !message_value_to_descriptor(L, 2)) {
    message_value_assign_fields(L, &draft, draft.type, 2);
  } else {
    lua_settop(L, 3);
    message_value_assign_field(L, &draft, message_value_check_field(L, 2, draft.type), 3);
  }
  return message_call_return_modified(L, nullptr, &draft);
}

static int method_clear(lua_State *L) {
  accel_message draft = check_receiver(L, "clear", 1);
  if (lua_isnone(L, 2))
    message_clear(&draft);
  else
    message_clear_field(&draft, message_value_check_field(L, 2, draft.type));
  return message_call_return_modified(L, nullptr, &draft);
}

static int method_merge(lua_State *L) {
  accel_message draft = check_receiver(L, "merge", 1);
  if (lua_type(L, 2) == LUA_TSTRING) {
    DraftTask task = {.callback = draft_decode};
    task.bytes = lua_tolstring(L, 2, &task.byte_count);
    return message_call_return_modified(L, &task, &draft);
  }
  accel_message other_message = message_make_empty(draft.type);
  if (lua_istable(L, 2))
    message_value_assign_fields(L, &other_message, other_message.type, 2);
  else if (message_value_is_message(L, 2))
    other_message = message_value_get_draft(L, 2);
  else
    message_value_raise_type_error(L, 2, "merge", "a message, a table of fields or encoded bytes");
  message_merge(binding_push_scratch_arena(L), &draft, &other_message);
  return message_call_return_modified(L, nullptr, &draft);
}

static int return_message_copy(lua_State *L, bool is_read_only) {
  binding_check_argument_count(L, is_read_only ? "build" : "clone", 1, 0);
  accel_message copy = message_value_copy(L, 1);
  message_value_push_new(L, &copy, is_read_only);
  return 1;
}

static int method_clone(lua_State *L) { return return_message_copy(L, false); }
static int method_build(lua_State *L) { return return_message_copy(L, true); }

static int return_converted_message(lua_State *L, bool is_target_beta) {
  binding_check_argument_count(L, is_target_beta ? "to_v1beta1" : "to_v1", 1, 0);
  accel_message draft = message_value_copy(L, 1);
  const MessageType *type = draft.type;
  if (type->v1_id == type->beta_id)
    binding_raise_error(L, &rule_wrong_type, nullptr, "%s has only one version", type->lua_name);
  const MessageType *target_type = &message_types[is_target_beta ? type->beta_id : type->v1_id];
  return message_call_return_new(L, &(DraftTask){draft_convert, .target_type = target_type},
                                 &draft);
}

static int method_to_v1(lua_State *L) { return return_converted_message(L, false); }
static int method_to_v1beta1(lua_State *L) { return return_converted_message(L, true); }

static int method_encode(lua_State *L) {
  accel_message message = check_receiver(L, "encode", 0);
  accel_error error;
  if (message_check_encodable(&message, &error)) return message_call_return_failure(L, &error);
  char stack_buffer[256], *bytes = stack_buffer;
  size_t size = message_encode(stack_buffer, sizeof stack_buffer, &message);
  if (size > sizeof stack_buffer)
    message_encode(bytes = arena_alloc(binding_push_scratch_arena(L), size), size, &message);
  lua_pushlstring(L, bytes, size);
  return 1;
}

static int method_to_json(lua_State *L) {
  static const FlagOption options[] = {{"defaults", ACCEL_JSON_DEFAULTS},
                                       {"indent", ACCEL_JSON_INDENT},
                                       {"proto_names", ACCEL_JSON_PROTO_NAMES},
                                       {}};
  accel_message message = check_receiver(L, "to_json", 1);
  unsigned flags = message_call_check_options(L, 2, "to_json", options);
  Buffer json = buffer_make(binding_push_scratch_arena(L));
  message_write_json(&json, &message, flags);
  lua_pushlstring(L, json.data, json.length);
  return 1;
}

static int method_to_table(lua_State *L) {
  static const FlagOption options[] = {{"json_names", 1}, {}};
  accel_message message = check_receiver(L, "to_table", 1);
  const bool uses_json_mapping = message_call_check_options(L, 2, "to_table", options);
  message_value_push_table(L, &message, message.type, uses_json_mapping);
  return 1;
}

static int method_get_descriptor(lua_State *L) {
  reflection_push_descriptor(L, check_receiver(L, "get_descriptor", 0).type);
  return 1;
}

static int method_get_unknown_fields(lua_State *L) {
  accel_message message = check_receiver(L, "get_unknown_fields", 0);
  reflection_push_unknown_fields(L, binding_push_scratch_arena(L), &message);
  return 1;
}

static int method_set_unknown_fields(lua_State *L) {
  accel_message draft = check_receiver(L, "set_unknown_fields", 1);
  DraftTask task = {.callback = draft_set_unknown_fields};
  if (lua_type(L, 2) == LUA_TSTRING) {
    task.bytes = lua_tolstring(L, 2, &task.byte_count);
  } else if (lua_istable(L, 2)) {
    const Buffer bytes = reflection_encode_unknown_fields(L, binding_push_scratch_arena(L), 2);
    task.bytes = bytes.data;
    task.byte_count = bytes.length;
  } else {
    message_value_raise_type_error(L, 2, "set_unknown_fields", "a list of fields or encoded bytes");
  }
  return message_call_return_modified(L, &task, &draft);
}

static int method_discard_unknown_fields(lua_State *L) {
  accel_message draft = check_receiver(L, "discard_unknown_fields", 0);
  message_discard_unknown_fields(&draft);
  return message_call_return_modified(L, nullptr, &draft);
}

static const luaL_Reg message_methods[] = {
    {"build", method_build},
    {"clear", method_clear},
    {"clone", method_clone},
    {"discard_unknown_fields", method_discard_unknown_fields},
    {"encode", method_encode},
    {"get", method_get},
    {"get_descriptor", method_get_descriptor},
    {"get_unknown_fields", method_get_unknown_fields},
    {"has", method_has},
    {"merge", method_merge},
    {"number", method_get_number},
    {"set", method_set},
    {"set_unknown_fields", method_set_unknown_fields},
    {"to_json", method_to_json},
    {"to_table", method_to_table},
    {"to_v1", method_to_v1},
    {"to_v1beta1", method_to_v1beta1},
    {nullptr, nullptr},
};

/* Metamethods. Their upvalue is the table of methods. */

static int metamethod_index(lua_State *L) {
  lua_pushvalue(L, 2);
  return lua_rawget(L, lua_upvalueindex(1)) == LUA_TNIL ? method_get(L) : 1;
}

static int metamethod_equal(lua_State *L) {
  if (!message_value_is_message(L, 1) || !message_value_is_message(L, 2)) return 0;
  accel_message a = message_value_get_draft(L, 1), b = message_value_get_draft(L, 2);
  lua_pushboolean(L, message_equal(&a, &b));
  return 1;
}

static int get_next_field(lua_State *L) {
  accel_message message = message_value_get_draft(L, 1);
  const accel_descriptor *previous_field =
      lua_isnoneornil(L, 2) ? nullptr : message_value_check_field(L, 2, message.type);
  MESSAGE_FIELD_FOREACH (field, message.type) {
    if ((previous_field && field->field <= previous_field->field) ||
        !message_has_field(&message, field->field))
      continue;
    lua_pushstring(L, field->name);
    message_value_push_field(L, 1, lua_gettop(L));
    return 2;
  }
  return 0;
}

static int metamethod_pairs(lua_State *L) {
  lua_pushcfunction(L, get_next_field);
  lua_pushvalue(L, 1);
  lua_pushnil(L);
  return 3;
}

static const luaL_Reg message_metamethods[] = {
    {"__index", metamethod_index}, {"__newindex", method_set},     {"__eq", metamethod_equal},
    {"__pairs", metamethod_pairs}, {"__tostring", method_to_json}, {nullptr, nullptr},
};

void message_methods_register(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, MESSAGE_METATABLE_KEY) == LUA_TNIL) {
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, FIELD_DESCRIPTORS_KEY);
    luaL_newlibtable(L, message_metamethods);
    lua_pushliteral(L, "accel.message");
    lua_setfield(L, -2, "__name");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_pushlightuserdata(L, (void *)MESSAGE_METATABLE_KEY);
    lua_rawseti(L, -2, 1);
    luaL_newlibtable(L, message_methods);
    luaL_setfuncs(L, message_methods, 0);
    luaL_setfuncs(L, message_metamethods, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, MESSAGE_METATABLE_KEY);
  }
  lua_pop(L, 1);
}
