#include "operations/fix/checker.h"

#include <stdlib.h>

#include "loader/git.h"
#include "operations/project/search.h"

accel_result *checker_run(const Checker *checker, const CheckScope *scope,
                          const CheckObserver *observer, const char **input_error) {
  accel_result *result;
  accel_error error;
  ErrorHandler *handler = checker->files->arena->handler;
  FileOverlay *previous_overlay = handler->file_overlay;
  handler->file_overlay = &checker->files->overlay;
  const accel_status status =
      checker->check(&result, checker->context, scope->inputs, &scope->options, observer, &error);
  handler->file_overlay = previous_overlay;
  if (status == ACCEL_OK) return result;
  if (!input_error || (status != ACCEL_ERROR_INVALID && status != ACCEL_ERROR_IO))
    RAISE_ERROR(checker->files->arena, status, "%s", error.message);
  *input_error = string_copy(checker->files->arena, error.message);
  return nullptr;
}

/* Returns the real path of the directory whose files may refer to `real_directory`, or nullptr.
 * Outside git that is the working directory, which may be far larger than a project. */
static const char *find_root(const FixFiles *files, Arena *arena, const char *real_directory) {
  if (files->options->root) return path_resolve(arena, files->options->root);
  const char *work_tree = git_find_work_tree(arena, real_directory);
  if (work_tree) return work_tree;
  const char *directory = files->paths->explicit_paths_root.working_directory;
  const bool is_project = !string_equals_any(directory, STRING_ARRAY("/", "/tmp", getenv("HOME")));
  return is_project && path_is_inside(arena, directory, real_directory) ? directory : nullptr;
}

/* Returns the real directories of `edits` and of the inputs. Their roots differ for a submodule. */
static StringList list_directories(const FixFiles *files, Arena *arena, EditList edits) {
  StringList directories = {};
  for (size_t i = 0; i < edits.count; i++)
    if (!i || edits.items[i]->fix.file != edits.items[i - 1]->fix.file)
      *ARRAY_PUSH(arena, &directories) =
          path_get_directory(arena, edits.items[i]->fix.file->real_path);
  for (size_t i = 0; i < files->inputs.count; i++) {
    const accel_input *input = &files->inputs.items[i];
    if (input->kind != INPUT_PATH || path_is_stream(input->name)) continue;
    const char *directory = project_get_operand_directory(arena, input->name);
    if (directory) *ARRAY_PUSH(arena, &directories) = directory;
  }
  return directories;
}

/* Returns the roots that the user's check does not cover. */
static StringList list_unchecked_roots(const FixFiles *files, Arena *arena, EditList edits) {
  const FileRoot *named_paths = &files->paths->explicit_paths_root;
  const StringList directories = list_directories(files, arena, edits);
  StringList roots = {};
  HashMap seen_directories = {};
  for (size_t i = 0; i < directories.count; i++) {
    if (!hash_map_add_key(arena, &seen_directories, directories.items[i])) continue;
    const char *root = find_root(files, arena, directories.items[i]);
    if (!root || hash_map_get(&named_paths->allowed_paths, root)) continue;
    string_list_add_unique(arena, &roots,
                           string_equal(root, named_paths->working_directory) ? "." : root);
  }
  return roots;
}

CheckScopeList checker_list_scopes(const Checker *checker, Arena *arena, EditList edits,
                                   bool includes_root) {
  const FixFiles *files = checker->files;
  CheckScope scope = {files->inputs, *files->options};
  scope.options.pool = nullptr;
  scope.options.cpu_pools = scope.options.allow_empty = true;
  CheckScopeList scopes = {};
  *ARRAY_PUSH(arena, &scopes) = scope;
  if (!includes_root) return scopes;

  const StringList roots = list_unchecked_roots(files, arena, edits);
  if (!roots.count && !scope.options.variable_file_count && !scope.options.exclude_count)
    return scopes;
  ARRAY(accel_input) inputs = {};
  for (size_t i = 0; i < roots.count; i++)
    *ARRAY_PUSH(arena, &inputs) = accel_input_path(roots.items[i]);
  /* The inputs may declare the policies that `ignore` names. */
  for (size_t i = 0; i < files->inputs.count; i++)
    *ARRAY_PUSH(arena, &inputs) = files->inputs.items[i];
  scope.inputs = (InputList){inputs.items, inputs.count};
  scope.options.variable_file_count = scope.options.exclude_count = 0;
  *ARRAY_PUSH(arena, &scopes) = scope;
  return scopes;
}
