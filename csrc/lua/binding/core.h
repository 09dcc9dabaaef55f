/* The part of accel.core that a definition and a host's own state share. */
#ifndef ACCEL_LUA_BINDING_CORE_H
#define ACCEL_LUA_BINDING_CORE_H

#include "lua/binding/binding.h"
#include "operations/table/request.h"

/* Installs `binding` and pushes the accel.core table. Each operation of `frontend` becomes a
 * closure of `call_operation`. The lists `providers` and `operations` name the members that accel
 * exports. */
void core_push_module(lua_State *L, BindingContext *binding, Frontend frontend,
                      lua_CFunction call_operation);

/* Parses the arguments of the running `call_operation` closure into a request, allocated in a
 * scratch arena. In trusted code, leaves the table of Converter.object_table_index on top of the
 * stack. */
Request *core_parse_request(lua_State *L, Frontend frontend);

/* Returns the running function's arguments as a list, allocated in a scratch arena that it stores
 * in `*arena`. */
Node *core_convert_arguments(lua_State *L, Arena **arena);

#endif
