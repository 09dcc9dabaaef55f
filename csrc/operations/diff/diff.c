#include "operations/diff/diff.h"

#include "base/caller.h"
#include "operations/diff/findings.h"
#include "operations/diff/impact/derived.h"
#include "operations/diff/state_changes.h"
#include "operations/skipped.h"
#include "rules/diff/compare.h"
#include "rules/diff/planned_change.h"
#include "rules/diff/provider_changes.h"
#include "rules/diff/rules.h"
#include "rules/diff/version.h"

/* The two versions of a pool. A missing one is nullptr, and has no valid index. */
typedef struct {
  const StoredPool *before, *after;
  size_t old_index, new_index;
} PoolPair;

typedef void (*PairVisitor)(Diff *diff, const PoolPair *pair);

static PoolPair make_pair(const Diff *diff, size_t old_index, size_t new_index) {
  return (PoolPair){
      old_index < diff->old_side.pools.count ? diff->old_side.pools.items[old_index] : nullptr,
      new_index < diff->new_side.pools.count ? diff->new_side.pools.items[new_index] : nullptr,
      old_index, new_index};
}

static const StoredPool *get_latest_pool(const PoolPair *pair) {
  return pair->after ? pair->after : pair->before;
}

static void visit_pair(Diff *diff, PairVisitor visit, size_t old_index, size_t new_index) {
  const PoolPair pair = make_pair(diff, old_index, new_index);
  visit(diff, &pair);
  arena_release(diff->context.arena, (ArenaMark){});
}

static void visit_new_pools(Diff *diff, PairVisitor visit) {
  for (size_t i = 0; i < diff->new_side.pools.count; i++)
    if (diff->matches.new_counterparts[i] != AMBIGUOUS_COUNTERPART)
      visit_pair(diff, visit, diff->matches.new_counterparts[i], i);
}

static void visit_deleted_pools(Diff *diff, PairVisitor visit) {
  for (size_t i = 0; i < diff->old_side.pools.count; i++)
    if (diff->matches.old_counterparts[i] == NO_COUNTERPART)
      visit_pair(diff, visit, i, NO_COUNTERPART);
}

/* Returns the key of the resource that is the parent of `pool`, or nullptr. */
static const char *make_parent_key(Arena *arena, const StoredPool *pool) {
  const PoolIdentity *identity = &pool->identity;
  const char *address = pool->is_inline ? identity->address : pool->parent_address;
  return address
             ? STRING_CONCATENATE(arena, identity->environment, "\n", identity->root, "\n", address)
             : nullptr;
}

static bool has_parent_in(const Diff *diff, const HashMap *parents, const StoredPool *pool) {
  const char *key = parents->count ? make_parent_key(diff->context.arena, pool) : nullptr;
  return key && hash_map_get(parents, key);
}

static void add_parent(Diff *diff, HashMap *parents, const StoredPool *pool) {
  if (pool && pool->is_inline)
    hash_map_add_key(diff->operation->rule_context.arena, parents,
                     make_parent_key(diff->context.arena, pool));
}

/* A moved parent is on both sides under each of its two addresses. */
static void record_parents(Diff *diff, const PoolPair *pair) {
  add_parent(diff, &diff->old_parents, pair->before);
  add_parent(diff, &diff->new_parents, pair->after);
  if (pair->after && pair->after->is_block) {
    add_parent(diff, &diff->new_parents_with_blocks, pair->after);
    add_parent(diff, &diff->new_parents_with_blocks, pair->before);
  }
  if (!pair->before || !pair->after) return;
  add_parent(diff, &diff->old_parents, pair->after);
  add_parent(diff, &diff->new_parents, pair->before);
}

static bool is_identical_pair(const Diff *diff, const PoolPair *pair) {
  return pair->before && pair->after && !pair->after->has_planned_change &&
         diff->old_side.context.as_of == diff->new_side.context.as_of &&
         packed_pools_are_identical(&pair->before->packed, &pair->after->packed);
}

