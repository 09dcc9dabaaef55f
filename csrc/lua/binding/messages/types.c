#include "lua/binding/messages/types.h"

#include "base/strings.h"
#include "lua/binding/convert.h"
#include "lua/binding/messages/call.h"
#include "lua/binding/messages/methods.h"
#include "lua/binding/messages/reflection.h"

static const FlagOption json_read_options[] = {{"ignore_unknown", ACCEL_JSON_IGNORE_UNKNOWN}, {}};

/* The upvalue of each function of a type is its MessageType. */
static const MessageType *get_upvalue_type(lua_State *L) {
  return lua_touserdata(L, lua_upvalueindex(1));
}

static int construct_message(lua_State *L) {
  accel_message draft = message_make_empty(get_upvalue_type(L));
  binding_check_argument_count(L, draft.type->lua_name, 1, 1);
  if (lua_istable(L, 2))
    message_value_assign_fields(L, &draft, draft.type, 2);
  else if (message_value_is_message(L, 2) && message_value_get_draft(L, 2).type == draft.type)
    draft = message_value_copy(L, 2);
  else if (!lua_isnoneornil(L, 2))
    message_value_raise_type_error(L, 2, draft.type->lua_name,
                                   "a table of fields or a message of its type");
  message_value_push_new(L, &draft, false);
  return 1;
}

static int return_new_message(lua_State *L, const DraftTask *task) {
  accel_message draft = message_make_empty(get_upvalue_type(L));
  return message_call_return_new(L, task, &draft);
}

static int return_parsed_message(lua_State *L, DraftTask *task, const char *function_name) {
  if (lua_type(L, 1) != LUA_TSTRING)
    message_value_raise_type_error(L, 1, function_name, "a string");
  task->bytes = lua_tolstring(L, 1, &task->byte_count);
  return return_new_message(L, task);
}

static int call_decode(lua_State *L) {
  /* If the first argument is not a string, as in `Type:decode(bytes)`, the type error is more
   * useful than an argument count error. */
  if (lua_type(L, 1) == LUA_TSTRING) binding_check_argument_count(L, "decode", 0, 1);
  return return_parsed_message(L, &(DraftTask){.callback = draft_decode}, "decode");
}

static int call_from_json(lua_State *L) {
  binding_check_argument_count(L, "from_json", 0, 2);
  unsigned flags =
      lua_istable(L, 1) ? 0 : message_call_check_options(L, 2, "from_json", json_read_options);
  return return_parsed_message(L, &(DraftTask){draft_read_json, .json_flags = flags}, "from_json");
}

static int call_from_table(lua_State *L) {
  if (lua_istable(L, 1) && luaL_getmetafield(L, 1, "__call") != LUA_TNIL)
    binding_raise_error(L, &rule_wrong_type, "call it with a dot, not a colon",
                        "from_table: expected decoded JSON, got a callable table");
  binding_check_argument_count(L, "from_table", 0, 2);
  if (!lua_istable(L, 1)) message_value_raise_type_error(L, 1, "from_table", "a table");
  const unsigned flags = message_call_check_options(L, 2, "from_table", json_read_options);
  Arena *arena = binding_push_scratch_arena(L);
  Converter converter = converter_make(L, arena, binding_push_caller_location(L));
  converter.is_decoded_json = true;
  const Node *document = converter_copy_value(&converter, 1, "from_table: value");
  return return_new_message(
      L, &(DraftTask){draft_read_document, .document = document, .json_flags = flags});
}

static int call_get_descriptor(lua_State *L) {
  binding_check_argument_count(L, "get_descriptor", lua_istable(L, 1), 0);
  reflection_push_descriptor(L, get_upvalue_type(L));
  return 1;
}

static int index_message_type(lua_State *L) {
  if (!string_equal(lua_tostring(L, 2), "fields")) return 0;
  reflection_push_descriptor(L, get_upvalue_type(L));
  lua_getfield(L, -1, "fields");
  return 1;
}

static void push_type_function_table(lua_State *L, const MessageType *type,
                                     const luaL_Reg *functions) {
  lua_createtable(L, 0, 5);
  lua_pushlightuserdata(L, (void *)type);
  luaL_setfuncs(L, functions, 1);
}

/* Adds `type` under its dotted name to the table on top of the stack. */
static void add_message_type(lua_State *L, const MessageType *type) {
  static const luaL_Reg functions[] = {{"decode", call_decode},
                                       {"from_json", call_from_json},
                                       {"from_table", call_from_table},
                                       {"get_descriptor", call_get_descriptor},
                                       {nullptr, nullptr}};
  static const luaL_Reg type_metamethods[] = {
      {"__call", construct_message}, {"__index", index_message_type}, {nullptr, nullptr}};
  int top = lua_gettop(L);
  const char *name = type->lua_name;
  for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
    const char *key = lua_pushlstring(L, name, (size_t)(dot - name));
    luaL_getsubtable(L, -2, key);
  }
  push_type_function_table(L, type, functions);
  lua_pushstring(L, type->name);
  lua_setfield(L, -2, "full_name");
  push_type_function_table(L, type, type_metamethods);
  lua_setmetatable(L, -2);
  lua_setfield(L, -2, name);
  lua_settop(L, top);
}

void message_register_types(lua_State *L) {
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  message_methods_register(L);
  for (size_t i = 0; i < MESSAGE_TYPE_COUNT; i++) add_message_type(L, &message_types[i]);
}
