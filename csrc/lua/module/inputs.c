#include "lua/module/inputs.h"

#include "base/strings.h"
#include "loader/input.h"
#include "lua/binding/convert.h"
#include "rules/definition.h"
#include "syntax/json/json.h"

enum { MAX_TABLE_VALUE_COUNT = 10 * 1000 * 1000 };
enum { CONTENT_INDEX = 1, NAME_INDEX = 2 };

#define EXTRA_RETURN_VALUE_HINT                                                                    \
  "put a call of dkjson.decode or gsub in parentheses, since it also returns a number"

static int format_input(lua_State *L) {
  const accel_input *input = luaL_checkudata(L, 1, TAG_INPUT);
  Arena *arena = binding_push_scratch_arena(L);
  lua_pushfstring(L, "%s (%I bytes in memory)",
                  binding_sanitize_message(arena, input_get_name(input)), (lua_Integer)input->size);
  return 1;
}

/* Checks the argument count and the optional name, and returns a scratch arena. */
static Arena *begin_constructor(lua_State *L, const char *function_name) {
  binding_check_argument_count(L, function_name, 0, NAME_INDEX);
  lua_settop(L, NAME_INDEX);
  Arena *arena = binding_push_scratch_arena(L);
  if (lua_isnil(L, NAME_INDEX)) return arena;
  if (lua_type(L, NAME_INDEX) != LUA_TSTRING)
    binding_raise_error(L, &rule_wrong_type,
                        lua_isinteger(L, NAME_INDEX) ? EXTRA_RETURN_VALUE_HINT : nullptr,
                        "%s: name: expected a string, got %s", function_name,
                        convert_describe_value(L, NAME_INDEX, arena));
  if (!*node_as_string(convert_to_node(L, NAME_INDEX, arena, "name")))
    binding_raise_error(L, &rule_bad_value, nullptr, "%s: name must not be empty", function_name);
  return arena;
}

/* Returns to Lua an input that keeps alive the strings at CONTENT_INDEX and NAME_INDEX. */
static int push_input(lua_State *L, int kind) {
  accel_input *input = lua_newuserdatauv(L, sizeof *input, NAME_INDEX);
  *input = (accel_input){.kind = kind, .name = lua_tostring(L, NAME_INDEX)};
  input->data = lua_tolstring(L, CONTENT_INDEX, &input->size);
  for (int index = CONTENT_INDEX; index <= NAME_INDEX; index++) {
    lua_pushvalue(L, index);
    lua_setiuservalue(L, -2, index);
  }
  if (luaL_newmetatable(L, TAG_INPUT)) {
    lua_pushcfunction(L, format_input);
    lua_setfield(L, -2, "__tostring");
  }
  lua_setmetatable(L, -2);
  return 1;
}

static int call_from_text(lua_State *L) {
  Arena *arena = begin_constructor(L, "from_text");
  if (lua_type(L, CONTENT_INDEX) != LUA_TSTRING)
    binding_raise_error(L, &rule_wrong_type,
                        lua_istable(L, CONTENT_INDEX) ? "use accel.from_table" : nullptr,
                        "from_text: text: expected a string, got %s",
                        convert_describe_value(L, CONTENT_INDEX, arena));
  return push_input(L, INPUT_TEXT);
}

/* Encodes the table as JSON, which the reader of every kind of file accepts. */
static int call_from_table(lua_State *L) {
  Arena *arena = begin_constructor(L, "from_table");
  if (!lua_istable(L, CONTENT_INDEX))
    binding_raise_error(L, &rule_wrong_type,
                        lua_type(L, CONTENT_INDEX) == LUA_TSTRING ? "use accel.from_text" : nullptr,
                        "from_table: value: expected a table, got %s",
                        convert_describe_value(L, CONTENT_INDEX, arena));
  Converter converter = converter_make(L, arena, (SourceLocation){});
  converter.is_decoded_json = converter.allows_nul = true;
  converter.max_value_count = converter.remaining_budget = MAX_TABLE_VALUE_COUNT;
  Buffer json = buffer_make(arena);
  json_write(&json, converter_copy_value(&converter, CONTENT_INDEX, "value"), false);
  lua_pushlstring(L, json.data, json.length);
  lua_replace(L, CONTENT_INDEX);
  return push_input(L, INPUT_TABLE);
}

void inputs_register_constructors(lua_State *L) {
  static const luaL_Reg constructors[] = {
      {"from_text", call_from_text}, {"from_table", call_from_table}, {}};
  luaL_setfuncs(L, constructors, 0);
}
