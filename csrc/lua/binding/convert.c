#include "lua/binding/convert.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/caller.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/option.h"
#include "base/strings.h"
#include "document/key_path.h"
#include "loader/input.h"
#include "lua/binding/decoded_json.h"
#include "lua/binding/messages/value.h"
#include "lua/binding/metadata.h"
#include "operations/table/arguments.h"
#include "rules/definition.h"
#include "syntax/json/json.h"

/* The size of a Node. A string is charged one extra value per this many bytes. */
enum { STRING_BYTES_PER_VALUE = 64 };
enum { VALUES_BETWEEN_TIMEOUT_CHECKS = 4096 };
enum { EXTRA_BUDGET_PER_POOL = 1000 };
/* A float of greater magnitude may be a rounded integer. */
constexpr lua_Number MAX_EXACT_FLOAT_INTEGER = 0x1p53 - 1;

/* One segment of the path from the root value to the value being converted. */
typedef struct PathSegment PathSegment;
struct PathSegment {
  const PathSegment *parent;
  const char *key; /* nullptr for a list item. */
  lua_Integer list_index;
  int depth;
};

static const char *format_path(Arena *arena, const PathSegment *path) {
  if (!path->parent) return path->key;
  return key_path_format_child(arena, format_path(arena, path->parent), path->key,
                               (size_t)path->list_index);
}

[[noreturn]] static void raise_invalid_value(Converter *converter, const PathSegment *path,
                                             const char *reason, const char *hint) {
  binding_raise_located_error(converter->L, converter->default_location, &rule_wrong_type, hint,
                              "%s %s", format_path(converter->arena, path), reason);
}

Converter converter_make(lua_State *L, Arena *arena, SourceLocation location) {
  const uint64_t limit = binding_get_context(L)->max_values_per_conversion;
  return (Converter){L, arena, location, .max_value_count = limit, .remaining_budget = limit};
}

void converter_apply_result_limit(Converter *converter, int options_index) {
  lua_State *L = converter->L;
  if (!lua_istable(L, options_index) || !binding_get_context(L)->is_trusted) return;
  lua_pushliteral(L, "result_limit");
  const lua_Integer limit = lua_rawget(L, options_index) == LUA_TNUMBER ? lua_tointeger(L, -1) : 0;
  lua_pop(L, 1);
  if (limit > 0 && (uint64_t)limit > converter->max_value_count)
    converter->remaining_budget = converter->max_value_count = (uint64_t)limit;
}

static bool is_pool_or_job(const TableMetadata *metadata) {
  return metadata_is_pool(metadata) || metadata_is_job(metadata);
}

static bool has_own_budget(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TUSERDATA || is_pool_or_job(metadata_get(L, index));
}

uint64_t converter_begin_list_item(Converter *converter, ListBudget *list_budget) {
  const uint64_t previous_budget = converter->remaining_budget;
  if (list_budget->state == BUDGET_DENIED || !has_own_budget(converter->L, -1))
    return previous_budget;
  if (list_budget->state == BUDGET_UNDECIDED) {
    Arena *arena = converter->arena;
    const bool is_granted =
        binding_get_context(converter->L)->is_trusted &&
        hash_map_add_key(arena, &converter->budgeted_list_addresses,
                         integer_format(arena, (intptr_t)list_budget->list_address));
    list_budget->state = is_granted ? BUDGET_GRANTED : BUDGET_DENIED;
  }
  if (list_budget->state == BUDGET_GRANTED) converter->remaining_budget += EXTRA_BUDGET_PER_POOL;
  return previous_budget;
}

[[noreturn]] static void raise_result_limit_error(const Converter *converter) {
  const char *hint =
      converter->is_decoded_json ? "a table that is used twice counts twice"
      : binding_get_context(converter->L)->is_trusted
          ? "a table that is used twice counts twice; a call that reads pools "
            "accepts a higher result_limit option"
          : string_format(converter->arena, "if this size is intended, raise %s",
                          caller_format_option(converter->arena, OPTION_RESULT_LIMIT));
  binding_raise_located_error(converter->L, converter->default_location, &rule_result_limit, hint,
                              "the data is larger than the result limit of %" PRIu64 " values",
                              converter->max_value_count);
}

void converter_consume_budget(Converter *converter, uint64_t value_count) {
  if (value_count > converter->remaining_budget) raise_result_limit_error(converter);
  bool should_check_timeout =
      value_count > converter->remaining_budget % VALUES_BETWEEN_TIMEOUT_CHECKS;
  converter->remaining_budget -= value_count;
  if (should_check_timeout) binding_check_timeout(converter->L);
}

