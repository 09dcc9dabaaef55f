/* Reads and copies tables without calling metamethods. Every index is absolute. */
#ifndef ACCEL_LUA_BINDING_RAW_TABLE_H
#define ACCEL_LUA_BINDING_RAW_TABLE_H

#include "lua/binding/convert.h"
#include "lua/binding/metadata.h"

static inline bool is_plain_table(lua_State *L, int index) {
  return lua_istable(L, index) && !metadata_get(L, index);
}

static inline const char *get_string_key(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : nullptr;
}

/* Returns the type of the pushed value. */
static inline int push_member(lua_State *L, int table_index, const char *key) {
  lua_pushstring(L, key);
  return lua_rawget(L, table_index);
}

/* Pops a value, and stores it under `key`. */
static inline void set_member(lua_State *L, int table_index, const char *key) {
  lua_pushstring(L, key);
  lua_insert(L, -2);
  lua_rawset(L, table_index);
}

/* Pushes an empty table with the metatable of the one at `index`, and returns its index. */
static inline int push_empty_copy(lua_State *L, int index) {
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  lua_newtable(L);
  if (lua_getmetatable(L, index)) lua_setmetatable(L, -2);
  return lua_gettop(L);
}

static inline void replace_with_shallow_copy(Converter *converter, int index) {
  lua_State *L = converter->L;
  const int copy_index = push_empty_copy(L, index);
  for (lua_pushnil(L); lua_next(L, index); lua_rawset(L, copy_index)) {
    converter_consume_budget(converter, 1);
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  lua_replace(L, index);
}

#endif
