#include "operations/fix/fix.h"

#include "base/caller.h"
#include "base/file_replace.h"
#include "operations/fix/unified_diff.h"
#include "operations/fix/verify.h"
#include "operations/handle.h"
#include "operations/operation.h"
#include "operations/result.h"

/* Each pass starts as a new run would, so the run after the last pass changes nothing. The limit
 * ends a cycle of fixes that undo each other. */
enum { MAX_PASS_COUNT = 10 };

typedef struct {
  Arena *arena;
  FixFiles files;
  Checker checker;
  CheckScope scope;     /* The user's own check. */
  accel_result *result; /* Of the latest such check. */
  EditSet edits;        /* Of the latest pass. */
  Node *applied_fixes;
  /* A file that cannot be edited is not loaded, so its lines are taken from the check's source. */
  Locator locator;
  const FixFile *located_file;
} FixRun;

bool fix_is_requested(const accel_options *options) {
  return options && options->version == ACCEL_OPTIONS_VERSION &&
         (options->fix || options->unsafe_fixes || options->dry_run);
}

static void validate_arguments(Arena *arena, InputList inputs, const accel_options *options) {
  if (!options->fix)
    RAISE_ERROR(
        arena, ACCEL_ERROR_USAGE, "%s needs %s",
        caller_format_option(arena, options->dry_run ? OPTION_DRY_RUN : OPTION_UNSAFE_FIXES),
        caller_format_option(arena, OPTION_FIX));
  if (!inputs.items) return; /* The check reports it. */
  for (size_t i = 0; i < inputs.count; i++)
    if (inputs.items[i].kind == INPUT_PATH && !string_equal(inputs.items[i].name, "-")) return;
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s edits files, and no input is a file or a directory",
              caller_format_option(arena, OPTION_FIX));
}

static void collect_fix(void *data, const Finding *finding) {
  FixRun *run = data;
  EditSet *edits = &run->edits;
  ProposedFix fix = edit_set_get_fix(edits, edits->arena, finding);
  if (!fix.file) return;
  if (fix.file != run->located_file) run->locator = (Locator){};
  run->located_file = fix.file;
  locator_seek(&run->locator, finding_get_shown_location(finding));
  fix.line = run->locator.line;
  fix.column = run->locator.column;
  edit_set_merge_fix(edits, &fix, true);
  if (finding->pool_name) hash_map_add_key(edits->arena, &edits->pool_names, finding->pool_name);
}

static void finish_check(void *data, const ProjectHooks *project_hooks) {
  FixRun *run = data;
  fix_files_apply_exclusions(&run->files, project_hooks);
}

static void check_and_collect_fixes(FixRun *run) {
  EditSet *edits = &run->edits;
  arena_release(edits->arena, (ArenaMark){});
  *edits = (EditSet){edits->arena, edits->text_arena, .files = &run->files};
  accel_result_free(run->result);
  run->result = nullptr;
  run->located_file = nullptr;
  run->result = checker_run(
      &run->checker, &run->scope,
      &(CheckObserver){.receive_finding = collect_fix, .finish = finish_check, .data = run},
      nullptr);
  /* The later checks use the same date, and do not repeat what a definition prints. */
  run->scope.options.as_of = string_copy(run->arena, node_get_string(run->result->value, "as_of"));
  run->scope.options.print = nullptr;
  edit_set_prepare(edits);
}

static void append_edit(Arena *arena, Node *list, const Edit *edit) {
  Node *map = node_append(list, node_new(arena, NODE_MAP));
  node_add_string(arena, map, "rule", edit->fix.rule_id);
  node_add_string(arena, map, "file", edit->fix.file_name);
  node_add_integer(arena, map, "line", edit->fix.line);
  node_add_integer(arena, map, "column", edit->fix.column);
  node_add_string(arena, map, "before", edit->fix.before);
  node_add_string(arena, map, "after", edit->fix.after);
  node_add_boolean(arena, map, "safe", !edit->has_unsafe_fix);
  node_add_string(arena, map, "reason", edit->skip_reason);
}

static void run_passes(FixRun *run) {
  for (int pass = 0;; pass++) {
    check_and_collect_fixes(run);
    if (pass == MAX_PASS_COUNT)
      RAISE_ERROR(run->arena, ACCEL_ERROR_INVALID,
                  "there are still fixes to apply after %d passes; no file was changed", pass);
    const EditList kept_edits = verify_edits(&run->checker, &run->edits);
    if (!kept_edits.count) return;
    for (size_t i = 0; i < kept_edits.count; i++)
      append_edit(run->arena, run->applied_fixes, kept_edits.items[i]);
    edit_set_commit(&run->edits);
  }
}

