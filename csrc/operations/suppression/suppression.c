#include "operations/suppression/suppression.h"

#include "catalog/catalog.h"
#include "mapping/writer.h"
#include "operations/rule_registry.h"
#include "operations/suppression/comments.h"
#include "operations/suppression/unused.h"

static const Rule rule_unknown_rule = {
    .id = "unknown-rule",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The ignore list of a pool or job names rules or policies",
    .reason = "An id that no rule has suppresses nothing. It is only a note, since it may name a "
              "policy that this run does not declare.",
    .sources = {"docs/reference/check.md"},
};

const Rule *const ignore_list_validation_rules[] = {&rule_unknown_rule, &rule_unused_ignore,
                                                    nullptr};

/* Marks each matching directive as used, since either would be needed without the other. */
static bool is_suppressed_by_comment(Operation *operation, SourceLocation location,
                                     const char *rule_id) {
  const CommentScopes scopes = suppression_list_comment_scopes(operation, location);
  bool is_suppressed = false;
  for (size_t i = 0; i < scopes.count; i++) {
    const CommentScope *scope = &scopes.items[i];
    SuppressionDirective *directive =
        suppression_comments_find_directive(scope->comments, scope->location, rule_id);
    if (!directive) continue;
    unused_ignores_mark_used(operation, scope->location.source, directive);
    is_suppressed = true;
  }
  return is_suppressed;
}

bool suppression_matches_finding(Operation *operation, const Finding *finding, const Pool *pool) {
  const accel_options *options = operation->options;
  const char *rule_id = finding->rule->id;
  if (finding->is_unsuppressible) return false;
  if (finding->rule == &rule_cannot_render)
    return false; /* This finding explains why there is no output. */
  /* Comments are matched first, so that one which an option repeats is not reported as unused. */
  const bool has_line_comment = is_suppressed_by_comment(operation, finding->location, rule_id);
  const bool has_pool_comment =
      is_suppressed_by_comment(operation, finding->pool_location, rule_id);
  if (name_list_contains((NameList){options->ignore, options->ignore_count}, rule_id)) return true;
  /* After such an error, the host's policies would receive a pool that differs from the input. */
  if (options->policy_count && finding->severity == ACCEL_SEVERITY_ERROR &&
      rule_is_input_rule(finding->rule))
    return false;
  NODE_FOREACH (item, pool ? pool->fields[FIELD_IGNORE].collection : nullptr)
    if (string_equal(node_as_string(item), rule_id)) return true;
  return has_line_comment || has_pool_comment;
}

static bool is_rule_suppressed(void *operation, const Rule *rule, SourceLocation location,
                               const Pool *pool) {
  const Finding finding = {.rule = rule,
                           .location = location,
                           .pool_location = pool ? pool->location : (SourceLocation){}};
  return suppression_matches_finding(operation, &finding, pool);
}

Suppressor suppression_make_suppressor(Operation *operation) {
  return (Suppressor){is_rule_suppressed, operation};
}

/* Returns true for any `id` if a definition failed, since it may have stopped before it declared
 * the policy. */
static bool may_be_policy_id(const Operation *operation, const char *id) {
  return operation->declared_policies.is_incomplete ||
         hash_map_get(&operation->declared_policies.ids, id);
}

void suppression_validate_ignore_option(Operation *operation) {
  const accel_options *options = operation->caller_options;
  for (size_t i = 0; i < options->ignore_count; i++)
    if (!may_be_policy_id(operation, options->ignore[i]))
      registry_require_rule(operation->rule_context.arena, options->ignore[i]);
}

void suppression_validate_ignore_field(Operation *operation, const Node *ids) {
  NODE_FOREACH (item, ids) {
    const char *id = node_as_string(item);
    if (!id || !hash_map_add_key(operation->output_arena, &operation->validated_ignore_ids, id))
      continue;
    Findings *findings = &operation->pending_findings;
    /* The host's policies are not declared yet. */
    if (operation->options->policy_count || may_be_policy_id(operation, id) ||
        registry_find_rule(findings->arena, id))
      continue;
    findings_add(findings, &rule_unknown_rule, item->location,
                 "ignore names %s, which is not a rule or a policy of this run",
                 string_quote(findings->arena, id));
    findings_set_hint(findings, "%s", registry_format_unknown_rule_hint(findings->arena, id));
  }
}
