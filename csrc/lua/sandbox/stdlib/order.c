/* Deterministic `pairs`, `next` and `table.sort`. Lua's own depend on randomly seeded hashes, and
 * its sort chooses pivots from the clock. */
#include "lua/sandbox/stdlib/order.h"

#include <stdlib.h>
#include <string.h>

#include "lua/binding/convert.h"
#include "lua/sandbox/limits.h"
#include "rules/definition.h"

/* In sort order. */
typedef enum { KEY_NUMBER, KEY_STRING, KEY_BOOLEAN } TableKeyKind;

typedef struct {
  TableKeyKind kind;
  bool is_integer;
  union {
    lua_Integer integer; /* Also stores a boolean. */
    lua_Number float_value;
    size_t string_length;
  };
  const char *string; /* Borrowed from the table. */
} TableKey;

static TableKey read_key(lua_State *L, int index) {
  TableKey key = {.kind = KEY_STRING};
  switch (lua_type(L, index)) {
  case LUA_TSTRING: key.string = lua_tolstring(L, index, &key.string_length); return key;
  case LUA_TBOOLEAN: return (TableKey){KEY_BOOLEAN, true, .integer = lua_toboolean(L, index)};
  case LUA_TNUMBER:
    if (lua_isinteger(L, index))
      return (TableKey){KEY_NUMBER, true, .integer = lua_tointeger(L, index)};
    return (TableKey){KEY_NUMBER, false, .float_value = lua_tonumber(L, index)};
  default:
    binding_raise_error(
        L, &rule_lua_error, "use strings or numbers as keys, or iterate over a separate list",
        "a table whose keys are tables or functions has no deterministic iteration order");
  }
}

static void push_key(lua_State *L, const TableKey *key) {
  if (key->kind == KEY_STRING)
    lua_pushlstring(L, key->string, key->string_length);
  else if (key->kind == KEY_BOOLEAN)
    lua_pushboolean(L, (int)key->integer);
  else if (key->is_integer)
    lua_pushinteger(L, key->integer);
  else
    lua_pushnumber(L, key->float_value);
}

static long double key_to_number(const TableKey *key) {
  return key->is_integer ? (long double)key->integer : key->float_value;
}

static int compare_keys(const void *first, const void *second) {
  const TableKey *a = first, *b = second;
  if (a->kind != b->kind) return COMPARE(a->kind, b->kind);
  if (a->kind != KEY_STRING) return COMPARE(key_to_number(a), key_to_number(b));
  int order = memcmp(a->string, b->string,
                     a->string_length < b->string_length ? a->string_length : b->string_length);
  return order ? order : COMPARE(a->string_length, b->string_length);
}

/* Implements the iterator of `pairs`. Its upvalues are the table, its sorted keys, and the number
 * of keys visited. */
static int get_next_sorted_pair(lua_State *L) {
  lua_Integer key_index = lua_tointeger(L, lua_upvalueindex(3));
  while (lua_rawgeti(L, lua_upvalueindex(2), ++key_index) != LUA_TNIL) {
    lua_pushvalue(L, -1);
    if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) {
      lua_pushinteger(L, key_index);
      lua_replace(L, lua_upvalueindex(3));
      return 2;
    }
    lua_pop(L, 2); /* The key was removed during the iteration. */
    limiter_check_timeout(L);
  }
  return 1;
}

/* Replaces the first argument with the table that has its members, if that is another one. */
static void resolve_iterated_table(lua_State *L) {
  if (lua_istable(L, 1) && luaL_callmeta(L, 1, METAFIELD_ITERATED_TABLE)) lua_replace(L, 1);
}

