/* All edits are tried at once. Most faulty ones are identified by the value that they
 * change or the pool in which they reveal an error, and the others by binary searches that share
 * their checks. So the number of checks is logarithmic in the number of edits, and independent of
 * the number of faulty ones. */
#include "operations/fix/verify.h"

#include <inttypes.h>

#include "operations/fix/baseline.h"

/* A round rejects all the faulty edits that it can see. Further ones are needed only where several
 * edits have one effect, or a definition's result varies between runs. */
enum { MAX_ROUND_COUNT = 16 };

typedef struct {
  const Checker *checker;
  EditSet *edits;
  Baseline baseline;
  HashMap accepted_difference_ids;
  Arena *round_arena, *search_arena;
  bool has_rejected_edit; /* In this round. */
} Verifier;

static const char *explain_difference(Arena *arena, const Difference *difference) {
  if (difference->error) {
    const Position position = difference->position;
    return string_format(arena, "the check would then report %s%s%s", difference->error->rule_id,
                         position.file ? " in " : "", position.file ? position.file->name : "");
  }
  const char *subject = subject_describe(arena, difference->subject);
  switch (difference->kind) {
  case DIFFERENCE_ADDED_SUBJECT: return string_format(arena, "it would add %s", subject);
  case DIFFERENCE_REMOVED_SUBJECT: return string_format(arena, "it would remove %s", subject);
  default:
    return string_format(arena, "it would change %s, which does not have this finding", subject);
  }
}

/* Returns whether `edit`, which causes `difference`, may do so. A finding without an owner is at a
 * key outside any pool, or at one that hid a pool. */
static bool is_difference_allowed(const Difference *difference, const Edit *edit) {
  switch (difference->kind) {
  case DIFFERENCE_STATED_VALUE: return subject_owns_edit(difference->subject, edit);
  case DIFFERENCE_OTHER_VALUE:
    return !edit->has_owner || subject_owns_edit(difference->subject, edit);
  case DIFFERENCE_ADDED_SUBJECT: return !edit->has_owner;
  default: return false;
  }
}

/* Rejects `edit` unless it may cause `difference`, and returns whether it may. */
static bool attribute_difference(Verifier *verifier, const Difference *difference, Edit *edit) {
  if (is_difference_allowed(difference, edit)) return true;
  if (!edit->skip_reason)
    edit->skip_reason = explain_difference(verifier->edits->arena, difference);
  verifier->has_rejected_edit = true;
  return false;
}

/* Returns the edit at the position of `difference`, or nullptr. A line of Lua may compute its
 * values from any other, so there the edit is certain only if it may cause the difference. */
static Edit *find_direct_cause(const Difference *difference) {
  const EditList edits = position_find_edits(difference->position);
  for (size_t i = 0; i < edits.count; i++)
    if (!difference->position.line || is_difference_allowed(difference, edits.items[i]))
      return edits.items[i];
  return nullptr;
}

/* Handles the `differences` whose cause is evident, and returns the others. */
static DifferenceList attribute_direct_differences(Verifier *verifier, DifferenceList differences) {
  DifferenceList unexplained = {};
  for (size_t i = 0; i < differences.count; i++) {
    const Difference *difference = &differences.items[i];
    if (hash_map_get(&verifier->accepted_difference_ids, difference->id)) continue;
    const bool is_owner =
        difference->counterpart && difference->subject->findings->owned_edits.count;
    Edit *cause = find_direct_cause(difference);
    if (cause)
      attribute_difference(verifier, difference, cause);
    else if (!is_owner || difference->kind != DIFFERENCE_OTHER_VALUE)
      *ARRAY_PUSH(verifier->round_arena, &unexplained) = *difference;
  }
  return unexplained;
}

/* Makes each subject that owns an edit also own the fixes of what that edit revealed. It clears
 * `owned_edits`, so it must end the round. */
static void inherit_revealed_findings(const Verifier *verifier, DifferenceList differences) {
  Arena *arena = verifier->edits->arena;
  for (size_t i = 0; i < differences.count; i++) {
    const Difference *difference = &differences.items[i];
    if (!difference->counterpart || !difference->subject->findings->owned_edits.count) continue;
    SubjectFindings *findings = difference->subject->findings;
    const SubjectFindings *revealed = difference->counterpart->findings;
    findings->owned_edits.count = 0;
    for (size_t k = 0; k < revealed->list.count; k++)
      *ARRAY_PUSH(arena, &findings->list) = (SubjectFinding){
          string_copy(arena, revealed->list.items[k].rule_id), revealed->list.items[k].position};
  }
}

