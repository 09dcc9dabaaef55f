/* Results and findings as Lua values: plain tables whose metatables format them on demand. */
#ifndef ACCEL_LUA_BINDING_RESULTS_H
#define ACCEL_LUA_BINDING_RESULTS_H

#include <lua.h>

#include "accel.h"

/* Pushes the value of `result` as a table, with `ok` added. The table does not borrow from
 * `result`. */
void results_push_table(lua_State *L, const accel_result *result);

#endif
