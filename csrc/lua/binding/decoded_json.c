#include "lua/binding/decoded_json.h"

#include "base/strings.h"
#include "lua/binding/metadata.h"

bool decoded_json_is_null(lua_State *L, int index) {
  const int type = lua_type(L, index);
  if (type == LUA_TLIGHTUSERDATA) return !lua_touserdata(L, index) || is_none_sentinel(L, index);
  if (type != LUA_TTABLE || luaL_getmetafield(L, index, "__tojson") == LUA_TNIL) return false;
  /* dkjson's is an empty table that encodes as null. A definition's code is not called here, since
   * that would catch the errors of its limits. */
  const int function_index = lua_gettop(L);
  bool is_null = false;
  lua_pushnil(L);
  if (!lua_next(L, index) && binding_get_context(L)->is_trusted) {
    lua_pushvalue(L, index);
    lua_newtable(L); /* The encoder's state. */
    is_null = lua_pcall(L, 2, 1, 0) == LUA_OK && string_equal(lua_tostring(L, -1), "null");
  }
  lua_settop(L, function_index - 1);
  return is_null;
}

/* Returns whether the value on top is the member `name` of a loaded lua-cjson module. */
static bool is_cjson_member(lua_State *L, const char *name) {
  const int top = lua_gettop(L);
  bool is_member = false;
  if (lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE)
    for (const char *const *module = STRING_ARRAY("cjson", "cjson.safe"); *module; module++)
      if (lua_getfield(L, top + 1, *module) == LUA_TTABLE) {
        lua_pushstring(L, name);
        lua_rawget(L, -2);
        is_member |= lua_rawequal(L, top, -1);
      }
  lua_settop(L, top);
  return is_member;
}

bool decoded_json_is_list(lua_State *L) {
  const int table_index = lua_gettop(L);
  bool is_list = false;
  lua_pushnil(L);
  if (lua_next(L, table_index))
    is_list = lua_isinteger(L, -2);
  else if (luaL_getmetafield(L, table_index, "__jsontype") == LUA_TSTRING)
    is_list = string_equal(lua_tostring(L, -1), "array");
  else if (lua_getmetatable(L, table_index))
    is_list = is_cjson_member(L, "array_mt") || is_cjson_member(L, "empty_array_mt");
  lua_settop(L, table_index);
  return is_list;
}

bool decoded_json_is_empty_list_sentinel(lua_State *L) { return is_cjson_member(L, "empty_array"); }
