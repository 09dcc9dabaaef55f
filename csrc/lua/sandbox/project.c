#include "lua/sandbox/project.h"

#include "lua/binding/convert.h"
#include "lua/sandbox/definition.h"
#include "lua/sandbox/policies/call.h"
#include "lua/sandbox/result.h"
#include "rules/definition.h"

/* What each pool or job adds to the limits, so that they allow a linear policy on any input. */
enum { MS_PER_SUBJECT = 1, MEMORY_BYTES_PER_SUBJECT = 8192, VALUES_PER_SUBJECT = 1000 };

static int run_project_file(lua_State *L) {
  Sandbox *sandbox = sandbox_from_state(L);
  ProjectScript *script = sandbox->call_data;
  sandbox_run_chunk(L);
  sandbox->has_definition_returned = true;
  script->return_location = sandbox->fallback_location =
      result_find_return_location(script->source);
  if (lua_gettop(L) > 1)
    binding_raise_located_error(L, sandbox->fallback_location, &rule_lua_result, nullptr,
                                "expected one table of options, got %d values", lua_gettop(L));
  if (lua_isnoneornil(L, 1)) return 0;
  Converter converter = converter_make(L, script->context.arena, sandbox->fallback_location);
  script->returned_value = converter_copy_value(&converter, 1, "the result");
  return 0;
}

static int run_policy_call(lua_State *L) {
  policy_call_run(L, sandbox_from_state(L)->call_data);
  return 0;
}

/* Disables the policy that raised an error or, after a timeout, all policies. */
static void disable_failed_policies(Sandbox *sandbox, size_t policy_index) {
  for (size_t i = 0; i < sandbox->policies.count; i++)
    sandbox->policies.items[i].has_failed |= i == policy_index || sandbox->limiter.has_timed_out;
  sandbox->operation_policies->is_incomplete = true;
}

static PolicyOutcomeList apply_policies(ProjectScript *script, Arena *arena,
                                        PolicyArgument argument) {
  Sandbox *sandbox = script->sandbox;
  ResourceLimiter *limiter = &sandbox->limiter;
  Findings *findings = script->context.findings;
  limiter_add_memory(limiter, argument.count * MEMORY_BYTES_PER_SUBJECT);
  sandbox->binding.max_values_per_conversion =
      limiter->limits.result_values + argument.count * VALUES_PER_SUBJECT;
  limiter_resume_clock(limiter, argument.count * MS_PER_SUBJECT);
  PolicyCall call = {argument, .arena = arena};
  while (policies_accept_argument(&sandbox->policies, &argument)) {
    const size_t first_finding_index = findings->count;
    const bool has_returned = sandbox_call(sandbox, run_policy_call, &call);
    /* Lua's errors may quote a value. */
    for (size_t i = first_finding_index; sandbox->has_read_sensitive_value && i < findings->count;
         i++)
      finding_redact(findings->arena, &findings->items[i]);
    if (has_returned) break;
    disable_failed_policies(sandbox, call.policy_index);
  }
  limiter_pause_clock(limiter);
  return call.outcomes;
}

void project_script_run(Operation *operation, ProjectScript *script) {
  Arena *arena = script->context.arena;
  accel_options *options = ARENA_NEW(arena, accel_options);
  *options = *operation->options;
  LuaDefinition *definition = ARENA_NEW(arena, LuaDefinition);
  *definition = definition_make(operation, script->source, script->directory);
  definition->options = options;
  definition->second_require_root = script->root;
  Sandbox *sandbox = sandbox_new(definition, &script->context, &operation->declared_policies);
  script->sandbox = sandbox;
  script->policies = &sandbox->policies;
  script->apply_policies = apply_policies;
  sandbox_call(sandbox, run_project_file, script);
  limiter_pause_clock(&sandbox->limiter);
  for (size_t i = 0; i < sandbox->chunk_sources.count; i++)
    if (sandbox->chunk_sources.items[i])
      *ARRAY_PUSH(arena, &script->required_paths) = sandbox->chunk_sources.items[i]->name;
}
