#include "lua/sandbox/policies/subject.h"

#include "lua/binding/convert.h"
#include "lua/binding/metadata.h"
#include "lua/binding/push_node.h"

/* The upvalues of the metamethods of a guarded table. */
enum {
  COMPLETE_TABLE_UPVALUE = 1, /* Has every member, with an accel.ref for an unknown one. */
  UNKNOWN_KEYS_UPVALUE,       /* Maps each unknown key to the error that reading it raises. */
  /* For __index, the path of an open map or else the methods. For the others, their error. */
  EXTRA_UPVALUE,
};

static int raise_unknown_value(lua_State *L) {
  sandbox_from_state(L)->has_read_unknown_value = true;
  return lua_error(L);
}

int subject_stop_policy(lua_State *L) {
  if (!sandbox_from_state(L)->is_in_guarded_policy) return 0;
  lua_pushfstring(L, "%s\n", luaL_checkstring(L, 1));
  return raise_unknown_value(L);
}

static int get_hidden_member(lua_State *L) {
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(UNKNOWN_KEYS_UPVALUE)) != LUA_TNIL)
    return raise_unknown_value(L);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(COMPLETE_TABLE_UPVALUE)) != LUA_TNIL) {
    sandbox_from_state(L)->has_read_sensitive_value = true;
    return 1;
  }
  const int extra_index = lua_upvalueindex(EXTRA_UPVALUE);
  if (lua_isstring(L, extra_index) && lua_isstring(L, 2)) {
    lua_pushfstring(L, "%s%s\n", lua_tostring(L, extra_index), lua_tostring(L, 2));
    return raise_unknown_value(L);
  }
  if (!lua_istable(L, extra_index)) return 0;
  lua_pushvalue(L, 2);
  lua_rawget(L, extra_index);
  return 1;
}

/* Returns the complete table, for a function that reads all members. */
static int get_complete_table(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(EXTRA_UPVALUE));
  if (!lua_isnil(L, -1)) return raise_unknown_value(L);
  lua_pushvalue(L, lua_upvalueindex(COMPLETE_TABLE_UPVALUE));
  return 1;
}

static int get_sensitive_table(lua_State *L) {
  sandbox_from_state(L)->has_read_sensitive_value = true;
  return get_complete_table(L);
}

/* Returns the unknown value that hides `node`, or nullptr. A list is hidden as a whole, since the
 * table library does not call metamethods. */
static const Node *find_unknown_value(const Node *node, bool is_in_list) {
  if (node_is_unknown(node)) return node;
  NODE_FOREACH (item, is_in_list || node->kind == NODE_LIST ? node : nullptr) {
    const Node *unknown = find_unknown_value(item, true);
    if (unknown) return unknown;
  }
  return nullptr;
}

static bool is_sensitive_member(const Node *node) {
  return node->kind == NODE_MAP ? node->location.is_sensitive : node_is_sensitive(node);
}

static bool needs_guard(const Node *node) {
  if (node_is_unknown(node) || node->location.is_sensitive || string_equal(node->tag, TAG_OPEN_MAP))
    return true;
  NODE_FOREACH (item, node)
    if (needs_guard(item)) return true;
  return false;
}

static void push_unknown_error(lua_State *L, const char *path, const char *key, const Node *value) {
  lua_pushfstring(L, "%s%s\n%s", path, key,
                  value->kind == NODE_UNKNOWN && value->hint ? value->hint : "");
}

/* The stack indices of a guarded table that is being built. */
typedef struct {
  int visible_index, complete_index, unknown_keys_index;
  int first_error_index; /* The error of its first unknown member, or nil. */
  bool has_sensitive_member;
} GuardedTable;

static void push_value(lua_State *L, const PolicySubject *subject, const Node *node,
                       const char *path);

