/* Sorts and deduplicates the pending findings, and moves them to the result. */
#include <inttypes.h>
#include <stdlib.h>

#include "operations/shared_findings.h"
#include "operations/suppression/suppression.h"
#include "operations/suppression/unused.h"
#include "syntax/fix/finalize.h"

/* Orders locations by source name and position. A location with no source sorts last. */
static int compare_locations(SourceLocation a, SourceLocation b) {
  if (!a.source || !b.source) return COMPARE(!a.source, !b.source);
  int order = a.source == b.source ? 0 : strcmp(a.source->name, b.source->name);
  if (order) return order;
  return a.line || b.line ? COMPARE(a.line, b.line) : COMPARE(a.offset, b.offset);
}

static int compare_findings(const void *first, const void *second) {
  const Finding *a = *(const Finding *const *)first, *b = *(const Finding *const *)second;
  int order = compare_locations(a->location, b->location);
  return order ? order : COMPARE(a, b);
}

void operation_add_counted_file(Operation *operation, const Source *source) {
  if (source &&
      hash_map_add_key(operation->output_arena, &operation->counted_file_names, source->name))
    skipped_inputs_mark_used(&operation->skipped, source->name);
}

void operation_add_suggested_pool_name(Operation *operation, StringList *names, const char *name) {
  enum { MAX_SUGGESTED_NAMES = 8 };
  Arena *arena = operation->output_arena;
  if (name && names->count < MAX_SUGGESTED_NAMES && !string_list_contains(names, name))
    *ARRAY_PUSH(arena, names) = string_copy(arena, name);
}

/* Returns a key that is equal for findings that differ only in their pools, hints and offsets. */
static const char *make_finding_key(Arena *arena, const Finding *finding) {
  const SourceLocation location = finding->location;
  return string_format(arena, "%s\n%" PRIu32 "\n%s\n%s\n%s\n%s\n%s", location.source->name,
                       location.line, finding->rule->id, severity_get_name(finding->severity),
                       finding->environment ? finding->environment : "",
                       finding->key_path ? finding->key_path : "", finding->message);
}

/* Adds `finding`, which has `key`, to `seen_findings`. Returns whether it was already there, as
 * when a module is called twice. */
static bool is_duplicate(Arena *arena, HashMap *seen_findings, const Finding *finding,
                         const char *key) {
  const char *pool_name = finding->pool_name ? finding->pool_name : "";
  return hash_map_put(arena, seen_findings, string_format(arena, "%s\n%s", key, pool_name), "");
}

static Node *append_finding(Operation *operation, const Finding *finding, Locator *locator) {
  Arena *arena = operation->output_arena;
  const Rule *rule = finding->rule;
  if (finding->severity != ACCEL_SEVERITY_NOTE)
    operation_add_counted_file(operation, finding->location.source);
  operation->severity_counts[finding->severity]++;
  operation->strict_warning_count +=
      operation->options->strict && finding->severity == ACCEL_SEVERITY_WARNING;
  if (hash_map_add_key(arena, &operation->summarized_rule_ids, rule->id))
    node_add_string(arena, operation->rule_summaries, string_copy(arena, rule->id), rule->summary);
  return node_append(operation->flushed_findings, finding_to_node(arena, finding, locator));
}

/* A finding with a fix is shown at its literal, which may be on another line than its call. */
static bool is_suppressed_at_literal(Operation *operation, const Finding *finding) {
  if (!finding->fix.lua_literal) return false;
  Finding shown_finding = *finding;
  shown_finding.location = *finding->fix.lua_literal;
  return suppression_matches_finding(operation, &shown_finding, nullptr);
}

/* Several definitions may require one file, so a finding at a line of Lua is compared with those of
 * all earlier inputs. */
static void append_lua_finding(Operation *operation, const Finding *finding, Locator *locator) {
  Arena *arena = operation->output_arena;
  const char *key = make_finding_key(operation->pending_findings.arena, finding);
  const bool has_pool = finding->pool_location.source;
  SharedFinding *shared =
      has_pool ? (SharedFinding *)hash_map_get(&operation->shared_findings_by_key, key) : nullptr;
  if ((shared && shared_finding_merge(shared, finding)) ||
      is_duplicate(arena, &operation->seen_lua_findings, finding, key))
    return;
  Node *node = append_finding(operation, finding, locator);
  if (has_pool && !shared)
    hash_map_put(arena, &operation->shared_findings_by_key, string_copy(arena, key),
                 shared_finding_new(arena, node, finding));
}

void operation_flush_findings(Operation *operation) {
  Findings *pending_findings = &operation->pending_findings;
  Arena *arena = pending_findings->arena;
  Finding **sorted_findings = ARENA_ARRAY(arena, Finding *, pending_findings->count);
  size_t sorted_count = 0;
  for (size_t i = 0; i < pending_findings->count; i++) {
    Finding *finding = &pending_findings->items[i];
    unused_ignores_inspect_finding(operation, finding);
    if (suppression_matches_finding(operation, finding, nullptr)) continue;
    finding->location = location_resolve(finding->location);
    sorted_findings[sorted_count++] = finding;
  }
  qsort((void *)sorted_findings, sorted_count, sizeof(Finding *), compare_findings);
  fixes_finalize(arena, sorted_findings, sorted_count);
  size_t kept_count = 0;
  for (size_t i = 0; i < sorted_count; i++)
    if (!is_suppressed_at_literal(operation, sorted_findings[i]))
      sorted_findings[kept_count++] = sorted_findings[i];

  const CheckObserver *observer = operation->observer;
  Locator locator = {};
  HashMap seen_at_location = {};
  for (size_t i = 0; i < kept_count; i++) {
    const Finding *finding = sorted_findings[i];
    if (observer) observer->receive_finding(observer->data, finding);
    const bool shares_next_location =
        finding->location.source && i + 1 < kept_count &&
        !compare_locations(finding->location, sorted_findings[i + 1]->location);
    const bool shares_location =
        finding->location.source && (shares_next_location || seen_at_location.count);
    if (finding->location.source && finding->location.line)
      append_lua_finding(operation, finding, &locator);
    else if (!shares_location ||
             !is_duplicate(arena, &seen_at_location, finding, make_finding_key(arena, finding)))
      append_finding(operation, finding, &locator);
    if (!shares_next_location) seen_at_location = (HashMap){};
  }
  arena_release(arena, (ArenaMark){});
  *pending_findings = (Findings){.arena = arena};
  arena_release(operation->suppression_comment_arena, (ArenaMark){});
  operation->suppression_comments_by_source = (HashMap){};
}

bool operation_is_passing(const Operation *operation) {
  return !operation->severity_counts[ACCEL_SEVERITY_ERROR] && !operation->strict_warning_count;
}

void operation_finalize_findings(Operation *operation) {
  suppression_validate_ignore_option(operation);
  operation_flush_findings(operation);
  const HashMap *shared_findings = &operation->shared_findings_by_key;
  for (size_t i = 0; i < shared_findings->capacity; i++)
    if (shared_findings->entries[i].key)
      shared_finding_combine_hints(shared_findings->entries[i].value);
  node_add_string(operation->output_arena, operation->result_value, "as_of",
                  date_format(operation->rule_context.arena, operation->rule_context.as_of));
  node_add(operation->result_value, "findings", operation->flushed_findings);
  operation->is_ok = operation->is_ok && operation_is_passing(operation);
}
