/* Runs a definition in a new Lua state. It runs as a coroutine, which retains its stack after an
 * error, so even an allocation failure has a line number. */
#include "lua/sandbox/sandbox.h"

#include "eval/variables.h"
#include "lua/binding/core.h"
#include "lua/binding/push_node.h"
#include "lua/binding/results.h"
#include "lua/sandbox/chunks.h"
#include "lua/sandbox/policies/policies.h"
#include "lua/sandbox/policies/subject.h"
#include "lua/sandbox/result.h"
#include "lua/sandbox/stdlib/stdlib.h"
#include "rules/definition.h"
#include "syntax/fix.h"
#include "syntax/fix/lua.h"

enum { MAX_ERROR_COUNT = 10000, DEEP_RECURSION_THRESHOLD = 1000 };

static const Source *push_frame_source(lua_State *L, BindingContext *binding,
                                       const lua_Debug *frame) {
  const Source *source = chunk_get_source((Sandbox *)binding, frame);
  if (source) lua_pushnil(L); /* The read context's arena owns the source. */
  return source;
}

/* Records `finding` and returns, so that one run finds all errors. An error repeated in a loop is
 * reported once. */
static void record_error(lua_State *L, BindingContext *binding, Arena *arena,
                         const Finding *finding) {
  Sandbox *sandbox = (Sandbox *)binding;
  const SourceLocation location =
      finding->location.source ? finding->location : sandbox->fallback_location;
  const char *error_key =
      string_format(arena, "%p:%u:%s", (void *)location.source, location.line, finding->message);
  if (hash_map_get(&sandbox->reported_errors, error_key)) return;
  if (sandbox->reported_errors.count == MAX_ERROR_COUNT) {
    findings_add(sandbox->read_context->findings, &rule_limit, location,
                 "the definition was stopped at the limit of %d errors", MAX_ERROR_COUNT)
        ->is_unsuppressible = true;
    binding_abort(L);
  }
  hash_map_put(sandbox->arena, &sandbox->reported_errors, string_copy(sandbox->arena, error_key),
               sandbox);
  findings_add(sandbox->read_context->findings, finding->rule, location, "%s", finding->message)
      ->is_unsuppressible = true;
  if (finding->hint) findings_set_hint(sandbox->read_context->findings, "%s", finding->hint);
  if (finding->fix.lua_proposal)
    findings_propose_fix(sandbox->read_context->findings, *finding->fix.lua_proposal);
}

static int call_operation(lua_State *L) {
  const LuaDefinition *definition = sandbox_from_state(L)->definition;
  Request *request = core_parse_request(L, FRONTEND_LUA_SANDBOX);
  definition->prepare_request(definition, request);
  request_run(request);
  if (request->operation->get_lua_value)
    binding_push_node(L, request->operation->get_lua_value(request));
  else
    results_push_table(L, request->result);
  return 1;
}

typedef struct {
  const LuaDefinition *definition;
  const accel_function *function;
  Arena *arena;
  const Node *arguments;
  const Node *return_value;
} HostCall;

static void execute_host_call(void *data) {
  HostCall *call = data;
  call->return_value = call->definition->call_host_function(call->definition, call->arena,
                                                            call->function, call->arguments);
}

/* Calls the host function in its upvalue. Catches an error and raises it again, so that Lua never
 * unwinds in the host's locale. */
static int call_host_function(lua_State *L) {
  const Sandbox *sandbox = sandbox_from_state(L);
  HostCall call = {.definition = sandbox->definition,
                   .function = lua_touserdata(L, lua_upvalueindex(1))};
  call.arguments = core_convert_arguments(L, &call.arena);
  uselocale(sandbox->host_locale);
  const accel_status status =
      error_handler_call_protected(call.arena->handler, execute_host_call, &call);
  uselocale(sandbox->c_locale);
  if (status != ACCEL_OK) RAISE_ERROR(call.arena, status, "%s", call.arena->handler->error.message);
  binding_push_node(L, call.return_value);
  return 1;
}