/* Returns the change with its fields and their actions. Its pitfalls are added to `context`. */
static PoolChange classify_pair(Diff *diff, RuleContext *context, const PoolPair *pair) {
  Arena *arena = context->arena;
  const StoredPool *latest = get_latest_pool(pair);
  PoolChange change = {.tool = latest->identity.tool || !pair->before ? latest->identity.tool
                                                                      : pair->before->identity.tool,
                       .parent_has_pool_blocks =
                           has_parent_in(diff, &diff->new_parents_with_blocks, latest),
                       .parent_survives = has_parent_in(diff, &diff->old_parents, latest) &&
                                          has_parent_in(diff, &diff->new_parents, latest)};
  if (pair->before) change.before = diff_side_load_pool(&diff->old_side, pair->old_index, arena);
  if (pair->after) change.after = diff_side_load_pool(&diff->new_side, pair->new_index, arena);
  if (pair->before && pair->after) {
    pool_change_align_defaults(arena, &change);
    diff_compare_fields(arena, &change);
  } else {
    change.action = pair->after ? ACTION_CREATE : ACTION_DELETE;
    change.is_uncertain = coverage_gaps_may_contain(
        arena, pair->after ? &diff->old_gaps : &diff->new_gaps, &latest->identity);
  }
  if (!pair->after && diff_side_forgets_pool(arena, &diff->new_side, latest)) {
    diff_forget_pool(context->findings, &change);
    return change;
  }
  if (!pair->after && diff_side_moves_pool_into_module(arena, &diff->new_side, latest))
    change.is_uncertain = true;
  if (!pair->before && diff_side_imports_pool(arena, &diff->new_side, latest))
    change.note = "imported; the deployed pool is not compared";
  const ProviderChanges *provider_changes = provider_get_changes(latest->packed.provider);
  if (latest->has_planned_change)
    planned_change_classify(context, &change);
  else if (provider_changes->classify)
    provider_changes->classify(context, &change);
  return change;
}

static void record_replaced_parent(Diff *diff, const PoolPair *pair) {
  const StoredPool *latest = get_latest_pool(pair);
  if (!latest->is_inline || latest->has_planned_change || is_identical_pair(diff, pair)) return;
  RuleContext context = diff->context;
  context.findings = &(Findings){.arena = context.arena};
  const PoolChange change = classify_pair(diff, &context, pair);
  const bool deletes_parent = change.action == ACTION_DELETE && !change.parent_survives;
  if (!change.replaces_parent && !deletes_parent) return;
  add_parent(diff, &diff->replaced_parents, latest);
  if (!change.is_uncertain) add_parent(diff, &diff->certainly_replaced_parents, latest);
}

/* A pool may move to a new parent, and is then destroyed with its old one. */
static bool loses_parent(const Diff *diff, const HashMap *replaced_parents, const PoolPair *pair) {
  return pair->before && pair->after &&
         (has_parent_in(diff, replaced_parents, pair->after) ||
          (pair->after->identity.tool == TOOL_TERRAFORM &&
           !has_parent_in(diff, &diff->new_parents, pair->before) &&
           has_parent_in(diff, replaced_parents, pair->before)));
}

static void apply_parent_replacement(const Diff *diff, const PoolPair *pair, PoolChange *change) {
  const bool is_uncertain = !loses_parent(diff, &diff->certainly_replaced_parents, pair);
  if (change->action == ACTION_REPLACE && (is_uncertain || !change->is_uncertain)) return;
  change->action = ACTION_REPLACE;
  change->is_uncertain = is_uncertain;
  change->reason = STRING_CONCATENATE(
      diff->context.arena, "its ", provider_get_fields(pair->after->packed.provider)->parent_noun,
      is_uncertain ? " may be replaced" : " is replaced");
}

static void record_assumptions(Diff *diff, const PoolChange *change) {
  enum { SHOWN_NAME_COUNT = 4 };
  const StringList *names = &change->assumed_field_names;
  if (!names->count || diff->assuming_pool_count++) return;
  diff->first_assumption_location = change->after.pool->location;
  diff->first_assumption = string_list_format_summary(diff->operation->rule_context.arena, names,
                                                      SHOWN_NAME_COUNT, names->count);
  diff->first_assumption = string_copy(diff->operation->rule_context.arena, diff->first_assumption);
}

