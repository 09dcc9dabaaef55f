/* Queries a git repository without running git, which would obey the repository's configuration. */
#ifndef ACCEL_LOADER_GIT_H
#define ACCEL_LOADER_GIT_H

#include "base/hash_map.h"

/* Returns the real path of the innermost work tree that contains `directory`, or nullptr. */
const char *git_find_work_tree(Arena *arena, const char *directory);

/* The tracked paths of each git index that has been read. */
typedef struct {
  Arena *arena;
  /* Only paths whose last component passes this test are stored, and may be queried. */
  bool (*should_cache_basename)(const char *basename);
  HashMap tracked_paths_by_work_tree; /* Zero-initialized. */
} GitIndexCache;

/* Returns whether git tracks `path` or a file under it. Also returns true if the index of its work
 * tree exists and cannot be read in full. */
bool git_may_track_path(GitIndexCache *cache, Arena *scratch_arena, const char *path);

#endif