/* Adds the fixes of the new errors among `differences`. Returns whether any can be tried. */
static bool add_follow_up_edits(const Verifier *verifier, DifferenceList differences) {
  EditSet *edits = verifier->edits;
  const accel_options *options = edits->files->options;
  EditList follow_ups = {};
  for (size_t i = 0; i < differences.count; i++) {
    const SnapshotError *error = differences.items[i].error;
    if (!error || !error->fix.file || !(error->fix.is_safe || options->unsafe_fixes) ||
        position_find_edits((Position){error->fix.file, .offset = error->fix.offset}).count ||
        (options->pool &&
         !(error->pool_name && hash_map_get(&edits->pool_names, error->pool_name))))
      continue;
    const size_t edit_count = edits->edits.count;
    Edit *edit = edit_set_merge_fix(edits, &error->fix, true);
    edit->is_follow_up |= edits->edits.count > edit_count;
    edit->is_withdrawn = false;
    *ARRAY_PUSH(verifier->round_arena, &follow_ups) = edit;
  }
  if (follow_ups.count) edit_set_prepare(edits);
  for (size_t i = 0; i < follow_ups.count; i++)
    if (!follow_ups.items[i]->skip_reason) return true;
  return false;
}

static const char *make_finding_key(Arena *arena, SubjectFinding finding, const char *pool_name,
                                    const char *environment) {
  return string_format(arena, "%" PRIx64 " %s\n%s\n%s", position_add_to_hash(0, finding.position),
                       finding.rule_id, pool_name ? pool_name : "", environment ? environment : "");
}

/* Attributes each new error of a pool that has only one edit to that edit. */
static void attribute_revealed_errors(Verifier *verifier, DifferenceList differences) {
  Arena *arena = verifier->round_arena;
  HashMap edits_by_finding = {};
  for (size_t i = 0; i < differences.count; i++) {
    const Subject *pool = differences.items[i].counterpart;
    if (!pool || pool->kind != RECORD_POOL || (i && pool == differences.items[i - 1].counterpart))
      continue;
    const EditList owned = differences.items[i].subject->findings->owned_edits;
    if (!owned.count || owned.items[0] != owned.items[owned.count - 1]) continue;
    for (size_t k = 0; k < pool->findings->list.count; k++)
      hash_map_put(
          arena, &edits_by_finding,
          make_finding_key(arena, pool->findings->list.items[k], pool->name, pool->environment),
          owned.items[0]);
  }
  for (size_t i = 0; i < differences.count; i++) {
    const SnapshotError *error = differences.items[i].error;
    if (!error) continue;
    const char *key = make_finding_key(arena, (SubjectFinding){error->rule_id, error->position},
                                       error->pool_name, error->environment);
    Edit *edit = (Edit *)hash_map_get(&edits_by_finding, key);
    if (edit) attribute_difference(verifier, &differences.items[i], edit);
  }
}

/* Returns the ids of the differences that `candidates` cause without those that `is_omitted`. */
static HashMap try_subset(const Verifier *verifier, EditList candidates, const bool *is_omitted) {
  Arena *arena = verifier->search_arena;
  arena_release(arena, (ArenaMark){});
  EditList subset = {};
  for (size_t i = 0; i < candidates.count; i++)
    if (!is_omitted[i]) *ARRAY_PUSH(arena, &subset) = candidates.items[i];
  edit_set_apply(verifier->edits, subset);
  const FixSnapshot edited =
      snapshot_take(arena, verifier->checker, verifier->baseline.scopes, verifier->edits, false);
  const DifferenceList differences = snapshot_compare(arena, &verifier->baseline.snapshot, &edited);
  HashMap ids = {};
  for (size_t i = 0; i < differences.count; i++)
    hash_map_add_key(arena, &ids, differences.items[i].id);
  return ids;
}

/* Returns, for each of `differences`, the index of the first candidate with which it appears. Each
 * has an aligned range of suspects, and one check omits the upper half of all those ranges. */
