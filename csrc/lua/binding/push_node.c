#include "lua/binding/push_node.h"

#include "lua/binding/metadata.h"

/* The location of the calling code, which is found once for all the tagged tables of a value. */
typedef struct {
  int owner_index; /* The stack slot of the value that keeps its source alive. */
  bool is_found;
  SourceLocation location;
} CallerLocation;

static SourceLocation push_caller_location(lua_State *L, CallerLocation *caller) {
  if (!caller->is_found) {
    caller->location = binding_push_caller_location(L);
    caller->is_found = true;
    lua_replace(L, caller->owner_index);
  }
  lua_pushvalue(L, caller->owner_index);
  return caller->location;
}

static void push_node(lua_State *L, const Node *node, CallerLocation *caller);

static void push_container(lua_State *L, const Node *node, CallerLocation *caller) {
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  bool is_list = node->kind == NODE_LIST;
  lua_createtable(L, is_list ? (int)node->count : 0, is_list ? 0 : (int)node->count);
  lua_Integer index = 0;
  NODE_FOREACH (item, node) {
    if (is_list && item->kind == NODE_NULL)
      push_none_sentinel(L);
    else
      push_node(L, item, caller);
    if (is_list)
      lua_rawseti(L, -2, ++index);
    else
      lua_setfield(L, -2, item->key);
  }
  const char *tag = node->tag ? metadata_intern_tag(node->tag) : nullptr;
  if (tag)
    metadata_attach(L, (TableMetadata){.tag = tag, .location = push_caller_location(L, caller)});
}

static void push_node(lua_State *L, const Node *node, CallerLocation *caller) {
  switch (node ? node->kind : NODE_NULL) {
  case NODE_BOOLEAN: lua_pushboolean(L, node->boolean); break;
  case NODE_INTEGER: lua_pushinteger(L, node->integer); break;
  case NODE_FLOAT: lua_pushnumber(L, node->float_value); break;
  case NODE_STRING: lua_pushstring(L, node->text); break;
  case NODE_LIST:
  case NODE_MAP: push_container(L, node, caller); break;
  default: lua_pushnil(L);
  }
}

void binding_push_node(lua_State *L, const Node *node) {
  luaL_checkstack(L, 2, nullptr);
  lua_pushnil(L);
  push_node(L, node, &(CallerLocation){.owner_index = lua_gettop(L)});
  lua_replace(L, -2);
}
