#include "lua/sandbox/policies/policies.h"

#include "lua/binding/metadata.h"
#include "lua/binding/pools.h"
#include "lua/binding/push_node.h"
#include "lua/sandbox/policies/call.h"
#include "lua/sandbox/policies/jobs.h"
#include "model/redact.h"
#include "rules/definition.h"

static bool is_valid_policy_id(const char *id) {
  size_t length = strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-_./");
  return char_is_lower(*id) && !id[length] && length <= 64;
}

static void read_policy_option(lua_State *L, Policy *policy, const Node *option) {
  Arena *arena = sandbox_from_state(L)->read_context->arena;
  const char *value = node_as_string(option);
  if (string_equal(option->key, "over") &&
      (string_equal(value, "each") || string_equal(value, "all"))) {
    policy->receives_list = string_equal(value, "all");
    return;
  }
  if (string_equal(option->key, "subject") &&
      (string_equal(value, "pool") || string_equal(value, "job"))) {
    policy->subject_kind = string_equal(value, "job") ? SUBJECT_JOB : SUBJECT_POOL;
    return;
  }
  if (string_equal(option->key, "summary") && value) {
    policy->rule.summary = binding_sanitize_message(arena, string_copy(arena, value));
    return;
  }
  for (int severity = ACCEL_SEVERITY_NOTE; severity <= ACCEL_SEVERITY_ERROR; severity++) {
    if (!string_equal(option->key, "severity") || !string_equal(value, severity_get_name(severity)))
      continue;
    policy->rule.severity = severity;
    return;
  }
  binding_raise_error(
      L, &rule_lua_error,
      "severity is \"error\", \"warning\" or \"note\", over is \"each\" or \"all\", subject is "
      "\"pool\" or \"job\", and summary is a string",
      "policy %s has an invalid option", policy->rule.id);
}

int policies_declare(lua_State *L) {
  Sandbox *sandbox = sandbox_from_state(L);
  const char *id = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  if (!lua_isnoneornil(L, 3)) luaL_checktype(L, 3, LUA_TTABLE);
  binding_check_argument_count(L, "policy", 0, 3);
  lua_settop(L, 3);
  Arena *arena = binding_push_scratch_arena(L);
  if (!is_valid_policy_id(id))
    binding_raise_error(L, &rule_lua_error, "use a short lower-case name, such as \"team-label\"",
                        "%s cannot be a policy's id",
                        string_quote(arena, binding_sanitize_message(arena, id)));
  if (sandbox->has_definition_returned)
    binding_raise_error(L, &rule_lua_error, nullptr,
                        "policy %s is declared after the definition returned", id);
  Policy policy = {
      .rule = {.id = string_copy(sandbox->read_context->arena, id),
               .severity = ACCEL_SEVERITY_ERROR,
               .summary = "The input satisfies a policy of its definition, project or host",
               .reason = "A call to accel.policy declares this rule.",
               .sources = {"docs/reference/lua.md"}},
      .location = binding_push_caller_location(L),
  };
  limiter_check_list_length(L, sandbox->policies.count * sizeof policy);
  NODE_FOREACH (option, convert_to_node(L, 3, arena, "options"))
    read_policy_option(L, &policy, option);
  lua_pushvalue(L, 2);
  policy.function_ref = luaL_ref(L, LUA_REGISTRYINDEX);
  *ARRAY_PUSH(sandbox->read_context->arena, &sandbox->policies) = policy;
  hash_map_add_key(sandbox->operation_policies->arena, &sandbox->operation_policies->ids, id);
  return 0;
}

typedef struct {
  Sandbox *sandbox;
  Converter *converter;
  int list_index;
  PolicyViolations violations;
} PolicyRun;

