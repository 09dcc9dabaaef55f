#include "operations/fix/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
  Arena *arena;
  EditSet *edits;
  FixSnapshot snapshot;
  SubjectBuilder builder;
  /* A job's findings arise later, so the jobs at one location share their SubjectFindings. */
  HashMap findings_by_job_location;
  size_t scope_index;
  bool is_baseline;
} SnapshotRecorder;

static const char *format_hash(Arena *arena, uint64_t hash) {
  return string_format(arena, "%" PRIx64, hash);
}

static const char *make_location_key(const SnapshotRecorder *recorder, Position position) {
  return format_hash(recorder->arena, position_add_to_hash(recorder->scope_index, position));
}

static const char *make_error_key(Arena *arena, uint64_t identity, const char *pool_name,
                                  const char *environment) {
  return string_format(arena, "%" PRIx64 "\n%s\n%s", identity, pool_name ? pool_name : "",
                       environment ? environment : "");
}

static void add_subject_finding(const SnapshotRecorder *recorder, SubjectFindings *findings,
                                const Finding *finding) {
  const Position position = edit_set_get_position(recorder->edits, finding->location);
  const SubjectFinding *last =
      findings->list.count ? &findings->list.items[findings->list.count - 1] : nullptr;
  if (last && string_equal(last->rule_id, finding->rule->id) &&
      position_add_to_hash(0, last->position) == position_add_to_hash(0, position))
    return;
  const char *rule_id = string_copy(recorder->arena, finding->rule->id);
  *ARRAY_PUSH(recorder->arena, &findings->list) = (SubjectFinding){rule_id, position};
}

static void record_subject(void *data, Record record, const Finding *findings,
                           size_t finding_count) {
  SnapshotRecorder *recorder = data;
  Arena *arena = recorder->arena;
  Subject *subject = subject_build(&recorder->builder, record, recorder->scope_index);
  const char *job_key =
      record.kind == RECORD_JOB ? make_location_key(recorder, subject->position) : nullptr;
  if (job_key)
    subject->findings =
        (SubjectFindings *)hash_map_get(&recorder->findings_by_job_location, job_key);
  if (!subject->findings) {
    subject->findings = ARENA_NEW(arena, SubjectFindings);
    *ARRAY_PUSH(arena, &recorder->snapshot.subject_findings) = subject->findings;
  }
  if (job_key) hash_map_put(arena, &recorder->findings_by_job_location, job_key, subject->findings);
  for (size_t i = 0; i < finding_count; i++)
    add_subject_finding(recorder, subject->findings, &findings[i]);
  subject->index = recorder->snapshot.subjects.count;
  *ARRAY_PUSH(arena, &recorder->snapshot.subjects) = subject;
}

static void record_ineffective_edits(SnapshotRecorder *recorder, const Finding *finding,
                                     Position position) {
  const EditList edits = position_find_edits(position);
  for (size_t i = 0; i < edits.count; i++) {
    Edit *edit = edits.items[i];
    /* A line may have other findings of the rule. */
    if (string_list_contains(&edit->rule_ids, finding->rule->id) &&
        (!position.line || string_equal(finding->message, edit->fix.message)))
      *ARRAY_PUSH(recorder->arena, &recorder->snapshot.ineffective_edits) = edit;
  }
}

static void record_finding(void *data, const Finding *finding) {
  SnapshotRecorder *recorder = data;
  Arena *arena = recorder->arena;
  const Position position = edit_set_get_position(recorder->edits, finding->location),
                 pool_position = edit_set_get_position(recorder->edits, finding->pool_location);
  if (recorder->findings_by_job_location.count) {
    SubjectFindings *job_findings = (SubjectFindings *)hash_map_get(
        &recorder->findings_by_job_location, make_location_key(recorder, pool_position));
    if (job_findings) add_subject_finding(recorder, job_findings, finding);
  }
  record_ineffective_edits(recorder, finding, position);
  const ProposedFix fix = edit_set_get_fix(recorder->edits, arena, finding);
  if (fix.file && recorder->is_baseline) edit_set_merge_fix(recorder->edits, &fix, false);
  if (finding->severity != ACCEL_SEVERITY_ERROR) return;
  const uint64_t rule_hash = hash_add_string(recorder->scope_index, finding->rule->id);
  const SnapshotError error = {
      .identity = position_add_to_hash(position_add_to_hash(rule_hash, position), pool_position),
      .rule_id = string_copy(arena, finding->rule->id),
      .pool_name = string_copy(arena, finding->pool_name),
      .environment = string_copy(arena, finding->environment),
      .position = position,
      .fix = recorder->scope_index ? (ProposedFix){} : fix};
  *ARRAY_PUSH(arena, &recorder->snapshot.errors) = error;
  if (recorder->is_baseline)
    hash_map_add_key(arena, &recorder->snapshot.error_keys,
                     make_error_key(arena, error.identity, error.pool_name, error.environment));
}

static void finish_check(void *data, const ProjectHooks *project_hooks) {
  const SnapshotRecorder *recorder = data;
  fix_files_apply_exclusions(recorder->edits->files, project_hooks);
}

FixSnapshot snapshot_take(Arena *arena, const Checker *checker, CheckScopeList scopes,
                          EditSet *edits, bool is_baseline) {
  SnapshotRecorder recorder = {arena, edits, .builder = {.arena = arena, .edits = edits},
                               .is_baseline = is_baseline};
  const CheckObserver observer = {record_subject, record_finding, finish_check, &recorder};
  for (; recorder.scope_index < scopes.count; recorder.scope_index++) {
    const bool may_fail = is_baseline && recorder.scope_index;
    accel_result_free(checker_run(checker, &scopes.items[recorder.scope_index], &observer,
                                  may_fail ? &recorder.snapshot.root_error : nullptr));
  }
  return recorder.snapshot;
}