int call_safe_pairs(lua_State *L) {
  resolve_iterated_table(L);
  if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(L, 1);
    lua_call(L, 1, 3);
    return 3;
  }
  luaL_checktype(L, 1, LUA_TTABLE);
  Arena *arena = binding_push_scratch_arena(L);
  ARRAY(TableKey) keys = {};
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) *ARRAY_PUSH(arena, &keys) = read_key(L, -2);
  if (keys.count > 1) qsort(keys.items, keys.count, sizeof(TableKey), compare_keys);
  lua_pushvalue(L, 1);
  lua_newtable(L);
  for (size_t i = 0; i < keys.count; i++) {
    push_key(L, &keys.items[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_pushinteger(L, 0);
  lua_pushcclosure(L, get_next_sorted_pair, 3);
  return 1;
}

int call_safe_next(lua_State *L) {
  resolve_iterated_table(L);
  luaL_checktype(L, 1, LUA_TTABLE);
  limiter_check_timeout(L);
  const bool is_first_call = lua_isnoneornil(L, 2);
  const TableKey previous_key = is_first_call ? (TableKey){} : read_key(L, 2);
  TableKey min_key;
  bool is_found = false;
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
    TableKey key = read_key(L, -2);
    if (!is_first_call && compare_keys(&key, &previous_key) <= 0) continue;
    if (!is_found || compare_keys(&key, &min_key) < 0) min_key = key;
    is_found = true;
  }
  if (!is_found) {
    lua_pushnil(L);
    return 1;
  }
  push_key(L, &min_key);
  lua_pushvalue(L, -1);
  lua_rawget(L, 1);
  return 2;
}

/* Stack indices in call_safe_sort: its two arguments, and an unmodified copy of the list. */
enum { SORT_LIST_INDEX = 1, SORT_COMPARATOR_INDEX, SORT_COPY_INDEX };

static bool is_less_than(lua_State *L, uint32_t a_index, uint32_t b_index) {
  limiter_check_timeout(L);
  const bool has_comparator = !lua_isnil(L, SORT_COMPARATOR_INDEX);
  if (has_comparator) lua_pushvalue(L, SORT_COMPARATOR_INDEX);
  lua_rawgeti(L, SORT_COPY_INDEX, a_index);
  lua_rawgeti(L, SORT_COPY_INDEX, b_index);
  if (has_comparator) lua_call(L, 2, 1);
  bool is_less = has_comparator ? lua_toboolean(L, -1) : lua_compare(L, -2, -1, LUA_OPLT);
  lua_pop(L, has_comparator ? 1 : 2);
  return is_less;
}

static void merge_sort(lua_State *L, uint32_t *indices, uint32_t *scratch_indices, size_t count) {
  if (count < 2) return;
  size_t left_count = count / 2;
  merge_sort(L, indices, scratch_indices, left_count);
  merge_sort(L, indices + left_count, scratch_indices, count - left_count);
  memcpy(scratch_indices, indices, left_count * sizeof *scratch_indices);
  for (size_t left_index = 0, right_index = left_count, output_index = 0; left_index < left_count;
       output_index++) {
    bool should_take_right =
        right_index < count && is_less_than(L, indices[right_index], scratch_indices[left_index]);
    indices[output_index] =
        should_take_right ? indices[right_index++] : scratch_indices[left_index++];
  }
}

int call_safe_sort(lua_State *L) {
  luaL_checktype(L, SORT_LIST_INDEX, LUA_TTABLE);
  if (!lua_isnoneornil(L, SORT_COMPARATOR_INDEX))
    luaL_checktype(L, SORT_COMPARATOR_INDEX, LUA_TFUNCTION);
  lua_settop(L, SORT_COMPARATOR_INDEX);
  const size_t item_count = lua_rawlen(L, SORT_LIST_INDEX);
  limiter_check_list_length(L, item_count);
  lua_newtable(L);
  Arena *arena = binding_push_scratch_arena(L);
  uint32_t *indices = ARENA_ARRAY(arena, uint32_t, item_count);
  for (uint32_t i = 0; i < item_count; i++) {
    indices[i] = i + 1;
    lua_rawgeti(L, SORT_LIST_INDEX, indices[i]);
    lua_rawseti(L, SORT_COPY_INDEX, indices[i]);
  }
  merge_sort(L, indices, ARENA_ARRAY(arena, uint32_t, item_count / 2), item_count);
  for (uint32_t i = 0; i < item_count; i++) {
    lua_rawgeti(L, SORT_COPY_INDEX, indices[i]);
    lua_rawseti(L, SORT_LIST_INDEX, i + 1);
  }
  return 0;
}