static void push_sandbox_core_module(lua_State *L, Sandbox *sandbox) {
  const accel_options *options = sandbox->definition->options;
  core_push_module(L, &sandbox->binding, FRONTEND_LUA_SANDBOX, call_operation);
  lua_pushcfunction(L, policies_declare);
  lua_setfield(L, -2, "policy");
  lua_pushcfunction(L, subject_stop_policy);
  lua_setfield(L, -2, "stop_policy");
  /* accel.vars is a plain table, so reads are not observed. */
  NODE_FOREACH (variable, sandbox->read_context->variables) variable_mark_used(variable);
  binding_push_node(L, sandbox->read_context->variables);
  lua_setfield(L, -2, "vars");
  lua_getfield(L, -1, "host");
  for (size_t i = 0; i < options->function_count; i++) {
    lua_pushlightuserdata(L, (void *)&options->functions[i]);
    lua_pushcclosure(L, call_host_function, 1);
    lua_setfield(L, -2, options->functions[i].name);
  }
  lua_pop(L, 1);
}

/* While Lua is running, errors raised on accel's own arenas must unwind through it. */
static void unwind_through_lua(ErrorHandler *, void *L) {
  sandbox_from_state(L)->has_internal_error = true;
  binding_abort(L);
}

void sandbox_run_chunk(lua_State *L) {
  Sandbox *sandbox = sandbox_from_state(L);
  push_sandbox_core_module(L, sandbox);
  chunk_push_require(L);
  stdlib_open(L);
  chunk_load(L, sandbox->definition->source);
  limiter_install_hook(L);
  lua_call(L, 0, LUA_MULTRET);
}

static int run_definition(lua_State *L) {
  sandbox_run_chunk(L);
  if (sandbox_from_state(L)->definition->policy_targets)
    policies_check_targets(L);
  else
    result_emit_records(L);
  return 0;
}

static int push_thread(lua_State *L) {
  lua_newthread(L);
  return 1;
}

/* Returns the location at which `thread` stopped. Allocates nothing. */
static SourceLocation get_stop_location(const Sandbox *sandbox, lua_State *thread) {
  if (sandbox->compile_stop_location.source) return sandbox->compile_stop_location;
  lua_Debug frame;
  for (int level = 0; thread && lua_getstack(thread, level, &frame); level++) {
    lua_getinfo(thread, "Sl", &frame);
    const Source *source = chunk_get_source(sandbox, &frame);
    if (source) return (SourceLocation){.source = source, .line = (uint32_t)frame.currentline};
  }
  return sandbox->fallback_location;
}

static void report_lua_error(Sandbox *sandbox, lua_State *thread) {
  const char *message = "the definition raised an error that is not a string";
  SourceLocation location = {};
  if (lua_type(thread, -1) == LUA_TSTRING) {
    message = lua_tostring(thread, -1);
    location = chunk_parse_location(sandbox, &message);
  }
  findings_add(sandbox->read_context->findings, &rule_lua_error,
               location.source ? location : get_stop_location(sandbox, thread), "%s",
               binding_sanitize_message(sandbox->arena, message));
  const char *hint = stdlib_get_omitted_function_hint(sandbox->arena, message);
  if (hint) findings_set_hint(sandbox->read_context->findings, "%s", hint);
}

static void report_failure(Sandbox *sandbox, lua_State *thread, int status) {
  const ResourceLimiter *limiter = &sandbox->limiter;
  const accel_error *cause = &sandbox->arena->handler->error;
  if (sandbox->has_internal_error) RAISE_ERROR(sandbox->arena, cause->status, "%s", cause->message);
  if (sandbox->binding.is_out_of_memory ||
      (status == LUA_ERRMEM && limiter->allocation_failure == ALLOCATION_FAILURE_HOST_ALLOCATOR))
    RAISE_ERROR(sandbox->arena, ACCEL_ERROR_MEMORY, "out of memory");
  Findings *findings = sandbox->read_context->findings;
  if (limiter->has_timed_out ||
      (status == LUA_ERRMEM && limiter->allocation_failure != ALLOCATION_FAILURE_NONE)) {
    lua_Debug frame;
    limiter_report_violation(limiter, findings, get_stop_location(sandbox, thread),
                             thread && lua_getstack(thread, DEEP_RECURSION_THRESHOLD, &frame));
  } else if (sandbox->reported_errors.count == 0) {
    report_lua_error(sandbox, thread);
  } else {
    return; /* The failure is one of the reported errors, or a consequence of one. */
  }
  findings->items[findings->count - 1].is_unsuppressible = true;
}