void convert_check_nesting_depth(lua_State *L, SourceLocation location, int depth) {
  if (depth > MAX_NESTING_DEPTH)
    binding_raise_located_error(L, location, &rule_limit, "check whether a table contains itself",
                                "tables nest deeper than the limit of %d levels",
                                MAX_NESTING_DEPTH);
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
}

/* Returns a copy of the string at `index`, or nullptr if it is not UTF-8 or contains a NUL. */
static const char *convert_string(Converter *converter, int index) {
  size_t length;
  const char *string = lua_tolstring(converter->L, index, &length);
  converter_consume_budget(converter, length / STRING_BYTES_PER_VALUE);
  size_t ascii_length = 0;
  while ((signed char)string[ascii_length] > 0) ascii_length++;
  if (ascii_length < length &&
      (strlen(string) < length || utf8_get_valid_length(string, length) < length))
    return nullptr;
  return string_copy_slice(converter->arena, string, length);
}

static Node *convert_value(Converter *converter, const PathSegment *path);

[[noreturn]] static void raise_invalid_keys(Converter *converter, const PathSegment *path) {
  raise_invalid_value(
      converter, path, "is neither a list nor a table with only string keys",
      "a list has no named keys and no nil among its items; quote a key that is a number");
}

/* Returns the largest key of the table on top, which must have only positive integer keys. Only
 * decoded JSON may have holes. */
static lua_Integer measure_list(Converter *converter, const PathSegment *path) {
  lua_State *L = converter->L;
  lua_Integer key_count = 0, length = 0;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1), key_count++) {
    const lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (key < 1) raise_invalid_keys(converter, path);
    if (key > length) length = key;
  }
  if (key_count != length && !converter->is_decoded_json) raise_invalid_keys(converter, path);
  if (key_count != length && (uint64_t)length > converter->remaining_budget)
    raise_result_limit_error(converter);
  return length;
}

static Node *convert_list(Converter *converter, const PathSegment *path) {
  lua_State *L = converter->L;
  const lua_Integer length = measure_list(converter, path);
  Node *list = node_new(converter->arena, NODE_LIST);
  ListBudget list_budget = {.list_address = lua_topointer(L, -1)};
  for (lua_Integer i = 1; i <= length; i++) {
    lua_rawgeti(L, -1, i);
    const uint64_t previous_budget = converter_begin_list_item(converter, &list_budget);
    node_append(list, convert_value(converter, &(PathSegment){path, nullptr, i, path->depth + 1}));
    converter_end_list_item(converter, previous_budget);
  }
  return list;
}

/* The values of this many members stay on the Lua stack, which saves looking them up again. */
enum { SMALL_MAP_SIZE = 16 };

typedef struct {
  const char *key;
  int value_index; /* 0 if the value is not on the stack. */
} MapMember;

static int compare_members(const void *a, const void *b) {
  const char *a_key = ((const MapMember *)a)->key, *b_key = ((const MapMember *)b)->key;
  return *a_key == *b_key ? strcmp(a_key, b_key) : (unsigned char)*a_key - (unsigned char)*b_key;
}

static void sort_members(MapMember *members, size_t count) {
  if (count > SMALL_MAP_SIZE) {
    qsort(members, count, sizeof *members, compare_members);
    return;
  }
  for (size_t i = 1; i < count; i++) {
    const MapMember member = members[i];
    size_t j = i;
    for (; j && compare_members(&member, &members[j - 1]) < 0; j--) members[j] = members[j - 1];
    members[j] = member;
  }
}

/* Converts the members in sorted order, so that the first error is the same on every run. */
static Node *convert_map(Converter *converter, const PathSegment *path) {
  lua_State *L = converter->L;
  luaL_checkstack(L, 2 * SMALL_MAP_SIZE + LUA_MINSTACK, nullptr);
  const int table_index = lua_gettop(L);
  MapMember first_members[SMALL_MAP_SIZE];
  ARRAY(MapMember) members = {first_members, 0, SMALL_MAP_SIZE};
  for (lua_pushnil(L); lua_next(L, table_index);) {
    const char *key = lua_type(L, -2) == LUA_TSTRING ? convert_string(converter, -2) : nullptr;
    if (!key) raise_invalid_keys(converter, path);
    if (members.count < SMALL_MAP_SIZE) {
      const size_t index = members.count++;
      first_members[index] = (MapMember){key, table_index + 2 * (int)members.count};
      lua_pushvalue(L, -2);
    } else {
      ARRAY_PUSH(converter->arena, &members)->key = key;
      lua_pop(L, 1);
    }
  }
  sort_members(members.items, members.count);
  Node *map = node_new(converter->arena, NODE_MAP);
  for (size_t i = 0; i < members.count; i++) {
    const MapMember member = members.items[i];
    if (member.value_index)
      lua_pushvalue(L, member.value_index);
    else
      lua_getfield(L, table_index, member.key);
    node_add(map, member.key,
             convert_value(converter, &(PathSegment){path, member.key, 0, path->depth + 1}));
  }
  lua_settop(L, table_index);
  return map;
}

