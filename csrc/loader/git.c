#include "loader/git.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "base/limits.h"
#include "loader/git_index.h"

const char *git_find_work_tree(Arena *arena, const char *directory) {
  const char *real_path = path_resolve(arena, directory);
  while (real_path && path_get_kind(path_join(arena, real_path, ".git")) == PATH_MISSING)
    real_path = string_equal(real_path, "/") ? nullptr : path_get_directory(arena, real_path);
  return real_path;
}

static bool is_readable_file(const char *path) {
  return path_get_kind(path) == PATH_FILE && access(path, R_OK) == 0;
}

/* Returns the git directory of `work_tree`. In a linked work tree or a submodule, .git is a file
 * that contains "gitdir: PATH". */
static const char *find_git_directory(Arena *arena, const char *work_tree) {
  const char *dot_git_path = path_join(arena, work_tree, ".git");
  if (!is_readable_file(dot_git_path)) return dot_git_path;
  size_t length;
  const char *git_directory =
      string_strip_prefix(file_read(arena, dot_git_path, &length), "gitdir: ");
  if (!git_directory) return dot_git_path;
  return path_join(arena, work_tree,
                   string_copy_slice(arena, git_directory, strcspn(git_directory, "\r\n")));
}

typedef struct {
  const GitIndexCache *cache;
  Arena *scratch_arena;
  HashMap paths; /* The tracked files and their ancestors, relative to the work tree. */
  bool is_complete;
} TrackedPaths;

static void add_tracked_path(const char *path, void *data) {
  TrackedPaths *tracked_paths = data;
  ArenaMark mark = arena_get_mark(tracked_paths->scratch_arena);
  for (char *prefix = string_copy(tracked_paths->scratch_arena, path), *end = strchr(prefix, '\0');
       end; end = strrchr(prefix, '/')) {
    *end = '\0';
    if (tracked_paths->cache->should_cache_basename(path_get_basename(prefix)))
      hash_map_add_key(tracked_paths->cache->arena, &tracked_paths->paths, prefix);
  }
  arena_release(tracked_paths->scratch_arena, mark);
}

static const TrackedPaths *read_tracked_paths(const GitIndexCache *cache, Arena *scratch_arena,
                                              const char *work_tree) {
  TrackedPaths *tracked_paths = ARENA_NEW(cache->arena, TrackedPaths);
  *tracked_paths = (TrackedPaths){.cache = cache, .scratch_arena = scratch_arena};
  ArenaMark mark = arena_get_mark(scratch_arena);
  const char *index_path =
      path_join(scratch_arena, find_git_directory(scratch_arena, work_tree), "index");
  if (is_readable_file(index_path) &&
      file_get_info(scratch_arena, index_path).size <= MAX_FILE_BYTES) {
    size_t length;
    const char *bytes = file_read(scratch_arena, index_path, &length);
    tracked_paths->is_complete = git_index_visit_paths(
        scratch_arena, bytes, length, (GitIndexVisitor){add_tracked_path, tracked_paths});
  } else {
    tracked_paths->is_complete =
        access(index_path, F_OK) != 0 && errno == ENOENT; /* A new repository has no index. */
  }
  arena_release(scratch_arena, mark);
  return tracked_paths;
}

bool git_may_track_path(GitIndexCache *cache, Arena *scratch_arena, const char *path) {
  const char *real_path = path_resolve_parent(scratch_arena, path);
  const char *work_tree =
      real_path ? git_find_work_tree(scratch_arena, path_get_directory(scratch_arena, real_path))
                : nullptr;
  if (!work_tree) return false;
  const TrackedPaths *tracked_paths = hash_map_get(&cache->tracked_paths_by_work_tree, work_tree);
  if (!tracked_paths) {
    tracked_paths = read_tracked_paths(cache, scratch_arena, work_tree);
    hash_map_put(cache->arena, &cache->tracked_paths_by_work_tree,
                 string_copy(cache->arena, work_tree), tracked_paths);
  }
  return !tracked_paths->is_complete ||
         hash_map_get(&tracked_paths->paths,
                      real_path + strlen(path_join(scratch_arena, work_tree, "")));
}