static bool is_requested_pair(const Diff *diff, const PoolPair *pair) {
  return (diff->operation->options->cpu_pools && !get_latest_pool(pair)->is_placeholder) ||
         (pair->before && pair->before->has_gpus) || (pair->after && pair->after->has_gpus);
}

/* Returns whether the pair can be left out without loading its pools. */
static bool skip_if_unchanged(Diff *diff, const PoolPair *pair, bool is_parent_replaced) {
  if (is_parent_replaced) return false;
  if (!is_requested_pair(diff, pair)) return true;
  if (!is_identical_pair(diff, pair)) return false;
  /* The first pool with unknown values is compared, so that the note can name them. */
  if (pair->after->packed.has_unknown_values && !diff->assuming_pool_count) return false;
  diff->assuming_pool_count += pair->after->packed.has_unknown_values;
  return true;
}

static void report_pair(Diff *diff, const PoolPair *pair) {
  const bool is_parent_replaced = loses_parent(diff, &diff->replaced_parents, pair);
  if (skip_if_unchanged(diff, pair, is_parent_replaced)) return;
  Findings *findings = diff->context.findings;
  const size_t first_finding_index = findings->count;
  PoolChange change = classify_pair(diff, &diff->context, pair);
  if (!is_requested_pair(diff, pair) && !change.replaces_parent) {
    findings_rollback(findings, first_finding_index);
    return;
  }
  const PoolVersion stated_version = change.after;
  if (pool_change_restore_retained_fields(diff->context.arena, &change))
    diff_side_replace_pool(&diff->new_side, pair->new_index, &change.after);
  pool_change_resolve_action(&change);
  if (is_parent_replaced) apply_parent_replacement(diff, pair, &change);
  record_assumptions(diff, &change);
  derived_add_changes(diff->context.arena, &change);
  Node *change_node = change.action ? result_add_change(&diff->writer, &change) : nullptr;
  impact_add_change(
      diff->impact, &diff->context,
      &(ReportedChange){&change, &stated_version, change_node, pair->old_index, pair->new_index});
  diff_report_destruction(findings, &change,
                          pair->after ? nullptr
                                      : diff->matches.recreated_addresses[pair->old_index]);
  diff_assign_findings(diff, &change, first_finding_index);
}

/* After an error in the new side, a missing pool is more likely unread than deleted. */
static void report_unread_pool(Diff *diff, const PoolPair *pair) {
  if (!is_requested_pair(diff, pair)) return;
  Findings *findings = diff->context.findings;
  const PoolChange change = {.before = pool_unpack(diff->context.arena, &pair->before->packed)};
  findings_add(findings, &rule_not_compared, change.before.pool->location,
               "%s is not compared: the new version has an error that may hide it",
               diff_describe_pool(findings->arena, change.before.pool));
  diff_assign_findings(diff, &change, findings->count - 1);
}

static void report_ambiguous_pools(Diff *diff) {
  Findings *findings = diff->context.findings;
  for (size_t i = 0; i < diff->new_side.pools.count; i++) {
    if (diff->matches.new_counterparts[i] != AMBIGUOUS_COUNTERPART) continue;
    const PoolPair pair = make_pair(diff, NO_COUNTERPART, i);
    if (!is_requested_pair(diff, &pair)) continue;
    const PoolChange change = {.after = pool_unpack(diff->context.arena, &pair.after->packed)};
    findings_add(findings, &rule_ambiguous_pool, change.after.pool->location,
                 "%s is not compared: it has no unique counterpart in the old version",
                 diff_describe_pool(findings->arena, change.after.pool));
    findings_set_hint(findings, "give each pool a distinct name, or compare one file at a time");
    diff_assign_findings(diff, &change, findings->count - 1);
    arena_release(diff->context.arena, (ArenaMark){});
  }
}

