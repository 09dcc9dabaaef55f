#include "eval/shell/files.h"

#include "base/limits.h"
#include "document/root.h"
#include "document/source_map.h"
#include "eval/shell/streams.h"

/* Stands for the directory from which the script is started, which is not known. */
#define INITIAL_DIRECTORY "/\001"

/* The cost of resolving a path, which takes system calls. */
enum { STEPS_PER_LOOKUP = 64 };

static size_t get_bit_set_size(const Source *source) { return source->length / 8 + 1; }

ShellFile *shell_add_file(ShellEvaluator *evaluator, const Source *source, const char *path) {
  ShellRuntime *runtime = evaluator->runtime;
  ShellFile *file = shell_origins_add_file(&runtime->origins, source);
  if (!file) return nullptr;
  file->path = string_copy(runtime->arena, path);
  file->evaluated_bits = ARENA_ARRAY(runtime->arena, uint8_t, get_bit_set_size(source));
  return file;
}

const char *shell_make_absolute_path(ShellEvaluator *evaluator, const char *path) {
  if (!path || *path == '/') return path;
  const ShellValue *value = nullptr;
  const ShellVariableState state =
      shell_scope_get_variable(evaluator->scope, SHELL_DIRECTORY_VARIABLE, &value);
  if (state == SHELL_INDETERMINATE) return nullptr;
  const char *directory = state == SHELL_SET ? shell_text_to_path(evaluator->arena, value->items[0])
                                             : INITIAL_DIRECTORY;
  return !directory || string_equal(path, ".") ? directory
                                               : path_join(evaluator->arena, directory, path);
}

static FileRoot *get_root(const ShellEvaluator *evaluator) {
  return evaluator->session->forbids_file_reads ? nullptr : evaluator->host->file_root;
}

/* Returns the real path of `path`, or nullptr if it is outside the root. */
static const char *resolve_in_root(ShellEvaluator *evaluator, const char *path) {
  evaluator->runtime->step_count += STEPS_PER_LOOKUP;
  return root_resolve_path(evaluator->arena, get_root(evaluator), nullptr, path);
}

const char *shell_make_real_path(ShellEvaluator *evaluator, const char *path) {
  path = shell_make_absolute_path(evaluator, path);
  const char *real_path =
      path && get_root(evaluator) && !string_strip_prefix(path, INITIAL_DIRECTORY)
          ? resolve_in_root(evaluator, path)
          : nullptr;
  return real_path ? real_path : path;
}

static const char *get_script_directory(const ShellEvaluator *evaluator) {
  return path_get_directory(evaluator->arena, evaluator->script->source->name);
}

const char *shell_find_work_tree(ShellEvaluator *evaluator) {
  if (!get_root(evaluator)) return nullptr;
  const char *directory = resolve_in_root(evaluator, get_script_directory(evaluator));
  while (directory && path_get_kind(path_join(evaluator->arena, directory, ".git")) == PATH_MISSING)
    directory = string_equal(directory, "/")
                    ? nullptr
                    : resolve_in_root(evaluator, path_get_directory(evaluator->arena, directory));
  return directory;
}

/* Returns the real path of the regular file `path`, or nullptr. Sets `*is_outside_root` if that is
 * the reason. A relative path is tried in the script's directory and in that of the project, and
 * must not name a different file in each. */
static const char *find_file(ShellEvaluator *evaluator, ShellText path_text,
                             bool *is_outside_root) {
  Arena *arena = evaluator->arena;
  const char *path = shell_make_absolute_path(evaluator, shell_text_to_path(arena, path_text));
  if (!path || !get_root(evaluator) || shell_text_starts_with(path_text, "~")) return nullptr;
  const char *relative_path = string_strip_prefix(path, INITIAL_DIRECTORY "/");
  const char *candidates[2] = {path};
  if (relative_path) {
    const char *work_tree = shell_find_work_tree(evaluator);
    candidates[0] = path_join(arena, get_script_directory(evaluator), relative_path);
    candidates[1] = path_join(arena, work_tree ? work_tree : ".", relative_path);
  }
  const char *found_path = nullptr;
  for (size_t i = 0; i < COUNT_OF(candidates) && candidates[i]; i++) {
    const char *real_path = resolve_in_root(evaluator, candidates[i]);
    if (i == 0) *is_outside_root = !real_path;
    if (!real_path || path_get_kind(real_path) != PATH_FILE) continue;
    if (found_path && !string_equal(found_path, real_path)) return nullptr;
    found_path = real_path;
  }
  return found_path;
}

bool shell_file_exists(ShellEvaluator *evaluator, ShellText path) {
  return find_file(evaluator, path, &(bool){}) != nullptr;
}