/* Returns whether the table on top has a member other than the methods, private fields and
 * self-references of a class. */
static bool has_data_members(lua_State *L) {
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    bool is_private = lua_type(L, -2) == LUA_TSTRING && *lua_tostring(L, -2) == '_';
    if (!is_private && !lua_isfunction(L, -1) && !lua_rawequal(L, -1, -3)) return true;
  }
  return false;
}

static bool inherits_data(lua_State *L) {
  int top = lua_gettop(L);
  bool has_inherited_data = false;
  lua_pushvalue(L, -1);
  for (int depth = 0; !has_inherited_data && luaL_getmetafield(L, -1, "__index") != LUA_TNIL;
       depth++) {
    lua_remove(L, -2);
    has_inherited_data = depth == MAX_NESTING_DEPTH || !lua_istable(L, -1) || has_data_members(L);
  }
  lua_settop(L, top);
  return has_inherited_data;
}

static void apply_metadata(const Converter *converter, Node *table, const TableMetadata *metadata) {
  if (metadata->origins) {
    origins_locate_values(metadata->origins, table);
    if (converter->adds_removed_keys && metadata_is_pool(metadata))
      origins_add_removed_keys(metadata->origins, converter->arena, table);
  }
  if (!metadata->sensitive_fields) return;
  for (Node *member = node_get_first_child(table); member; member = member->next)
    if (metadata_is_sensitive_key(metadata, member->key, node_is_container(member)))
      node_mark_sensitive(member);
}

static Node *convert_table_items(Converter *converter, const PathSegment *path) {
  lua_State *L = converter->L;
  if (lua_rawlen(L, -1) > 0 || (converter->is_decoded_json && decoded_json_is_list(L)))
    return convert_list(converter, path);
  Node *map = convert_map(converter, path);
  if (!map->count && decoded_json_is_null(L, lua_gettop(L))) map->kind = NODE_NULL;
  return map;
}

static Node *convert_table(Converter *converter, const PathSegment *path) {
  lua_State *L = converter->L;
  convert_check_nesting_depth(L, converter->default_location, path->depth);
  const bool has_metatable = lua_getmetatable(L, -1);
  if (has_metatable) lua_pop(L, 1);
  if (has_metatable && luaL_callmeta(L, -1, METAFIELD_CONVERTED_TABLE)) lua_replace(L, -2);
  const SourceLocation outer_location = converter->default_location;
  const TableMetadata *metadata = has_metatable ? metadata_get(L, -1) : nullptr;
  if (is_pool_or_job(metadata)) converter_consume_budget(converter, POOL_OVERHEAD_VALUE_COUNT);
  if (metadata && metadata->location.source) converter->default_location = metadata->location;
  if (has_metatable && !metadata && inherits_data(L))
    raise_invalid_value(converter, path,
                        "inherits through a metatable, and those keys would be lost",
                        "pass a plain table, and derive one pool from another with :with");
  if (metadata && converter->is_decoded_json)
    raise_invalid_value(converter, path,
                        string_format(converter->arena, "was created by %s", metadata->tag),
                        "expected decoded JSON; an operation accepts a pool as it is");
  if (metadata && lua_rawlen(L, -1) > 0) raise_invalid_keys(converter, path);
  const int object_table_index = converter->object_table_index;
  if (metadata) converter->object_table_index = 0;
  Node *node = convert_table_items(converter, path);
  converter->object_table_index = object_table_index;
  node->tag = metadata ? metadata->tag : nullptr;
  node->location = converter->default_location;
  if (metadata) apply_metadata(converter, node, metadata);
  converter->default_location = outer_location;
  return node;
}

static void set_location_recursively(Node *node, SourceLocation location) {
  node->location = location;
  for (Node *item = node_get_first_child(node); item; item = item->next)
    set_location_recursively(item, location);
}

static Node *convert_float(Converter *converter, const PathSegment *path) {
  const lua_Number number = lua_tonumber(converter->L, -1);
  if (!isfinite(number)) raise_invalid_value(converter, path, "is not a finite number", nullptr);
  int64_t integer;
  if (converter->is_decoded_json && fabs(number) <= MAX_EXACT_FLOAT_INTEGER &&
      float_to_integer(number, &integer))
    return node_new_integer(converter->arena, integer);
  return node_new_float(converter->arena, number);
}