/* A string of a result is UTF-8, so the bytes of a diff of UTF-16 files are added in hexadecimal.
 */
static void add_diff(const FixRun *run, Arena *arena, Node *fixes) {
  Buffer bytes = unified_diff_format(run->arena, &run->files, false);
  if (strlen(buffer_get_string(&bytes)) == bytes.length) {
    node_add_string(arena, fixes, "diff", bytes.data);
    return;
  }
  Buffer text = unified_diff_format(run->arena, &run->files, true), hex = buffer_make(run->arena);
  for (size_t i = 0; i < bytes.length; i++)
    buffer_append_format(&hex, "%02x", (unsigned char)bytes.data[i]);
  node_add_string(arena, fixes, "diff", buffer_get_string(&text));
  node_add_string(arena, fixes, "diff_hex", buffer_get_string(&hex));
}

static void mark_fixes_omitted_from_diff(FixRun *run) {
  for (Node *fix = node_get_first_child(run->applied_fixes); fix; fix = fix->next)
    if (!unified_diff_has_file(fix_files_get(&run->files, node_get_string(fix, "file"))))
      node_add_boolean(run->arena, fix, "omitted_from_diff", true);
}

static void add_fixes_to_result(const FixRun *run, size_t file_count) {
  const accel_options *options = &run->scope.options;
  accel_result *result = run->result;
  Arena *arena = &result->arena;
  arena->handler = run->arena->handler;
  Node *value = (Node *)result->value, *fixes = node_add_map(arena, value, "fixes");
  node_add_boolean(arena, fixes, "dry_run", options->dry_run);
  node_add_integer(arena, fixes, "files", (int64_t)file_count);
  node_add(fixes, "applied", node_clone(arena, run->applied_fixes));
  Node *rejected = node_add_list(arena, fixes, "rejected");
  for (size_t i = 0; i < run->edits.edits.count; i++) {
    const Edit *edit = run->edits.edits.items[i];
    if (edit_is_requested(&run->edits, edit) && !edit->is_follow_up)
      append_edit(arena, rejected, edit);
  }
  if (options->dry_run) add_diff(run, arena, fixes);
  if (options->dry_run && file_count) result->is_ok = node_get(value, "ok")->boolean = false;
  arena->handler = nullptr;
}

static void fix_files(void *data) {
  FixRun *run = data;
  Arena *arena = run->arena;
  validate_arguments(arena, run->scope.inputs, &run->scope.options);
  options_resolve_variable_files(arena, &run->scope.options);
  run->edits = (EditSet){.arena = arena_new_child(arena), .text_arena = arena_new_child(arena)};
  run->applied_fixes = node_new(arena, NODE_LIST);
  run_passes(run);
  ARRAY(FileReplacement) replacements = {};
  for (size_t i = 0; i < run->files.editable_files.count; i++) {
    const FixFile *file = run->files.editable_files.items[i];
    if (file->is_modified)
      *ARRAY_PUSH(arena, &replacements) = (FileReplacement){
          file->name, file->real_path, file->original, file->current.bytes, file->current.length};
  }
  if (run->scope.options.dry_run) mark_fixes_omitted_from_diff(run);
  /* Nothing may fail after the files are written. */
  add_fixes_to_result(run, replacements.count);
  if (!run->scope.options.dry_run) file_replace_all(arena, replacements.items, replacements.count);
}

accel_status fix_run(accel_result **out, accel_context *context, InputList inputs,
                     const accel_options *options, CheckFunction check, accel_error *error) {
  Arena arena = arena_make(&context->arena.allocator, &context->handler);
  FixRun run = {.arena = &arena, .scope = {inputs, *options}};
  run.files = (FixFiles){&arena, inputs, &run.scope.options, .overlay.arena = &arena};
  run.checker = (Checker){check, context, &run.files};
  const accel_status status = run_and_capture_error(&context->handler, fix_files, &run, error);
  arena_free(&arena);
  *out = status == ACCEL_OK ? run.result : nullptr;
  if (status != ACCEL_OK) accel_result_free(run.result);
  return status;
}