/* Returns `real_path` spelled as a directory walk that found the script would spell it. */
static const char *make_display_path(ShellEvaluator *evaluator, const char *real_path) {
  Arena *arena = evaluator->arena;
  const char *directory = get_script_directory(evaluator);
  for (const char *real_directory = resolve_in_root(evaluator, directory);
       real_directory && !string_equal(real_directory, "/");
       real_directory = path_get_directory(arena, real_directory)) {
    const char *rest = string_strip_prefix(real_path, real_directory);
    if (rest && *rest == '/') {
      const char *path = path_join(arena, directory, rest + 1);
      const char *target_path = resolve_in_root(evaluator, path);
      return string_equal(target_path, real_path) ? path : real_path;
    }
    const char *name = path_get_basename(directory);
    directory = string_equal(name, ".") || string_equal(name, "..")
                    ? path_join(arena, directory, "..")
                    : path_get_directory(arena, directory);
  }
  return real_path;
}

/* Shares the record of evaluated commands with the other scripts that source `file`. */
static void share_evaluated_bits(ShellHistory *history, ShellFile *file, const FileInfo *info) {
  const char *key = shell_history_make_file_key(history->arena, info, file->source);
  uint8_t *bits = (uint8_t *)hash_map_get(&history->evaluated_bits_by_file, key);
  if (!bits) {
    bits = ARENA_ARRAY(history->arena, uint8_t, get_bit_set_size(file->source));
    hash_map_put(history->arena, &history->evaluated_bits_by_file, key, bits);
  }
  file->evaluated_bits = bits;
}

/* Reads a file as private data. Returns nullptr if it is too large or unreadable. */
static ShellFile *load_file(ShellEvaluator *evaluator, const char *real_path, bool is_script) {
  const ShellHost *host = evaluator->host;
  ShellRuntime *runtime = evaluator->runtime;
  ShellFile *file = (ShellFile *)hash_map_get(&runtime->files_by_path, real_path);
  if (file) return file;
  const FileInfo info = file_get_info(evaluator->arena, real_path);
  Findings discarded_findings = {.arena = evaluator->arena};
  const Source *source =
      root_read_data_file(host->file_root, host->source_arena, &discarded_findings,
                          make_display_path(evaluator, real_path), &info);
  file = source ? shell_add_file(evaluator, source, real_path) : nullptr;
  if (!file) return nullptr;
  runtime->input_length += source->length;
  hash_map_put(runtime->arena, &runtime->files_by_path, file->path, file);
  if (host->history && is_script) share_evaluated_bits(host->history, file, &info);
  return file;
}

static const Source *retain_text(ShellEvaluator *evaluator, ShellText text) {
  return source_clone_derived(evaluator->host->source_arena,
                              shell_text_to_source(evaluator->arena, text), SOURCE_UNKNOWN_MARKER);
}

const ShellFile *shell_add_text(ShellEvaluator *evaluator, ShellText text) {
  if (!shell_consume_bytes(evaluator, text.offsets[0], text.length) ||
      !shell_consume_steps(evaluator, text.offsets[0], STEPS_PER_LOOKUP))
    return nullptr;
  return shell_add_file(evaluator, retain_text(evaluator, text), nullptr);
}

const ShellFile *shell_open_script(ShellEvaluator *evaluator, ShellText path) {
  ShellText text;
  const ShellVariableState state = shell_consume_written_file(evaluator, path, &text);
  if (state != SHELL_UNSET) return state == SHELL_SET ? shell_add_text(evaluator, text) : nullptr;
  bool is_outside_root = false;
  const char *real_path = find_file(evaluator, path, &is_outside_root);
  if (real_path) return load_file(evaluator, real_path, true);
  if (is_outside_root && evaluator->frame.mode == SHELL_MODE_VISIT)
    evaluator->outside_root_location = shell_text_get_location(path);
  return nullptr;
}

const Source *shell_call_read_file(const ShellCall *call, ShellText path) {
  ShellEvaluator *evaluator = call->evaluator;
  ShellText text;
  const ShellVariableState state = shell_consume_written_file(evaluator, path, &text);
  if (state != SHELL_UNSET)
    return state == SHELL_SET ? shell_call_make_document(call, text) : nullptr;
  bool is_outside_root = false;
  const char *real_path = find_file(evaluator, path, &is_outside_root);
  const ShellFile *file = real_path ? load_file(evaluator, real_path, false) : nullptr;
  if (!real_path && is_outside_root)
    report_outside_root(evaluator->host->findings, shell_text_get_location(path), "this file")
        ->severity = ACCEL_SEVERITY_NOTE;
  return file && shell_consume_bytes(evaluator, path.offsets[0], file->source->length)
             ? file->source
             : nullptr;
}

const Source *shell_call_make_document(const ShellCall *call, ShellText text) {
  ShellEvaluator *evaluator = call->evaluator;
  return source_clone_derived(evaluator->host->source_arena,
                              shell_text_to_source(evaluator->arena, text), '1');
}
