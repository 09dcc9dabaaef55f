/* Reads the paths in a git index, versions 2 to 4. gitformat-index(5) describes the layout. */
#ifndef ACCEL_LOADER_GIT_INDEX_H
#define ACCEL_LOADER_GIT_INDEX_H

#include "base/arena.h"

typedef struct {
  void (*visit)(const char *path, void *data); /* `path` is valid only during the call. */
  void *data;
} GitIndexVisitor;

/* Calls `visitor` for each path. Returns false if the index is malformed, or is split and so lacks
 * some paths; the paths already visited may then be wrong. */
bool git_index_visit_paths(Arena *arena, const char *bytes, size_t length, GitIndexVisitor visitor);

#endif
