/* accel.core, for a Lua state that is not a sandbox. */
#include "base/buffer.h"
#include "document/builtin_files.h"
#include "lua/binding/core.h"
#include "lua/binding/metadata.h"
#include "lua/binding/push_node.h"
#include "lua/binding/results.h"
#include "lua/module/host_functions.h"
#include "lua/module/inputs.h"
#include "lua/module/sources.h"
#include "rules/definition.h"

/* Each level may run a definition, which has its own allowance of C stack. */
enum { MAX_CALL_DEPTH = 8 };

/* Its address is the registry key of the ModuleState. */
static const char module_registry_key;

typedef struct {
  BindingContext binding;
  accel_context *context; /* Created on first use. */
  int call_depth;         /* The number of active operations; a host function may call another. */
} ModuleState;

/* Escapes control characters: a message may quote an untrusted file, and `assert` prints it to a
 * terminal. */
static void push_escaped_message(lua_State *L, Arena *arena, const char *text) {
  Buffer escaped = buffer_make(arena);
  buffer_append_escaped(&escaped, text);
  lua_pushstring(L, buffer_get_string(&escaped));
}

static void raise_finding(lua_State *L, BindingContext *, Arena *arena, const Finding *finding) {
  push_escaped_message(L, arena, finding_format(arena, finding));
  lua_error(L);
}

static void print_to_standard_error(const char *line, void *) {
  lua_writestringerror("%s\n", line);
}

typedef struct {
  ModuleState *module;
  Request *request;
  const Node *lua_value; /* Set if the operation has `get_lua_value`. */
} ModuleCall;

static void execute_call(void *data) {
  ModuleCall *call = data;
  Request *request = call->request;
  accel_error *error = &request->error;
  if (call->module->call_depth > MAX_CALL_DEPTH)
    RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE,
                "%s: calls from host functions nest deeper than the limit of %d levels",
                request->operation->name, MAX_CALL_DEPTH);
  if (!call->module->context &&
      accel_context_new(&call->module->context, nullptr, error) != ACCEL_OK)
    RAISE_ERROR(request->arena, error->status, "%s", error->message);
  request->context = call->module->context;
  request->options.print = print_to_standard_error;
  request_run(request);
  if (request->operation->get_lua_value)
    call->lua_value = request->operation->get_lua_value(request);
}

/* Attaches the location of each of `tables`, and its item of `sensitive_fields`, which may be
 * nullptr, to its copy in the list on top of the stack. */
static void attach_list_metadata(lua_State *L, const Node *tables,
                                 const FieldSet *sensitive_fields) {
  const int list_index = lua_gettop(L);
  const Source *copied_source = nullptr;
  Locator locator = {};
  lua_Integer index = 0;
  NODE_FOREACH (table, tables) {
    index++;
    const SourceLocation location = location_resolve(table->location);
    if (!location.source) continue;
    if (location.source != copied_source) {
      lua_settop(L, list_index);
      sources_push_copy(L, copied_source = location.source);
    }
    locator_seek(&locator, location);
    lua_rawgeti(L, list_index, index);
    lua_pushvalue(L, list_index + 1);
    metadata_attach(
        L, (TableMetadata){.tag = metadata_intern_tag(table->tag),
                           .location = {.source = lua_touserdata(L, -1),
                                        .line = locator.line,
                                        .is_sensitive = table->location.is_sensitive},
                           .sensitive_fields = sensitive_fields ? sensitive_fields[index - 1] : 0});
    lua_pop(L, 1);
  }
  lua_settop(L, list_index);
}

/* `value` is a loaded config or list of pools, and its copy is on top of the stack. */
static void attach_loaded_metadata(lua_State *L, const Node *value,
                                   const FieldSet *sensitive_fields_by_pool) {
  if (!string_equal(value->tag, TAG_CONFIG)) {
    attach_list_metadata(L, value, sensitive_fields_by_pool);
    return;
  }
  lua_getfield(L, -1, "pools");
  attach_list_metadata(L, node_get(value, "pools"), sensitive_fields_by_pool);
  lua_getfield(L, -2, "jobs");
  attach_list_metadata(L, node_get(value, "jobs"), nullptr);
  lua_pop(L, 2);
}

/* Raises usage and memory errors. For any other failure, returns nil, a message, a status name and,
 * if the inputs were checked, the result. */
static int return_failure(lua_State *L, const Request *request, accel_status status) {
  Arena *arena = request->arena;
  if (status == ACCEL_ERROR_USAGE || status == ACCEL_ERROR_MEMORY)
    RAISE_ERROR(arena, status, "%s", arena->handler->error.message);
  luaL_pushfail(L);
  push_escaped_message(L, arena, arena->handler->error.message);
  lua_pushstring(L, accel_status_name(status));
  if (!request->result) return 3;
  results_push_table(L, request->result);
  lua_pushboolean(L, false); /* An omission fails the call, but not the check. */
  lua_setfield(L, -2, "ok");
  return 4;
}

