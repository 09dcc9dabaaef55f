/* Every built-in rule. */
#ifndef ACCEL_OPERATIONS_RULE_REGISTRY_H
#define ACCEL_OPERATIONS_RULE_REGISTRY_H

#include "document/findings.h"

typedef ARRAY(const Rule *) RuleList;

RuleList registry_list_rules(Arena *arena);
/* Returns the rule with this `id`, or nullptr. */
const Rule *registry_find_rule(Arena *arena, const char *id);
/* Returns whether `id` is a provider's, a workload's or a fleet's rule, which apply to pools that
 * were read completely. */
bool registry_is_pool_rule(const char *id);
/* Returns whether `check` reports all findings of the rule `id`, as opposed to `fit`, `schedule`
 * or another operation. */
bool registry_is_check_rule(const char *id);
/* Returns the hint for an unknown rule `id`. */
const char *registry_format_unknown_rule_hint(Arena *arena, const char *id);
/* Returns the rule with this `id`. Raises ACCEL_ERROR_USAGE, suggesting the closest id, if there is
 * none. */
const Rule *registry_require_rule(Arena *arena, const char *id);

/* Returns whether `id` is a rule on the syntax of an input, or on the run of a definition. */
bool registry_is_reading_rule(const char *id);

#endif
