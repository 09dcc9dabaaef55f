#include "operations/suppression/unused.h"

#include <inttypes.h>

#include "dialects/api/api.h"
#include "document/source_store.h"
#include "operations/project/projects.h"
#include "operations/rule_registry.h"
#include "operations/suppression/comments.h"

const Rule rule_unused_ignore = {
    .id = "unused-ignore",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "Each accel-ignore comment suppresses a finding",
    .reason = "A comment that outlives its finding hides the next error on that line. It is only a "
              "note, since a run with other inputs, variables or dates may need the comment.",
    .sources = {"docs/reference/check.md"},
};

typedef struct {
  const char *key;
  const char *rule_id;
  SourceLocation location;
} TrackedDirective;

struct UnusedIgnores {
  SourceStore store; /* Its arena owns the other members too. */
  ARRAY(TrackedDirective) directives;
  HashMap tracked_keys;
  HashMap used_keys;
  HashMap unchecked_keys; /* The directives on the lines of partly checked pools. */
  HashMap scanned_file_names;
  HashMap unread_file_names;
};

/* The state of one traversal of a pool's values. */
typedef struct {
  Operation *operation;
  const Source *previous_source;
} PoolScan;

void unused_ignores_enable(Operation *operation, InputList inputs) {
  for (size_t i = 0; inputs.items && i < inputs.count; i++)
    if (!input_is_file(&inputs.items[i])) return;
  Arena *arena = arena_new_child(operation->rule_context.arena);
  operation->unused_ignores = ARENA_NEW(arena, UnusedIgnores);
  operation->unused_ignores->store.arena = arena;
}

static SourceLocation get_directive_location(const Source *source,
                                             const SuppressionDirective *directive) {
  return location_resolve(
      (SourceLocation){.source = source, .offset = directive->offset, .length = directive->length});
}

/* A comment in a here-document and in its script has one key, as does a file that is read twice. */
static const char *make_key(const Operation *operation, SourceLocation location) {
  return string_format(operation->suppression_comment_arena, "%" PRIu32 " %s", location.offset,
                       location.source ? location.source->name : "");
}

static void add_directive_key(Operation *operation, HashMap *keys, const Source *source,
                              const SuppressionDirective *directive) {
  hash_map_add_key(operation->unused_ignores->store.arena, keys,
                   make_key(operation, get_directive_location(source, directive)));
}

void unused_ignores_mark_used(Operation *operation, const Source *source,
                              SuppressionDirective *directive) {
  if (!operation->unused_ignores || directive->is_marked_used) return;
  directive->is_marked_used = true;
  add_directive_key(operation, &operation->unused_ignores->used_keys, source, directive);
}

/* Applies a directive that names unused-ignore to its line, which may not be its own. */
static void mark_line_used(Operation *operation, const Source *source,
                           const SuppressionComments *comments, size_t offset) {
  const DirectiveList line =
      suppression_comments_list_line_directives(comments, location_make(source, offset));
  for (size_t i = 0; i < line.count; i++)
    unused_ignores_mark_used(operation, source, line.items[i]);
}

static void track_directives(Operation *operation, const Source *source,
                             const SuppressionComments *comments) {
  UnusedIgnores *tracker = operation->unused_ignores;
  Arena *arena = tracker->store.arena;
  const DirectiveList directives = suppression_comments_list_directives(comments);
  for (size_t i = 0; i < directives.count; i++) {
    const SuppressionDirective *directive = directives.items[i];
    const SourceLocation location = get_directive_location(source, directive);
    const char *key = make_key(operation, location);
    if (!location.source || !hash_map_add_key(arena, &tracker->tracked_keys, key)) continue;
    if (!directive->is_marked_used && string_equal(directive->rule_id, rule_unused_ignore.id))
      mark_line_used(operation, source, comments, directive->code_offset);
    *ARRAY_PUSH(arena, &tracker->directives) =
        (TrackedDirective){string_copy(arena, key), string_copy(arena, directive->rule_id),
                           source_store_retain_location(&tracker->store, location)};
  }
  source_store_forget_originals(&tracker->store);
}

void unused_ignores_add_source(Operation *operation, const Source *source) {
  UnusedIgnores *tracker = operation->unused_ignores;
  if (!tracker || !source) return;
  if (source->map && source->map->suppression_comments && !source->map->has_tracked_comments) {
    source->map->has_tracked_comments = true;
    track_directives(operation, source, source->map->suppression_comments);
  }
  source = source_get_file(source);
  if (source->text &&
      hash_map_add_key(tracker->store.arena, &tracker->scanned_file_names, source->name))
    track_directives(operation, source, suppression_get_comments(operation, source));
}

static void add_node_sources(PoolScan *scan, const Node *node) {
  if (node->location.source != scan->previous_source) {
    scan->previous_source = node->location.source;
    unused_ignores_add_source(scan->operation, node->location.source);
  }
  for (const Node *child = node_get_first_child(node); child; child = child->next)
    add_node_sources(scan, child);
}