static int call_operation(lua_State *L) {
  Request *request = core_parse_request(L, FRONTEND_LUA_MODULE);
  host_functions_bind(L, request, lua_gettop(L));
  Arena *arena = request->arena;
  ModuleCall call = {.module = (ModuleState *)binding_get_context(L), .request = request};
  call.module->call_depth++;
  const accel_status status = error_handler_call_protected(arena->handler, execute_call, &call);
  call.module->call_depth--;
  if (status != ACCEL_OK) return return_failure(L, request, status);
  if (!request->operation->get_lua_value) {
    results_push_table(L, request->result);
    return 1;
  }
  binding_push_node(L, call.lua_value);
  if (request->sensitive_fields_by_pool)
    attach_loaded_metadata(L, call.lua_value, request->sensitive_fields_by_pool);
  if (request->error.status == ACCEL_OK) return 1;
  push_escaped_message(L, arena, request->error.message);
  return 2;
}

static int reject_policy_call(lua_State *L) {
  binding_raise_error(L, &rule_lua_error, "pass the file's path to accel.check or accel.load",
                      "a policy is applied only when accel runs the definition");
}

static int free_module_state(lua_State *L) {
  ModuleState *module = lua_touserdata(L, 1);
  accel_context_free(module->context);
  module->context = nullptr;
  return 0;
}

/* A Lua state has one ModuleState, even if the module is loaded more than once. */
static ModuleState *get_or_create_module_state(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &module_registry_key) == LUA_TNIL) {
    sources_init_cache(L);
    *(ModuleState *)lua_newuserdatauv(L, sizeof(ModuleState), 0) =
        (ModuleState){.binding = {.max_values_per_conversion = DEFAULT_MAX_RESULT_VALUES,
                                  .caller = {.interface = CALLER_LUA},
                                  .is_trusted = true,
                                  .push_frame_source = sources_push_frame_source,
                                  .report_error = raise_finding}};
    lua_createtable(L, 0, 1);
    lua_pushcfunction(L, free_module_state);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &module_registry_key);
  }
  return lua_touserdata(L, -1);
}

ACCEL_API int luaopen_accel_core(lua_State *L) {
  luaL_checkversion(L);
  core_push_module(L, &get_or_create_module_state(L)->binding, FRONTEND_LUA_MODULE, call_operation);
  inputs_register_constructors(L);
  lua_pushcfunction(L, reject_policy_call);
  lua_setfield(L, -2, "policy");
  return 1;
}

static int load_builtin_module(lua_State *L) {
  const Source *file = lua_touserdata(L, lua_upvalueindex(1));
  const char *chunk_name = lua_pushfstring(L, "@%s", file->name);
  if (luaL_loadbufferx(L, file->text, file->length, chunk_name, "t") != LUA_OK) lua_error(L);
  lua_call(L, 0, 1);
  return 1;
}

static int register_preloaders(lua_State *L) {
  luaL_checkversion(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, luaopen_accel_core);
  lua_setfield(L, 1, "accel.core");
  for (const Source *file = builtin_files; file->name; file++) {
    const char *path = string_strip_prefix(file->name, "lua/");
    if (!path) continue;
    const char *suffix = string_ends_with(path, "/init.lua") ? "/init.lua" : ".lua";
    const char *module_name = luaL_gsub(L, luaL_gsub(L, path, suffix, ""), "/", ".");
    lua_pushlightuserdata(L, (void *)file);
    lua_pushcclosure(L, load_builtin_module, 1);
    lua_setfield(L, 1, module_name);
    lua_settop(L, 1);
  }
  return 0;
}

accel_status accel_preload(lua_State *state, accel_error *error) {
  if (!state) return error_set(error, ACCEL_ERROR_USAGE, "accel_preload: state must not be NULL");
  if (!lua_checkstack(state, 1)) return error_set(error, ACCEL_ERROR_MEMORY, "out of memory");
  lua_pushcfunction(state, register_preloaders);
  int lua_status = lua_pcall(state, 0, 0, 0);
  if (lua_status == LUA_OK) return ACCEL_OK;
  accel_status status =
      error_set(error, lua_status == LUA_ERRMEM ? ACCEL_ERROR_MEMORY : ACCEL_ERROR_USAGE, "%s",
                lua_type(state, -1) == LUA_TSTRING ? lua_tostring(state, -1) : "Lua failed");
  lua_pop(state, 1);
  return status;
}
