/* Recognizes how lua-cjson and dkjson represent the JSON values that Lua lacks. */
#ifndef ACCEL_LUA_BINDING_DECODED_JSON_H
#define ACCEL_LUA_BINDING_DECODED_JSON_H

#include "lua/binding/binding.h"

/* Returns whether the value at the absolute `index` is accel.none, or the null of lua-cjson or of
 * dkjson. */
bool decoded_json_is_null(lua_State *L, int index);

/* Returns whether the table on top, whose length is 0, was decoded from a JSON array. */
bool decoded_json_is_list(lua_State *L);

/* Returns whether the value on top is cjson.empty_array. */
bool decoded_json_is_empty_list_sentinel(lua_State *L);

#endif
