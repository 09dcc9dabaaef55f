/* Removes the prefix in which the paths of two sides differ, such as a work tree's directory. */
#ifndef ACCEL_OPERATIONS_DIFF_RELATIVE_PATHS_H
#define ACCEL_OPERATIONS_DIFF_RELATIVE_PATHS_H

#include "base/hash_map.h"
#include "base/strings.h"
#include "loader/input.h"

typedef struct {
  const char *path;      /* Resolved. */
  const char *directory; /* `path`, or the directory of a file. */
} ResolvedInput;

typedef struct {
  Arena *arena;
  ARRAY(ResolvedInput) path_inputs;
  size_t input_count;
  HashMap results_by_path;
} RelativePaths;

RelativePaths relative_paths_make(Arena *arena, InputList inputs);
/* Returns `path` relative to the input that contains it, "" for the only input itself, and the base
 * name of any other file. Returns nullptr if `path` is nullptr. */
const char *relative_paths_get(RelativePaths *paths, const char *path);
/* If `path` is in the directory of an input of `other_paths` but of none of `paths`, returns the
 * file at the same relative path in `paths`, if it exists. Otherwise returns `path`. */
const char *relative_paths_find_counterpart(const RelativePaths *paths,
                                            const RelativePaths *other_paths, const char *path);

#endif
