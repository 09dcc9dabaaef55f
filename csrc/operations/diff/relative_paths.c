#include "operations/diff/relative_paths.h"

#include "base/files.h"

RelativePaths relative_paths_make(Arena *arena, InputList inputs) {
  RelativePaths paths = {.arena = arena, .input_count = inputs.count};
  for (size_t i = 0; inputs.items && i < inputs.count; i++) {
    const accel_input *input = &inputs.items[i];
    if (input->kind != INPUT_PATH || !input->name || string_equal(input->name, "-")) continue;
    const bool is_directory = path_get_kind(input->name) == PATH_DIRECTORY;
    const char *path =
        is_directory ? path_resolve(arena, input->name) : path_resolve_parent(arena, input->name);
    if (path)
      *ARRAY_PUSH(arena, &paths.path_inputs) =
          (ResolvedInput){path, is_directory ? path : path_get_directory(arena, path)};
  }
  return paths;
}

/* Returns nullptr unless the resolved `path` is `directory` or is in it. */
static const char *strip_directory(const char *path, const char *directory) {
  const char *rest = string_strip_prefix(path, directory);
  if (!rest || string_equal(directory, "/")) return rest;
  if (*rest == '/') return rest + 1;
  return *rest ? nullptr : rest;
}

static const char *make_relative_path(RelativePaths *paths, const char *path) {
  Arena *arena = paths->arena;
  const bool has_one_input = paths->input_count == 1;
  /* A definition may not access the file system, and passes no paths. */
  if (!paths->path_inputs.count) return has_one_input ? "" : string_copy(arena, path);
  const char *resolved = path_get_kind(path) == PATH_DIRECTORY ? path_resolve(arena, path)
                                                               : path_resolve_parent(arena, path);
  for (size_t i = 0; resolved && i < paths->path_inputs.count; i++) {
    const ResolvedInput *input = &paths->path_inputs.items[i];
    const char *rest = strip_directory(resolved, input->path);
    if (rest)
      return has_one_input ? rest
                           : STRING_CONCATENATE(arena, path_get_basename(input->path), "/", rest);
  }
  for (size_t i = 0; resolved && i < paths->path_inputs.count; i++) {
    const char *rest = strip_directory(resolved, paths->path_inputs.items[i].directory);
    if (rest) return rest;
  }
  return string_copy(arena, path_get_basename(path));
}

const char *relative_paths_get(RelativePaths *paths, const char *path) {
  if (!path) return nullptr;
  const char *result = hash_map_get(&paths->results_by_path, path);
  if (result) return result;
  result = make_relative_path(paths, path);
  hash_map_put(paths->arena, &paths->results_by_path, string_copy(paths->arena, path), result);
  return result;
}

const char *relative_paths_find_counterpart(const RelativePaths *paths,
                                            const RelativePaths *other_paths, const char *path) {
  if (paths->path_inputs.count != 1 || other_paths->path_inputs.count != 1) return path;
  const char *resolved = path_resolve_parent(paths->arena, path),
             *directory = paths->path_inputs.items->directory;
  if (!resolved) return path;
  const char *rest = strip_directory(resolved, other_paths->path_inputs.items->directory),
             *own_rest = strip_directory(resolved, directory);
  /* If one work tree contains the other, the file belongs to the inner one. */
  if (!rest || (own_rest && strlen(own_rest) <= strlen(rest))) return path;
  const char *counterpart = path_join(paths->arena, directory, rest);
  return path_get_kind(counterpart) == PATH_FILE ? counterpart : path;
}
