/* A definition's state calls into the host's state here. The call is protected, so that neither an
 * error nor a yield unwinds the sandbox's C frames. */
#include "lua/module/host_functions.h"

#include "lua/binding/convert.h"
#include "lua/binding/push_node.h"

typedef struct {
  lua_State *L;
  int object_table_index;
  const void *address; /* The function's key in that table. */
} HostFunction;

typedef struct {
  const accel_value **out;
  accel_builder *builder;
  const Node *arguments;
} HostCall;

/* Takes a HostCall and the function. */
static int run_host_call(lua_State *L) {
  const HostCall *call = lua_touserdata(L, 1);
  const int argument_count = (int)call->arguments->count;
  luaL_checkstack(L, argument_count + LUA_MINSTACK, "too many arguments");
  NODE_FOREACH (argument, call->arguments) binding_push_node(L, argument);
  lua_call(L, argument_count, 2);
  if (lua_isnil(L, 2) && !lua_isnil(L, 3)) lua_error(L); /* The idiom `return nil, message`. */
  Converter converter = converter_make(L, binding_push_scratch_arena(L), (SourceLocation){});
  const Node *value = converter_copy_value(&converter, 2, "its return value");
  accel_value *list = accel_builder_list(call->builder);
  accel_builder_append(call->builder, list, value);
  *call->out = accel_value_first(list);
  return 0;
}

/* The message handler. Unlike tostring, it never includes an address. */
static int format_error_object(lua_State *L) {
  if (!lua_isstring(L, 1) && !luaL_callmeta(L, 1, "__tostring"))
    lua_pushfstring(L, "it raised an error of type %s", luaL_typename(L, 1));
  return 1;
}

static accel_status call_host_function(const accel_value **out, accel_builder *builder,
                                       const accel_value *arguments, void *user,
                                       accel_error *error) {
  const HostFunction *function = user;
  lua_State *L = function->L;
  const int top = lua_gettop(L);
  if (!lua_checkstack(L, 4)) return error_set(error, ACCEL_ERROR_MEMORY, "out of memory");
  lua_pushcfunction(L, format_error_object);
  lua_pushcfunction(L, run_host_call);
  lua_pushlightuserdata(L, &(HostCall){out, builder, arguments});
  lua_rawgetp(L, function->object_table_index, function->address);
  accel_status status = ACCEL_OK;
  if (lua_pcall(L, 2, 0, top + 1) != LUA_OK)
    status =
        error_set(error, ACCEL_ERROR_INVALID, "%s", lua_isstring(L, -1) ? lua_tostring(L, -1) : "");
  lua_settop(L, top);
  return status;
}

void host_functions_bind(lua_State *L, Request *request, int object_table_index) {
  for (size_t i = 0; i < request->functions.count; i++) {
    accel_function *function = &request->functions.items[i];
    HostFunction *host_function = ARENA_NEW(request->arena, HostFunction);
    *host_function = (HostFunction){L, object_table_index, function->user};
    *function = (accel_function){function->name, call_host_function, host_function};
  }
}