static void add_member(lua_State *L, const PolicySubject *subject, GuardedTable *table,
                       const Node *member, const char *path) {
  static const Node reference = {.kind = NODE_MAP, .tag = TAG_REF};
  const Node *unknown = find_unknown_value(member, false);
  if (unknown) {
    push_unknown_error(L, path, member->key, unknown);
    if (lua_isnil(L, table->first_error_index)) lua_copy(L, -1, table->first_error_index);
    lua_setfield(L, table->unknown_keys_index, member->key);
    binding_push_node(L, &reference);
  } else {
    push_value(L, subject, member, lua_pushfstring(L, "%s%s.", path, member->key));
    const bool is_sensitive = is_sensitive_member(member);
    table->has_sensitive_member |= is_sensitive;
    if (!is_sensitive) {
      lua_pushvalue(L, -1);
      lua_setfield(L, table->visible_index, member->key);
    }
  }
  lua_setfield(L, table->complete_index, member->key);
  lua_settop(L, table->first_error_index);
}

/* Pops the EXTRA_UPVALUE, and sets the field `name` of the metatable below it. */
static void set_metamethod(lua_State *L, const GuardedTable *table, const char *name,
                           lua_CFunction function) {
  lua_pushvalue(L, table->complete_index);
  lua_pushvalue(L, table->unknown_keys_index);
  lua_rotate(L, -3, -1);
  lua_pushcclosure(L, function, EXTRA_UPVALUE);
  lua_setfield(L, -2, name);
}

static void attach_tag(lua_State *L, int index, const char *tag) {
  lua_pushvalue(L, index);
  metadata_attach(L, (TableMetadata){.tag = tag, .location = binding_push_caller_location(L)});
  lua_pop(L, 1);
}

static void install_guard(lua_State *L, const PolicySubject *subject, const GuardedTable *table,
                          const Node *map, const char *path) {
  const char *tag = map->tag ? metadata_intern_tag(map->tag) : nullptr;
  if (tag) {
    attach_tag(L, table->complete_index, tag);
    attach_tag(L, table->visible_index, tag);
    /* `with` would copy only the visible members. */
    if (lua_isnil(L, table->first_error_index))
      lua_pushliteral(L, "sensitive value\n");
    else
      lua_pushvalue(L, table->first_error_index);
    lua_setfield(L, table->unknown_keys_index, "with");
  }
  if (!lua_getmetatable(L, table->visible_index)) lua_newtable(L);
  if (string_equal(map->tag, TAG_OPEN_MAP)) {
    lua_pushfstring(L, "%s*\n", path);
    lua_replace(L, table->first_error_index);
    lua_pushstring(L, path);
  } else {
    lua_getfield(L, -1, "__index");
  }
  set_metamethod(L, table, "__index", get_hidden_member);
  const lua_CFunction get_table =
      table->has_sensitive_member ? get_sensitive_table : get_complete_table;
  lua_pushvalue(L, table->first_error_index);
  set_metamethod(L, table, METAFIELD_ITERATED_TABLE, get_table);
  if (subject->unknown_operand)
    push_unknown_error(L, "", subject->unknown_operand->key, subject->unknown_operand);
  else
    lua_pushnil(L);
  set_metamethod(L, table, METAFIELD_CONVERTED_TABLE, get_table);
  lua_setmetatable(L, table->visible_index);
}

/* `path` is empty, or ends with a dot. */
static void push_value(lua_State *L, const PolicySubject *subject, const Node *node,
                       const char *path) {
  const bool has_unknown_operand = node == subject->table && subject->unknown_operand;
  if (node->kind != NODE_MAP || !(has_unknown_operand || needs_guard(node))) {
    binding_push_node(L, node);
    return;
  }
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  const int base = lua_gettop(L);
  GuardedTable table = {base + 1, base + 2, base + 3, .first_error_index = base + 4};
  for (int i = table.visible_index; i < table.first_error_index; i++) lua_newtable(L);
  lua_pushnil(L);
  NODE_FOREACH (member, node) add_member(L, subject, &table, member, path);
  install_guard(L, subject, &table, node, path);
  lua_settop(L, table.visible_index);
}

void subject_push(lua_State *L, const PolicySubject *subject) {
  push_value(L, subject, subject->table, "");
}