static void close_lua_state(void *data) {
  Sandbox *sandbox = data;
  if (sandbox->main_state) lua_close(sandbox->main_state);
  slab_close(&sandbox->limiter.slab);
  if (sandbox->c_locale) freelocale(sandbox->c_locale);
}

/* Runs `function` in the "C" locale, since Lua's number formats, comparisons and letter case
 * depend on the locale. */
static int resume_thread(Sandbox *sandbox, lua_State *thread, lua_CFunction function) {
  ErrorHandler *handler = sandbox->arena->handler;
  const Unwinder outer_unwinder =
      error_handler_push(handler, (Unwinder){unwind_through_lua, thread});
  sandbox->host_locale = uselocale(sandbox->c_locale);
  lua_settop(thread, 0);
  lua_pushcfunction(thread, function);
  int result_count, status = lua_resume(thread, sandbox->main_state, 0, &result_count);
  uselocale(sandbox->host_locale);
  error_handler_pop(handler, outer_unwinder);
  return status;
}

/* Creates the Lua state and returns a new thread, or nullptr if allocation fails. */
static lua_State *create_thread(Sandbox *sandbox) {
  lua_State *L = sandbox->main_state = lua_newstate(limiter_allocate, &sandbox->limiter);
  if (!L) return nullptr;
  *(Sandbox **)lua_getextraspace(L) = sandbox;
  lua_pushcfunction(L, push_thread);
  return lua_pcall(L, 0, 1, 0) == LUA_OK ? lua_tothread(L, -1) : nullptr;
}

Sandbox *sandbox_new(const LuaDefinition *definition, ReadContext *context,
                     DeclaredPolicies *declared_policies) {
  Arena *arena = arena_new_child(context->arena);
  Sandbox *sandbox = ARENA_NEW(arena, Sandbox);
  *sandbox = (Sandbox){.limiter = limiter_make(&definition->options->limits, &arena->allocator),
                       .definition = definition,
                       .read_context = context,
                       .arena = arena,
                       .operation_policies = declared_policies,
                       .fallback_location = {.source = definition->source, .line = 1}};
  sandbox->binding =
      (BindingContext){.allocator = &arena->allocator,
                       .max_values_per_conversion = sandbox->limiter.limits.result_values,
                       .caller = {arena->handler->caller.interface, .is_in_lua_definition = true},
                       .push_frame_source = push_frame_source,
                       .report_error = record_error,
                       .check_timeout = limiter_check_timeout};
  arena_defer(arena, close_lua_state, sandbox);
  sandbox->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!sandbox->c_locale) RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  return sandbox;
}

/* Discards the state that an error left in the thread and the limiter. */
static void reset_after_error(Sandbox *sandbox) {
  if (!sandbox->has_failed) return;
  lua_resetthread(sandbox->thread);
  sandbox->reported_errors = (HashMap){};
  sandbox->limiter.allocation_failure = ALLOCATION_FAILURE_NONE;
}

bool sandbox_call(Sandbox *sandbox, lua_CFunction function, void *data) {
  reset_after_error(sandbox);
  if (!sandbox->main_state) sandbox->thread = create_thread(sandbox);
  sandbox->call_data = data;
  const int status =
      sandbox->thread ? resume_thread(sandbox, sandbox->thread, function) : LUA_ERRMEM;
  sandbox->has_failed = status != LUA_OK;
  if (sandbox->has_failed) report_failure(sandbox, sandbox->thread, status);
  return !sandbox->has_failed;
}

bool sandbox_run(const LuaDefinition *definition, ReadContext *context,
                 DeclaredPolicies *declared_policies) {
  Sandbox *sandbox = sandbox_new(definition, context, declared_policies);
  const size_t first_finding_index = context->findings->count;
  sandbox_call(sandbox, run_definition, nullptr);
  lua_record_read_fields(context->findings, first_finding_index, sandbox->chunk_sources.items,
                         sandbox->chunk_sources.count);
  declared_policies->is_incomplete |= !sandbox->has_definition_returned;
  const bool has_searched_root = sandbox->has_searched_require_root;
  arena_free(sandbox->arena);
  return has_searched_root;
}