/* Calls `policy` on the value on top of the stack, without popping it. */
static void apply_policy(PolicyRun *run, lua_State *L, const Policy *policy,
                         lua_Integer pool_index) {
  Sandbox *sandbox = run->sandbox;
  sandbox->fallback_location = policy->location;
  limiter_check_timeout(L);
  lua_rawgeti(L, LUA_REGISTRYINDEX, policy->function_ref);
  lua_pushvalue(L, -2);
  lua_call(L, 1, 2);
  const PolicyOutcome outcome = policy_read_results(L, policy, sandbox->arena);
  if (outcome.message) {
    const size_t length = strlen(outcome.message) + (outcome.hint ? strlen(outcome.hint) : 0);
    converter_consume_budget(run->converter, (outcome.hint ? 3 : 2) + length / sizeof(Node));
    *ARRAY_PUSH(sandbox->arena, &run->violations) =
        (PolicyViolation){pool_index, policy, outcome.message, outcome.hint};
  }
  lua_pop(L, 2);
}

static void apply_policies_at_index(PolicyRun *run, lua_State *L, lua_Integer pool_index) {
  const Sandbox *sandbox = run->sandbox;
  for (size_t i = 0; i < sandbox->policies.count; i++) {
    const Policy *policy = &sandbox->policies.items[i];
    if (policy->subject_kind != SUBJECT_POOL || policy->receives_list != (pool_index == 0))
      continue;
    if (policy->receives_list) { /* Pass a copy of the list, since the policy may sort it. */
      Converter converter = converter_make(L, sandbox->arena, policy->location);
      pools_flatten(&converter, run->list_index, FLATTEN_POOLS, &rule_lua_result, "the result");
    } else {
      lua_rawgeti(L, run->list_index, pool_index);
    }
    if (policy->receives_list || !metadata_get(L, -1)->has_errors)
      apply_policy(run, L, policy, pool_index);
    lua_pop(L, 1);
  }
}

PolicyViolations policies_apply(Converter *converter, int list_index, bool is_list_complete) {
  lua_State *L = converter->L;
  PolicyRun run = {sandbox_from_state(L), converter, .list_index = list_index};
  const lua_Integer pool_count = (lua_Integer)lua_rawlen(L, list_index);
  for (lua_Integer i = is_list_complete ? 0 : 1; i <= pool_count; i++)
    apply_policies_at_index(&run, L, i);
  return run.violations;
}

Finding *policies_report_violation(Findings *findings, const PolicyViolation *violation,
                                   const Pool *pool) {
  Finding *finding =
      findings_add(findings, &violation->policy->rule,
                   pool ? pool->location : violation->policy->location, "%s", violation->message);
  if (violation->hint) findings_set_hint(findings, "%s", violation->hint);
  return finding;
}

static void report_target_violation(const Sandbox *sandbox, const PolicyViolation *violation) {
  const accel_options *options = sandbox->definition->options;
  const PoolList *pools = &sandbox->definition->policy_targets->pools;
  const Pool *pool = violation->pool_index ? pools->items[violation->pool_index - 1] : nullptr;
  Findings *findings = sandbox->read_context->findings;
  Finding *finding = policies_report_violation(findings, violation, pool);
  /* Only the host's own `ignore` option applies. */
  finding->is_unsuppressible =
      !name_list_contains((NameList){options->ignore, options->ignore_count}, finding->rule->id);
  if (pool) pool_adopt_last_finding(pool, (size_t)violation->pool_index, findings);
}

void policies_check_targets(lua_State *L) {
  Sandbox *sandbox = sandbox_from_state(L);
  const PolicyTargets *targets = sandbox->definition->policy_targets;
  sandbox->has_definition_returned = true;
  if (!sandbox->policies.count)
    binding_raise_located_error(L, sandbox->fallback_location, &rule_lua_result,
                                "call accel.policy(id, check) in it",
                                "the host's policy file declares no policy");
  lua_settop(L, 0);
  binding_push_node(L, targets->pool_tables);
  Converter converter = converter_make(L, sandbox->arena, sandbox->fallback_location);
  const PolicyViolations violations = policies_apply(&converter, 1, targets->is_complete);
  for (size_t i = 0; i < violations.count; i++)
    report_target_violation(sandbox, &violations.items[i]);
  job_policies_check_targets(&converter);
}
