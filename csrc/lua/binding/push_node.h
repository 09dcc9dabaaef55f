/* Copies Nodes into Lua. */
#ifndef ACCEL_LUA_BINDING_PUSH_NODE_H
#define ACCEL_LUA_BINDING_PUSH_NODE_H

#include "document/node.h"
#include "lua/binding/binding.h"

/* Pushes a copy of `node`. nullptr and null are nil, or accel.none in a list. Pools, workloads and
 * references get metadata with the caller's line. */
void binding_push_node(lua_State *L, const Node *node);

#endif