static void report_assumptions(const Diff *diff) {
  if (!diff->assuming_pool_count) return;
  Findings *findings = diff->context.findings;
  const size_t other_count = diff->assuming_pool_count - 1;
  findings_add(findings, &rule_assumed_unchanged, diff->first_assumption_location,
               "unknown in both versions, and assumed to be unchanged: %s%s",
               diff->first_assumption,
               other_count ? string_format(findings->arena, "; likewise in %zu more pool%s",
                                           other_count, get_plural_suffix((int64_t)other_count))
                           : "");
}

static bool has_requested_pool(const Diff *diff, const DiffSide *side) {
  for (size_t i = 0; i < side->pools.count; i++)
    if (is_requested_pair(diff, &(PoolPair){.after = side->pools.items[i]})) return true;
  return side->jobs->job_count || side->is_incomplete;
}

static void reject_empty_sides(const Diff *diff) {
  const accel_options *options = diff->operation->options;
  Arena *arena = diff->operation->rule_context.arena;
  if (options->allow_empty || diff->operation->severity_counts[ACCEL_SEVERITY_ERROR] ||
      has_requested_pool(diff, &diff->old_side) || has_requested_pool(diff, &diff->new_side))
    return;
  RAISE_ERROR(arena, ACCEL_ERROR_EMPTY,
              "no GPU pool%s%s found in either version; if that is expected, pass %s",
              options->pool ? " that matches " : "",
              options->pool ? string_quote(arena, options->pool) : "",
              caller_format_option(arena, OPTION_ALLOW_EMPTY));
}

static void match_sides(Diff *diff) {
  diff->matches =
      diff_match_pools(diff->operation->rule_context.arena, &diff->old_side, &diff->new_side);
  diff->old_gaps =
      coverage_find_gaps(&diff->old_side, &diff->new_side, diff->matches.old_counterparts);
  diff->new_gaps =
      coverage_find_gaps(&diff->new_side, &diff->old_side, diff->matches.new_counterparts);
  visit_new_pools(diff, record_parents);
  visit_deleted_pools(diff, record_parents);
  visit_new_pools(diff, record_replaced_parent);
  if (!diff->new_side.is_incomplete) visit_deleted_pools(diff, record_replaced_parent);
}

/* Two sides in memory may have files of the same name, so their findings are flushed apart. */
static void report_changes(Diff *diff) {
  visit_new_pools(diff, report_pair);
  report_ambiguous_pools(diff);
  report_assumptions(diff);
  operation_flush_findings(diff->operation);
  visit_deleted_pools(diff, diff->new_side.is_incomplete ? report_unread_pool : report_pair);
  coverage_report_old_side(diff->context.findings, &diff->old_side, &diff->new_side);
  operation_flush_findings(diff->operation);
}

void diff_run(Operation *operation, DiffSide old_side, DiffSide new_side) {
  Arena *arena = operation->rule_context.arena, *output_arena = operation->output_arena;
  Diff diff = {
      .operation = operation,
      .old_side = old_side,
      .new_side = new_side,
      .context = operation->rule_context,
      .writer = {.arena = output_arena,
                 .changes = node_add_list(output_arena, operation->result_value, "changes"),
                 .line_finder.arena = arena_new_child(arena)}};
  diff.context.arena = arena_new_child(arena);
  diff.impact = impact_new(operation, &diff.old_side, &diff.new_side);
  diff_read_sides(operation, &diff.old_side, &diff.new_side);
  reject_empty_sides(&diff);
  match_sides(&diff);
  report_changes(&diff);
  impact_finish(diff.impact);
  if (operation->options->old_as_of)
    node_add_string(output_arena, operation->result_value, "old_as_of",
                    date_format(arena, diff.old_side.context.as_of));
  operation_finalize_findings(operation);
  operation_add_skipped_list(operation);
  node_add_boolean(output_arena, operation->result_value, "ok", operation->is_ok);
  node_add(operation->result_value, "rules", operation->rule_summaries);
}