static size_t *search_causes(const Verifier *verifier, EditList candidates,
                             DifferenceList differences) {
  Arena *arena = verifier->round_arena;
  size_t *starts = ARENA_ARRAY(arena, size_t, differences.count);
  bool *is_omitted = ARENA_ARRAY(arena, bool, candidates.count);
  size_t size = 1;
  while (size < candidates.count) size *= 2;
  for (size_t half = size / 2; half; half /= 2) {
    bool *is_range_searched = ARENA_ARRAY(arena, bool, candidates.count);
    for (size_t i = 0; i < differences.count; i++) is_range_searched[starts[i]] = true;
    for (size_t i = 0; i < candidates.count; i++)
      if (is_range_searched[i - i % (2 * half)]) is_omitted[i] = i & half;
    const HashMap ids = try_subset(verifier, candidates, is_omitted);
    for (size_t i = 0; i < differences.count; i++)
      if (!hash_map_get(&ids, differences.items[i].id) && starts[i] + half < candidates.count)
        starts[i] += half;
  }
  return starts;
}

static void attribute_indirect_difference(Verifier *verifier, const Difference *difference,
                                          Edit *edit) {
  Arena *arena = verifier->edits->arena;
  if (!attribute_difference(verifier, difference, edit)) return;
  /* Lua can read a field in ways that no search of its text finds. */
  if (difference->kind == DIFFERENCE_STATED_VALUE && difference->position.line) {
    edit->has_unsafe_fix = true;
    if (!verifier->edits->files->options->unsafe_fixes) {
      edit->skip_reason = string_format(arena, "it is unsafe, since %s computes a value from it",
                                        subject_describe(arena, difference->subject));
      verifier->has_rejected_edit = true;
      return;
    }
  }
  hash_map_add_key(arena, &verifier->accepted_difference_ids, difference->id);
}

/* Returns whether all `candidates` can be kept. Otherwise it has rejected or added edits. */
static bool run_round(Verifier *verifier, EditList candidates) {
  Arena *arena = verifier->round_arena;
  edit_set_apply(verifier->edits, candidates);
  const FixSnapshot *baseline = &verifier->baseline.snapshot;
  for (size_t i = 0; i < baseline->subject_findings.count; i++)
    subject_findings_update_owned_edits(arena, baseline->subject_findings.items[i]);
  const FixSnapshot edited =
      snapshot_take(arena, verifier->checker, verifier->baseline.scopes, verifier->edits, false);
  verifier->has_rejected_edit = edited.ineffective_edits.count;
  for (size_t i = 0; i < edited.ineffective_edits.count; i++)
    edited.ineffective_edits.items[i]->skip_reason = "the finding would remain";
  const DifferenceList differences = snapshot_compare(arena, &verifier->baseline.snapshot, &edited);
  const DifferenceList unexplained = attribute_direct_differences(verifier, differences);
  if (verifier->has_rejected_edit) return false;
  if (!unexplained.count) return true;
  if (add_follow_up_edits(verifier, unexplained)) {
    inherit_revealed_findings(verifier, differences);
    return false;
  }
  attribute_revealed_errors(verifier, differences);
  if (verifier->has_rejected_edit) return false;
  const size_t *cause_indexes = search_causes(verifier, candidates, unexplained);
  for (size_t i = 0; i < unexplained.count; i++)
    attribute_indirect_difference(verifier, &unexplained.items[i],
                                  candidates.items[cause_indexes[i]]);
  return !verifier->has_rejected_edit;
}

EditList verify_edits(const Checker *checker, EditSet *edits) {
  Arena *arena = edits->arena;
  Verifier verifier = {checker, edits, .round_arena = arena_new_child(arena),
                       .search_arena = arena_new_child(arena)};
  EditList candidates;
  for (int round = 0; (candidates = baseline_prepare(&verifier.baseline, checker, edits)).count;
       round++) {
    arena_release(verifier.round_arena, (ArenaMark){});
    if (round < MAX_ROUND_COUNT && run_round(&verifier, candidates)) break;
    for (size_t i = 0; i < edits->edits.count; i++) {
      Edit *edit = edits->edits.items[i];
      /* The edit that revealed its finding may be among the rejected ones. */
      edit->is_withdrawn |= edit->is_follow_up && verifier.has_rejected_edit;
      if (round == MAX_ROUND_COUNT && !edit->skip_reason)
        edit->skip_reason = "its effects could not be separated from those of the other fixes";
    }
  }
  edit_set_apply(edits, candidates);
  return candidates;
}
