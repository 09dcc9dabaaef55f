/* Rules do not declare which values a finding depends on, but they skip unknown ones. So the pool
 * is checked again with the values of its last calls unknown, and a finding that disappears depends
 * on one of those values. */
#include "operations/conflicts.h"

#include "dialects/lua/lua.h"
#include "operations/suppression/suppression.h"
#include "rules/engine.h"
#include "rules/fit/fit.h"

/* Bounds the number of checks of one pool. */
enum { MAX_MASKED_CALL_COUNT = 16 };

typedef struct {
  Arena *arena;
  int last_depth;               /* The values of this and all later calls become unknown. */
  SourceLocation call_location; /* Set if the call at `last_depth` stated a value. */
} ValueMask;

static Node *mask_members(ValueMask *mask, const Node *table) {
  Node *copy = node_shallow_copy(mask->arena, table);
  copy->first = copy->last = nullptr;
  copy->count = 0;
  NODE_FOREACH (member, table) {
    const int depth = member->location.inheritance_depth;
    /* A reference has the line of its own constructor, so any other value is preferred. */
    const bool is_reference = node_is_unknown(member) || member->source_expression_ref;
    if (depth == mask->last_depth && (!is_reference || !mask->call_location.source))
      mask->call_location = member->location;
    if (depth <= mask->last_depth)
      node_add(copy, member->key, node_new_unknown(mask->arena, "a later value", nullptr));
    else if (node_is_container(member) && !member->tag)
      node_add(copy, member->key, mask_members(mask, member));
    else
      node_add(copy, member->key, node_shallow_copy(mask->arena, member));
  }
  return copy;
}

static const char *make_finding_key(Arena *arena, const Finding *finding) {
  return string_format(arena, "%s\n%s", finding->rule->id, finding->message);
}

/* Checks the pool `table`, and returns the keys of its findings. */
static HashMap collect_finding_keys(Operation *operation, const Node *table) {
  Arena *arena = operation->rule_context.arena;
  Findings findings = {.arena = arena};
  RuleContext context = operation->rule_context;
  context.findings = &findings;
  const Pool *pool = lua_dialect_read_pool(arena, &findings, table);
  const Capacity *capacity = rules_check_pool(&context, pool);
  if (field_is_set(&pool->fields[FIELD_WORKLOAD]))
    fit_check_pool_workload(&context, pool, capacity, suppression_make_suppressor(operation));
  HashMap keys = {};
  for (size_t i = 0; i < findings.count; i++)
    hash_map_add_key(arena, &keys, make_finding_key(arena, &findings.items[i]));
  return keys;
}

/* Returns whether `finding` is at an inherited value, and a later call may have caused it. */
static bool may_be_conflict(Operation *operation, const Pool *pool, const Finding *finding) {
  const Rule *rule = finding->rule;
  const bool depends_on_one_value =
      rule == &rule_bad_value || rule == &rule_wrong_type || rule == &rule_unresolved;
  return finding->location.inheritance_depth && !depends_on_one_value && !rule->is_reported_once &&
         !suppression_matches_finding(operation, finding, pool);
}

static void move_finding(Finding *finding, SourceLocation location) {
  location.is_sensitive |= finding->location.is_sensitive;
  finding->location = location;
}

typedef ARRAY(Finding *) FindingArray;

/* Returns whether `finding` is among the `remaining_keys` of a masked pool. A template may be
 * partial, so only the pool can lack a required key. */
static bool is_unaffected(Arena *arena, const HashMap *remaining_keys, const Finding *finding) {
  return finding->rule != &rule_missing_key &&
         hash_map_get(remaining_keys, make_finding_key(arena, finding));
}

/* Removes the candidates that depend on no later call. That is the usual case, and it takes one
 * check rather than one for each call. */
static void remove_template_findings(Operation *operation, const Pool *pool,
                                     FindingArray *candidates) {
  Arena *arena = operation->rule_context.arena;
  ValueMask mask = {.arena = arena};
  for (size_t i = 0; i < candidates->count; i++) {
    const int depth = candidates->items[i]->location.inheritance_depth - 1;
    if (depth > mask.last_depth) mask.last_depth = depth;
  }
  if (!mask.last_depth) return;
  const HashMap remaining_keys = collect_finding_keys(operation, mask_members(&mask, pool->body));
  size_t kept_count = 0;
  for (size_t i = 0; i < candidates->count; i++)
    if (!is_unaffected(arena, &remaining_keys, candidates->items[i]))
      candidates->items[kept_count++] = candidates->items[i];
  candidates->count = kept_count;
}

/* Moves the findings that depend on the call at `depth`, and keeps in `candidates` only those that
 * may depend on an earlier one. */
static void relocate_to_call(Operation *operation, const Pool *pool, FindingArray *candidates,
                             int depth) {
  Arena *arena = operation->rule_context.arena;
  ValueMask mask = {.arena = arena, .last_depth = depth};
  const Node *masked_table = mask_members(&mask, pool->body);
  if (depth == 0) mask.call_location = pool->location;
  const HashMap remaining_keys = collect_finding_keys(operation, masked_table);
  size_t kept_count = 0;
  for (size_t i = 0; i < candidates->count; i++) {
    Finding *finding = candidates->items[i];
    if (!is_unaffected(arena, &remaining_keys, finding))
      move_finding(finding, mask.call_location.source ? mask.call_location : pool->location);
    else if (finding->location.inheritance_depth > depth + 1)
      candidates->items[kept_count++] = finding;
  }
  candidates->count = kept_count;
}

void conflicts_relocate_findings(Operation *operation, const Pool *pool) {
  Arena *arena = operation->rule_context.arena;
  const Findings *findings = &operation->pending_findings;
  if (findings->count == pool->first_finding_index) return;
  const ArenaMark mark = arena_get_mark(arena);
  FindingArray candidates = {};
  for (size_t i = pool->first_finding_index; i < findings->count; i++)
    if (may_be_conflict(operation, pool, &findings->items[i]))
      *ARRAY_PUSH(arena, &candidates) = &findings->items[i];
  remove_template_findings(operation, pool, &candidates);
  for (int depth = 0; candidates.count && depth < MAX_MASKED_CALL_COUNT; depth++)
    relocate_to_call(operation, pool, &candidates, depth);
  arena_release(arena, mark);
}