typedef struct {
  Arena *arena;
  DifferenceList differences;
} Comparison;

static void add_difference(Comparison *comparison, uint64_t hash, Difference difference) {
  difference.id = format_hash(comparison->arena, hash);
  *ARRAY_PUSH(comparison->arena, &comparison->differences) = difference;
}

static void compare_values(Comparison *comparison, Subject *before, const Subject *after) {
  const SubjectValue *old_value = before->values, *old_end = old_value + before->value_count;
  const SubjectValue *new_value = after->values, *new_end = new_value + after->value_count;
  while (old_value < old_end || new_value < new_end) {
    const int order = old_value == old_end   ? 1
                      : new_value == new_end ? -1
                                             : COMPARE(old_value->path_hash, new_value->path_hash);
    const SubjectValue *value = order < 0 ? old_value : new_value;
    const bool is_stated = !order && old_value->position.file && new_value->position.file;
    if (order || old_value->value_hash != new_value->value_hash)
      add_difference(
          comparison, hash_add_word(value->path_hash, before->index),
          (Difference){.subject = before,
                       .counterpart = after,
                       .position = value->position,
                       .kind = is_stated ? DIFFERENCE_STATED_VALUE : DIFFERENCE_OTHER_VALUE});
    old_value += order <= 0;
    new_value += order >= 0;
  }
}

static int compare_identities_and_values(const void *first, const void *second) {
  const Subject *a = *(Subject *const *)first, *b = *(Subject *const *)second;
  return a->identity != b->identity ? COMPARE(a->identity, b->identity)
                                    : COMPARE(a->values_hash, b->values_hash);
}

/* Among equal subjects, those with fewer findings are matched first, since they must not change. */
static int compare_for_matching(const void *first, const void *second) {
  const Subject *a = *(Subject *const *)first, *b = *(Subject *const *)second;
  const int order = compare_identities_and_values(first, second);
  if (order) return order;
  return a->findings->list.count != b->findings->list.count
             ? COMPARE(a->findings->list.count, b->findings->list.count)
             : COMPARE(a->index, b->index);
}

static int compare_identities_and_indexes(const void *first, const void *second) {
  const Subject *a = *(Subject *const *)first, *b = *(Subject *const *)second;
  return a->identity != b->identity ? COMPARE(a->identity, b->identity)
                                    : COMPARE(a->index, b->index);
}

static void sort_subjects(SubjectList subjects, int (*compare)(const void *, const void *)) {
  if (subjects.count) qsort((void *)subjects.items, subjects.count, sizeof(Subject *), compare);
}

/* Returns those of `subjects` that have no equal among `others`, by identity and index. An edit can
 * reorder the pools of a loop, so their index does not identify them. */
static SubjectList list_unmatched_subjects(Arena *arena, SubjectList subjects, SubjectList others) {
  SubjectList unmatched = {};
  for (size_t i = 0, k = 0; i < subjects.count;) {
    const int order = k == others.count
                          ? -1
                          : compare_identities_and_values((const void *)&subjects.items[i],
                                                          (const void *)&others.items[k]);
    if (order < 0) *ARRAY_PUSH(arena, &unmatched) = subjects.items[i];
    i += order <= 0;
    k += order >= 0;
  }
  sort_subjects(unmatched, compare_identities_and_indexes);
  return unmatched;
}

static void compare_subjects(Comparison *comparison, SubjectList baseline, SubjectList edited) {
  sort_subjects(baseline, compare_for_matching);
  sort_subjects(edited, compare_for_matching);
  const SubjectList before = list_unmatched_subjects(comparison->arena, baseline, edited),
                    after = list_unmatched_subjects(comparison->arena, edited, baseline);
  for (size_t i = 0, k = 0; i < before.count || k < after.count;) {
    const int order = i == before.count ? 1
                      : k == after.count
                          ? -1
                          : COMPARE(before.items[i]->identity, after.items[k]->identity);
    if (order < 0)
      add_difference(comparison, before.items[i]->index,
                     (Difference){.subject = before.items[i], .kind = DIFFERENCE_REMOVED_SUBJECT});
    else if (order > 0)
      add_difference(comparison, after.items[k]->identity,
                     (Difference){.subject = after.items[k], .kind = DIFFERENCE_ADDED_SUBJECT});
    else
      compare_values(comparison, before.items[i], after.items[k]);
    i += order <= 0;
    k += order >= 0;
  }
}

/* An edit may give a pool its name, and an error of all environments names none. */
static bool has_error(Arena *arena, const FixSnapshot *baseline, const SnapshotError *error) {
  for (unsigned omitted = 0; omitted < 4; omitted++)
    if (hash_map_get(&baseline->error_keys,
                     make_error_key(arena, error->identity,
                                    omitted & 1 ? nullptr : error->pool_name,
                                    omitted & 2 ? nullptr : error->environment)))
      return true;
  return false;
}

DifferenceList snapshot_compare(Arena *arena, const FixSnapshot *baseline,
                                const FixSnapshot *edited) {
  Comparison comparison = {.arena = arena};
  compare_subjects(&comparison, baseline->subjects, edited->subjects);
  for (size_t i = 0; i < edited->errors.count; i++) {
    const SnapshotError *error = &edited->errors.items[i];
    if (!has_error(arena, baseline, error))
      add_difference(
          &comparison, hash_add_string(error->identity, error->pool_name ? error->pool_name : ""),
          (Difference){.error = error, .position = error->position, .kind = DIFFERENCE_NEW_ERROR});
  }
  return comparison.differences;
}
