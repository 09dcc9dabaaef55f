#include "operations/rule_registry.h"

#include "base/caller.h"
#include "dialects/kubernetes/resource_lists.h"
#include "mapping/output_format.h"
#include "mapping/writer.h"
#include "operations/diff/impact/impact.h"
#include "operations/project/changes.h"
#include "operations/suppression/suppression.h"
#include "rules/definition.h"
#include "rules/device/diagnose.h"
#include "rules/device/expect/expect.h"
#include "rules/diff/provider_changes.h"
#include "rules/diff/rules.h"
#include "rules/engine.h"
#include "rules/find/find.h"
#include "rules/fit/fit.h"
#include "rules/fleet.h"
#include "rules/mig/rules.h"
#include "rules/provider_rules.h"
#include "rules/schedule/kubernetes/pod_match.h"
#include "rules/schedule/provider_schedule.h"
#include "rules/schedule/report.h"

/* Appends `new_rules`, which is nullptr or nullptr-terminated, to `rules`. */
static void append_rules(Arena *arena, RuleList *rules, const Rule *const *new_rules) {
  for (; new_rules && *new_rules; new_rules++) *ARRAY_PUSH(arena, rules) = *new_rules;
}

RuleList registry_list_rules(Arena *arena) {
  RuleList rules = {};
  append_rules(arena, &rules, input_rules);
  append_rules(arena, &rules, ignore_list_validation_rules);
  PROVIDER_FOREACH (provider)
    for (const RuleGroup *const *group = provider->rules->groups; group && *group; group++)
      append_rules(arena, &rules, (*group)->rules);
  append_rules(arena, &rules, sandbox_rules);
  append_rules(arena, &rules, engine_rules);
  append_rules(arena, &rules, fleet_rules);
  append_rules(arena, &rules, render_rules);
  OUTPUT_FORMAT_FOREACH (format) append_rules(arena, &rules, format->rules);
  append_rules(arena, &rules, fit_rules);
  append_rules(arena, &rules, schedule_rules);
  append_rules(arena, &rules, pod_resource_rules);
  append_rules(arena, &rules, pod_match_rules);
  PROVIDER_FOREACH (provider) append_rules(arena, &rules, provider_get_schedule(provider)->rules);
  append_rules(arena, &rules, diff_rules);
  PROVIDER_FOREACH (provider) append_rules(arena, &rules, provider_get_changes(provider)->rules);
  append_rules(arena, &rules, impact_rules);
  append_rules(arena, &rules, project_change_rules);
  append_rules(arena, &rules, find_rules);
  append_rules(arena, &rules, mig_rules);
  append_rules(arena, &rules, probe_rules);
  append_rules(arena, &rules, expect_rules);
  return rules;
}

const Rule *registry_find_rule(Arena *arena, const char *id) {
  RuleList rules = registry_list_rules(arena);
  for (size_t i = 0; i < rules.count; i++)
    if (string_equal(rules.items[i]->id, id)) return rules.items[i];
  return nullptr;
}

static bool contains_rule_id(const Rule *const *rules, const char *id) {
  for (; rules && *rules; rules++)
    if (string_equal((*rules)->id, id)) return true;
  return false;
}

bool registry_is_pool_rule(const char *id) {
  PROVIDER_FOREACH (provider)
    for (const RuleGroup *const *group = provider->rules->groups; group && *group; group++)
      if (contains_rule_id((*group)->rules, id)) return true;
  return contains_rule_id(engine_rules, id) || contains_rule_id(fit_rules, id) ||
         contains_rule_id(fleet_rules, id);
}

bool registry_is_reading_rule(const char *id) {
  return contains_rule_id(input_rules, id) || contains_rule_id(sandbox_rules, id);
}

bool registry_is_check_rule(const char *id) {
  return (registry_is_pool_rule(id) && !contains_rule_id(fit_rules, id)) ||
         contains_rule_id(input_rules, id) || contains_rule_id(sandbox_rules, id) ||
         contains_rule_id(pod_resource_rules, id) || contains_rule_id(mig_rules, id);
}

const char *registry_format_unknown_rule_hint(Arena *arena, const char *id) {
  RuleList rules = registry_list_rules(arena);
  FuzzyMatcher matcher = {.query = id};
  for (size_t i = 0; i < rules.count; i++)
    fuzzy_matcher_add_candidate(&matcher, rules.items[i]->id);
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  return suggestion
             ? string_format(arena, "did you mean %s?", suggestion)
             : string_format(arena, "%s lists them", caller_format_call(arena, "explain", nullptr));
}

const Rule *registry_require_rule(Arena *arena, const char *id) {
  const Rule *rule = registry_find_rule(arena, id);
  if (rule) return rule;
  if (!id) id = "";
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "unknown rule %s; %s", string_quote(arena, id),
              registry_format_unknown_rule_hint(arena, id));
}
