#include "lua/sandbox/policies/call.h"

#include "lua/binding/convert.h"
#include "lua/sandbox/policies/subject.h"
#include "rules/definition.h"

PolicyOutcome policy_read_results(lua_State *L, const Policy *policy, Arena *arena) {
  PolicyOutcome outcome = {.policy = policy};
  if (lua_isnil(L, -2)) return outcome;
  /* False is ambiguous: it could mean "no violation" or "not acceptable". */
  if (lua_type(L, -2) != LUA_TSTRING)
    binding_raise_located_error(
        L, policy->location, &rule_lua_error,
        "return a message and an optional hint for a violation, and nothing otherwise",
        "policy %s returned %s", policy->rule.id, convert_describe_value(L, -2, arena));
  outcome.message = binding_sanitize_message(arena, lua_tostring(L, -2));
  if (lua_type(L, -1) == LUA_TSTRING)
    outcome.hint = binding_sanitize_message(arena, lua_tostring(L, -1));
  return outcome;
}

static void push_argument(lua_State *L, const PolicyArgument *argument) {
  if (!argument->is_list) {
    subject_push(L, argument->subjects);
    return;
  }
  lua_newtable(L);
  for (size_t i = 0; i < argument->count; i++) {
    subject_push(L, &argument->subjects[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

/* `error` was raised by a table of subject_push. */
static PolicyOutcome parse_unknown_value_error(Arena *arena, const Policy *policy,
                                               const char *error) {
  const char *newline = strrchr(error, '\n');
  if (!newline) newline = strchr(error, '\0'); /* The key contains a NUL. */
  const char *key = string_copy_slice(arena, error, (size_t)(newline - error));
  return (PolicyOutcome){policy, binding_sanitize_message(arena, key),
                         *newline && newline[1] ? string_copy(arena, newline + 1) : nullptr,
                         .is_unchecked = true};
}

static PolicyOutcome call_policy(lua_State *L, const PolicyCall *call, const Policy *policy) {
  Sandbox *sandbox = sandbox_from_state(L);
  sandbox->fallback_location = policy->location;
  /* has_read_sensitive_value is never reset, since a variable may keep the value. */
  sandbox->has_read_unknown_value = false;
  limiter_check_timeout(L);
  lua_rawgeti(L, LUA_REGISTRYINDEX, policy->function_ref);
  push_argument(L, &call->argument); /* A copy for each policy, which may modify it. */
  sandbox->is_in_guarded_policy = true;
  const int status = lua_pcall(L, 1, 2, 0);
  sandbox->is_in_guarded_policy = false;
  if (status == LUA_OK) return policy_read_results(L, policy, call->arena);
  if (!sandbox->has_read_unknown_value || !lua_isstring(L, -1)) lua_error(L);
  /* The policy may have computed the key from the sensitive value. */
  return parse_unknown_value_error(
      call->arena, policy, sandbox->has_read_sensitive_value ? "value" : lua_tostring(L, -1));
}

void policy_call_run(lua_State *L, PolicyCall *call) {
  const Sandbox *sandbox = sandbox_from_state(L);
  const int top = lua_gettop(L);
  for (; call->policy_index < sandbox->policies.count; call->policy_index++) {
    const Policy *policy = &sandbox->policies.items[call->policy_index];
    if (!policy_accepts_argument(policy, &call->argument)) continue;
    PolicyOutcome outcome = call_policy(L, call, policy);
    outcome.has_read_sensitive_value = sandbox->has_read_sensitive_value;
    if (outcome.message) *ARRAY_PUSH(call->arena, &call->outcomes) = outcome;
    lua_settop(L, top);
  }
}
