/* The directories that a walk skips: dependencies, virtual environments and caches. A path that git
 * tracks is never skipped, since a commit could add it to hide pools. */
#ifndef ACCEL_LOADER_SKIP_H
#define ACCEL_LOADER_SKIP_H

#include "base/files.h"
#include "loader/git.h"

GitIndexCache skip_make_git_index_cache(Arena *arena);
/* Returns whether the directory or link at `path` is skipped because of its name. */
bool skip_is_skipped_by_name(GitIndexCache *git_index_cache, Arena *scratch_arena,
                             const char *path);
/* Returns the name of the entry that marks `directory` as skipped, or nullptr. */
const char *skip_find_marker_entry(GitIndexCache *git_index_cache, Arena *scratch_arena,
                                   const char *directory, DirectoryEntryList entries);

#endif
