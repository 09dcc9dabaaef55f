#include "operations/diff/coverage.h"

#include "base/files.h"
#include "operations/diff/match.h"
#include "rules/diff/rules.h"

typedef ARRAY(const SkippedInput *) SkippedInputList;

/* Returns the entries of each file beyond the number that it has in `other_side`. The reason for
 * skipping one part depends on the rest of its file, so it does not identify the part. */
static SkippedInputList list_own_skipped_inputs(DiffSide *side, DiffSide *other_side) {
  Arena *arena = side->paths.arena;
  HashMap other_counts_by_file = {};
  LIST_FOREACH (SkippedInput, entry, other_side->skipped.entries) {
    const char *file = relative_paths_get(&other_side->paths, entry->file);
    if (!hash_map_get(&other_counts_by_file, file))
      hash_map_put(arena, &other_counts_by_file, file, ARENA_NEW(arena, size_t));
    ++*(size_t *)hash_map_get(&other_counts_by_file, file);
  }
  SkippedInputList entries = {};
  LIST_FOREACH (SkippedInput, entry, side->skipped.entries) {
    size_t *other_count = (size_t *)hash_map_get(&other_counts_by_file,
                                                 relative_paths_get(&side->paths, entry->file));
    if (other_count && *other_count)
      --*other_count;
    else
      *ARRAY_PUSH(arena, &entries) = entry;
  }
  return entries;
}

static const char *make_resource_key(Arena *arena, const PoolIdentity *identity) {
  return STRING_CONCATENATE(arena, identity->environment, "\n", identity->root, "\n",
                            address_remove_keys(arena, identity->address));
}

/* The name identifies a pool unless it has an address to itself. */
static bool has_unknown_identity(const PoolIdentity *identity) {
  if (strstr(identity->address, UNKNOWN_INSTANCE_KEY)) return true;
  return identity->is_name_unknown &&
         (*identity->address ? identity->shares_address : *identity->name == '\n');
}

static void add_file(CoverageGaps *gaps, DiffSide *side, const char *path) {
  if (path)
    hash_map_add_key(side->paths.arena, &gaps->paths, relative_paths_get(&side->paths, path));
}

CoverageGaps coverage_find_gaps(DiffSide *side, DiffSide *other_side, const size_t *counterparts) {
  Arena *arena = side->paths.arena;
  CoverageGaps gaps = {.is_whole_side = side->is_incomplete};
  const SkippedInputList entries = list_own_skipped_inputs(side, other_side);
  for (size_t i = 0; i < entries.count; i++) {
    const SkippedInput *entry = entries.items[i];
    add_file(&gaps, side, entry->file);
    if (!entry->covers_whole_file) add_file(&gaps, side, path_get_directory(arena, entry->file));
  }
  NODE_FOREACH (finding, side->findings)
    if (string_equals_any(node_get_string(finding, "rule"),
                          STRING_ARRAY(rule_not_read.id, rule_partial_response.id,
                                       rule_unreadable.id, rule_limit.id, rule_syntax.id)))
      add_file(&gaps, side, node_get_string(finding, "file"));
  for (size_t i = 0; i < side->pools.count; i++) {
    const PoolIdentity *identity = &side->pools.items[i]->identity;
    if (counterparts[i] == NO_COUNTERPART && has_unknown_identity(identity))
      hash_map_add_key(arena, &gaps.resources, make_resource_key(arena, identity));
  }
  return gaps;
}

bool coverage_gaps_may_contain(Arena *arena, const CoverageGaps *gaps,
                               const PoolIdentity *identity) {
  return gaps->is_whole_side || hash_map_get(&gaps->paths, identity->file) ||
         hash_map_get(&gaps->paths, identity->root) ||
         (gaps->resources.count &&
          hash_map_get(&gaps->resources, make_resource_key(arena, identity)));
}

static SourceLocation make_location(Arena *arena, const char *file, int64_t line) {
  SourceLocation location = file ? location_from_path(arena, file) : (SourceLocation){};
  location.line = (uint32_t)line;
  return location;
}

void coverage_report_old_side(Findings *findings, DiffSide *old_side, DiffSide *new_side) {
  const Node *error = old_side->read_error;
  if (error)
    findings_add(findings, &rule_not_compared,
                 make_location(findings->arena, node_get_string(error, "file"),
                               node_get_integer(error, "line")),
                 "the old version is not read completely, so changes may be missing: %s",
                 node_get_string(error, "message"));
  const SkippedInputList entries = list_own_skipped_inputs(old_side, new_side);
  for (size_t i = 0; i < entries.count; i++) {
    const SkippedInput *entry = entries.items[i];
    Finding *finding = findings_add(findings, &rule_not_compared,
                                    make_location(findings->arena, entry->file, entry->line),
                                    "skipped in the old version: %s", entry->reason);
    if (entry->covers_whole_file) finding->severity = ACCEL_SEVERITY_NOTE;
  }
}
