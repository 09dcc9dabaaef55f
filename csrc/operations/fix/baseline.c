#include "operations/fix/baseline.h"

#include "eval/terraform/paths.h"

/* Each pool that reads the value of a safe, inline fix has the same misspelling, so only the other
 * edits can harm a pool outside the inputs. */
static bool needs_root(const Edit *edit) { return edit->has_unsafe_fix || edit->has_indirect_fix; }

static bool is_terraform_file(const FixFile *file) {
  const char *name = file->name;
  return tf_is_source_file(name) || string_ends_with(name, ".tfvars") ||
         string_ends_with(name, ".tfvars.json") || string_ends_with(name, ".hcl");
}

static HashMap collect_invalid_terraform_files(Arena *arena, const FixSnapshot *snapshot) {
  HashMap files = {};
  for (size_t i = 0; i < snapshot->errors.count; i++) {
    const SnapshotError *error = &snapshot->errors.items[i];
    const FixFile *file = error->position.file;
    if (!string_equals_any(error->rule_id, STRING_ARRAY(rule_syntax.id, rule_encoding.id)) ||
        !file || !is_terraform_file(file))
      continue;
    for (const char *path = path_resolve(arena, file->name); path && !string_equal(path, "/");) {
      path = path_get_directory(arena, path);
      hash_map_put(arena, &files, path, file->name);
    }
  }
  return files;
}

static void take_snapshot(Baseline *baseline, const Checker *checker, EditSet *edits,
                          EditList candidates) {
  Arena *arena = edits->arena;
  edit_set_apply(edits, (EditList){});
  /* The new snapshot does not record which pool's edit revealed their findings. */
  for (size_t i = 0; i < candidates.count; i++)
    candidates.items[i]->is_withdrawn = candidates.items[i]->is_follow_up;
  baseline->scopes = checker_list_scopes(checker, arena, candidates, baseline->includes_root);
  baseline->snapshot = snapshot_take(arena, checker, baseline->scopes, edits, true);
  baseline->invalid_terraform_files = collect_invalid_terraform_files(arena, &baseline->snapshot);
  if (baseline->snapshot.root_error)
    *baseline = (Baseline){.root_error = baseline->snapshot.root_error};
}

/* Returns why the effects of `edit` cannot be seen, or nullptr. */
static const char *explain_unverifiable_edit(const Baseline *baseline, Arena *arena,
                                             const Edit *edit) {
  if (baseline->root_error && needs_root(edit))
    return string_format(arena, "its other uses cannot be checked: %s", baseline->root_error);
  const FixFile *file = edit->fix.file;
  if (!baseline->invalid_terraform_files.count || !edit->has_unsafe_fix || !is_terraform_file(file))
    return nullptr;
  const char *name =
      hash_map_get(&baseline->invalid_terraform_files, path_get_directory(arena, file->real_path));
  return name ? string_format(arena, "%s may also use it, and cannot be parsed", name) : nullptr;
}

EditList baseline_prepare(Baseline *baseline, const Checker *checker, EditSet *edits) {
  for (;;) {
    bool is_root_needed = false;
    EditList candidates = edit_set_list_candidates(edits, edits->arena);
    for (size_t i = 0; i < candidates.count; i++) {
      Edit *edit = candidates.items[i];
      edit->skip_reason = explain_unverifiable_edit(baseline, edits->arena, edit);
      is_root_needed |= !edit->skip_reason && needs_root(edit);
    }
    candidates = edit_set_list_candidates(edits, edits->arena);
    if (!candidates.count ||
        (baseline->scopes.count && (baseline->includes_root || !is_root_needed)))
      return candidates;
    baseline->includes_root = is_root_needed;
    take_snapshot(baseline, checker, edits, candidates);
  }
}
