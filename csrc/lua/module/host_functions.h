/* The `functions` option: functions of the host's Lua state that a definition calls. */
#ifndef ACCEL_LUA_MODULE_HOST_FUNCTIONS_H
#define ACCEL_LUA_MODULE_HOST_FUNCTIONS_H

#include <lua.h>

#include "operations/table/request.h"

/* Makes the functions of `request` callable while the running C function is active. The table at
 * the absolute `object_table_index` contains them, as core_parse_request leaves it. */
void host_functions_bind(lua_State *L, Request *request, int object_table_index);

#endif
