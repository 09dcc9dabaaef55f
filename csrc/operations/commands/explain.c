#include "report/explain.h"
#include "operations/project/projects.h"
#include "operations/rule_registry.h"

static void add_rule_fields(Arena *arena, Node *map, const Rule *rule) {
  node_add_string(arena, map, "id", rule->id);
  node_add_string(arena, map, "severity", severity_get_name(rule->severity));
  node_add_string(arena, map, "summary", rule->summary);
  node_add_string(arena, map, "reason", rule->reason);
  Node *sources = node_add_list(arena, map, "sources");
  for (size_t i = 0; i < MAX_RULE_SOURCE_COUNT && rule->sources[i]; i++)
    node_append(sources, node_new_string(arena, rule->sources[i]));
}

/* Returns the project's policies as rules, whose source is their declaration. */
static RuleList list_policies(Operation *operation) {
  Arena *arena = operation->rule_context.arena;
  const PolicyList *policies =
      operation->project ? operation->project->file.script.policies : nullptr;
  RuleList rules = {};
  for (size_t i = 0; policies && i < policies->count; i++) {
    Rule *rule = ARENA_NEW(arena, Rule);
    *rule = policies->items[i].rule;
    rule->sources[0] = location_format(arena, policies->items[i].location);
    *ARRAY_PUSH(arena, &rules) = rule;
  }
  return rules;
}

static const Rule *require_rule(Arena *arena, const RuleList *policies, const char *id) {
  for (size_t i = 0; i < policies->count; i++)
    if (string_equal(policies->items[i]->id, id)) return policies->items[i];
  return registry_require_rule(arena, id);
}

static void run_explain(Operation *operation, const void *rule_id) {
  Arena *arena = operation->output_arena, *scratch_arena = operation->rule_context.arena;
  const RuleList policies = list_policies(operation);
  if (rule_id) {
    add_rule_fields(arena, operation->result_value,
                    require_rule(scratch_arena, &policies, rule_id));
    return;
  }
  RuleList rules = registry_list_rules(scratch_arena);
  for (size_t i = 0; i < policies.count; i++)
    *ARRAY_PUSH(scratch_arena, &rules) = policies.items[i];
  Node *rule_list = node_add_list(arena, operation->result_value, "rules");
  for (size_t i = 0; i < rules.count; i++)
    add_rule_fields(arena, node_append(rule_list, node_new(arena, NODE_MAP)), rules.items[i]);
}

accel_status accel_explain(accel_result **out, accel_context *context, const char *rule,
                           accel_error *error) {
  return operation_run(out, context, nullptr, error, explain_formats, run_explain, rule);
}