static Node *convert_string_value(Converter *converter, const PathSegment *path) {
  Node *node = node_new(converter->arena, NODE_STRING);
  node->text = convert_string(converter, -1);
  if (node->text) return node;
  size_t length;
  const char *string = lua_tolstring(converter->L, -1, &length);
  if (!converter->allows_nul || utf8_get_valid_length(string, length) < length)
    raise_invalid_value(converter, path,
                        converter->allows_nul ? "is not valid UTF-8"
                                              : "is not valid UTF-8, or contains a NUL",
                        nullptr);
  *node = (Node){.kind = NODE_UNKNOWN, .tag = TAG_NUL_STRING};
  return node;
}

/* Returns whether `path` leads to an argument or an option, or into their lists. */
static bool may_contain_input(const PathSegment *path) {
  int key_count = 0;
  for (; path->parent; path = path->parent) key_count += path->key != nullptr;
  return key_count <= 1;
}

/* Converts an input in memory or a host function, where an operation may accept one. Otherwise
 * returns nullptr. */
static Node *convert_object(Converter *converter, const PathSegment *path) {
  lua_State *L = converter->L;
  if (!converter->object_table_index) return nullptr;
  const bool is_function = lua_isfunction(L, -1);
  if (is_function ? path->depth != 3 ||
                        !string_equal(path->parent->key, option_table[OPTION_FUNCTIONS].lua_key)
                  : !luaL_testudata(L, -1, TAG_INPUT) || !may_contain_input(path))
    return nullptr;
  Node *node = node_new(converter->arena, NODE_UNKNOWN);
  node->tag = is_function ? TAG_FUNCTION : TAG_INPUT;
  node->text = is_function ? "a function" : "an input in memory";
  node->object = lua_topointer(L, -1);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, converter->object_table_index, node->object);
  return node;
}

static Node *convert_non_table(Converter *converter, const PathSegment *path, int type) {
  lua_State *L = converter->L;
  Arena *arena = converter->arena;
  Node *node = nullptr;
  switch (type) {
  case LUA_TNIL: return node_new(arena, NODE_NULL);
  case LUA_TBOOLEAN: return node_new_boolean(arena, lua_toboolean(L, -1));
  case LUA_TNUMBER:
    if (lua_isinteger(L, -1)) return node_new_integer(arena, lua_tointeger(L, -1));
    return convert_float(converter, path);
  case LUA_TSTRING: return convert_string_value(converter, path);
  case LUA_TLIGHTUSERDATA:
    if (decoded_json_is_null(L, lua_gettop(L))) return node_new(arena, NODE_NULL);
    if (decoded_json_is_empty_list_sentinel(L)) return node_new(arena, NODE_LIST);
    break;
  case LUA_TUSERDATA: node = message_value_to_node(L, -1, arena); break;
  default: break;
  }
  if (!node) node = convert_object(converter, path);
  if (!node)
    raise_invalid_value(converter, path,
                        string_format(arena, "is %s", convert_describe_value(L, -1, arena)),
                        "expected a string, a number, a boolean or a table of them");
  converter_consume_budget(converter, POOL_OVERHEAD_VALUE_COUNT);
  return node;
}

/* Converts and pops the value on top of the stack. */
static Node *convert_value(Converter *converter, const PathSegment *path) {
  converter_consume_budget(converter, 1);
  Node *node;
  const int type = lua_type(converter->L, -1);
  if (type == LUA_TTABLE) {
    node = convert_table(converter, path);
  } else {
    node = convert_non_table(converter, path, type);
    set_location_recursively(node, converter->default_location);
  }
  lua_pop(converter->L, 1);
  return node;
}

Node *converter_copy_value(Converter *converter, int index, const char *value_name) {
  lua_pushvalue(converter->L, index);
  return convert_value(converter, &(PathSegment){.key = value_name, .depth = 1});
}

Node *convert_to_node(lua_State *L, int index, Arena *arena, const char *value_name) {
  index = lua_absindex(L, index);
  Converter converter = converter_make(L, arena, binding_push_caller_location(L));
  return converter_copy_value(&converter, index, value_name);
}

static const char *get_indefinite_article(const char *noun) {
  const bool starts_with_vowel = *noun && strchr("aeiouAEIOU", *noun);
  return starts_with_vowel && !string_equal(noun, "userdata") ? "an" : "a";
}

const char *convert_describe_value(lua_State *L, int index, Arena *arena) {
  if (is_none_sentinel(L, index)) return "accel.none";
  if (lua_isnoneornil(L, index)) return "nil";
  if (lua_isboolean(L, index)) return lua_toboolean(L, index) ? "true" : "false";
  const char *type_name = luaL_typename(L, index);
  if (luaL_getmetafield(L, index, "__name") != LUA_TNIL) {
    if (lua_isstring(L, -1)) type_name = string_copy(arena, lua_tostring(L, -1));
    lua_pop(L, 1);
  }
  return string_format(arena, "%s %s", get_indefinite_article(type_name), type_name);
}