static void mark_location_unchecked(Operation *operation, SourceLocation location) {
  const CommentScopes scopes = suppression_list_comment_scopes(operation, location);
  for (const CommentScope *scope = scopes.items; scope < scopes.items + scopes.count; scope++) {
    const DirectiveList line =
        suppression_comments_list_line_directives(scope->comments, scope->location);
    /* Many values may share a line. */
    for (size_t i = 0; i < line.count && !line.items[i]->is_marked_unchecked; i++) {
      line.items[i]->is_marked_unchecked = true;
      add_directive_key(operation, &operation->unused_ignores->unchecked_keys,
                        scope->location.source, line.items[i]);
    }
  }
}

static void mark_node_lines_unchecked(Operation *operation, const Node *node) {
  mark_location_unchecked(operation, node->location);
  if (node->key) mark_location_unchecked(operation, node_get_key_location(node));
  for (const Node *child = node_get_first_child(node); child; child = child->next)
    mark_node_lines_unchecked(operation, child);
}

/* An API document is not evaluated, so only an embedded one has values from other sources. */
static bool has_single_source(const Pool *pool) {
  const ProviderApi *api = pool->provider->api;
  const Source *source = pool->location.source;
  return api && pool->dialect == api->dialect && source && !source->map;
}

void unused_ignores_add_pool(Operation *operation, const Pool *pool, bool is_partly_checked) {
  if (!operation->unused_ignores) return;
  unused_ignores_add_source(operation, pool->location.source);
  if (pool->body && !has_single_source(pool))
    add_node_sources(&(PoolScan){operation, pool->location.source}, pool->body);
  /* No policy is applied to a disabled pool. */
  is_partly_checked |= pool->is_disabled && operation->declared_policies.ids.count;
  if (!is_partly_checked || !operation->unused_ignores->directives.count) return;
  mark_location_unchecked(operation, pool->location);
  if (pool->body) mark_node_lines_unchecked(operation, pool->body);
}

void unused_ignores_inspect_finding(Operation *operation, const Finding *finding) {
  UnusedIgnores *tracker = operation->unused_ignores;
  const Source *source = finding->location.source;
  const Rule *rule = finding->rule;
  if (tracker && source &&
      (finding->is_unsuppressible || rule == &rule_syntax || rule == &rule_limit))
    hash_map_add_key(tracker->store.arena, &tracker->unread_file_names, source->name);
}

/* Returns whether a listing applied to every input. */
static bool has_listing(const Operation *operation) {
  const ProjectSet *projects = operation->projects;
  return operation->options->listing_count ||
         (projects && projects->loaded.count == 1 && projects->common->file.listing_paths.count);
}

/* Returns whether this run has every finding of `rule` that a comment could be written for. */
static bool is_rule_evaluated(const Operation *operation, const Rule *rule) {
  return registry_is_check_rule(rule->id) && (!rule->depends_on_listing || has_listing(operation));
}

static void report_unused_id(Findings *findings, const TrackedDirective *directive) {
  findings_add(findings, &rule_unused_ignore, directive->location,
               "accel-ignore suppresses nothing: its line has no %s finding", directive->rule_id);
  findings_set_hint(findings, "remove it, or move it to the line of the finding");
}

static void report_unknown_id(Findings *findings, const TrackedDirective *directive) {
  const char *id = directive->rule_id;
  if (!*id) {
    findings_add(findings, &rule_unused_ignore, directive->location, "accel-ignore names no rule");
    findings_set_hint(findings, "write accel-ignore: RULE");
    return;
  }
  findings_add(findings, &rule_unused_ignore, directive->location,
               "accel-ignore names %s, which is not a rule or a policy of this run",
               string_quote(findings->arena, id));
  findings_set_hint(findings, "%s", registry_format_unknown_rule_hint(findings->arena, id));
}

void unused_ignores_report(Operation *operation) {
  const UnusedIgnores *tracker = operation->unused_ignores;
  /* A definition that failed may have needed the comments in the files that it requires. */
  if (!tracker || operation->declared_policies.is_incomplete) return;
  Arena *arena = tracker->store.arena;
  for (size_t i = 0; i < tracker->directives.count; i++) {
    const TrackedDirective *directive = &tracker->directives.items[i];
    if (hash_map_get(&tracker->used_keys, directive->key) ||
        hash_map_get(&tracker->unread_file_names, directive->location.source->name))
      continue;
    const ArenaMark mark = arena_get_mark(arena);
    const Rule *rule = registry_find_rule(arena, directive->rule_id);
    arena_release(arena, mark);
    const bool is_policy = hash_map_get(&operation->declared_policies.ids, directive->rule_id);
    if (!rule && !is_policy)
      report_unknown_id(&operation->pending_findings, directive);
    else if ((!rule || is_rule_evaluated(operation, rule)) &&
             !hash_map_get(&tracker->unchecked_keys, directive->key))
      report_unused_id(&operation->pending_findings, directive);
  }
}
