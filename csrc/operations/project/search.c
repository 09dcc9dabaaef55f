#include "operations/project/search.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/files.h"
#include "base/project_hooks.h"
#include "document/root.h"
#include "eval/terraform/paths.h"
#include "loader/git.h"

const char *project_find_root(Arena *arena, const char *root_option, const char *real_directory) {
  const char *root =
      root_option ? path_resolve(arena, root_option) : git_find_work_tree(arena, real_directory);
  if (!root && !root_option) root = path_resolve(arena, ".");
  return root && path_is_inside(arena, root, real_directory) ? root : real_directory;
}

const char *project_get_operand_directory(Arena *arena, const char *path) {
  if (path_is_stream(path)) path = ".";
  return path_resolve(
      arena, path_get_kind(path) == PATH_DIRECTORY ? path : path_get_directory(arena, path));
}

ProjectFileState project_get_file_state(Arena *arena, const char *real_directory) {
  struct stat file, directory;
  if (lstat(path_join(arena, real_directory, PROJECT_FILE_NAME), &file) != 0)
    return PROJECT_FILE_ABSENT;
  const bool is_foreign = file.st_uid != geteuid() && stat(real_directory, &directory) == 0 &&
                          file.st_uid != directory.st_uid && directory.st_mode & S_IWOTH;
  return is_foreign ? PROJECT_FILE_FOREIGN : PROJECT_FILE_PRESENT;
}

const char *project_search_get_root(Arena *arena, const ProjectSearch *search,
                                    const char *real_directory) {
  const char *root = nullptr;
  for (;; real_directory = path_get_directory(arena, real_directory)) {
    const char *operand_root = hash_map_get(&search->roots_by_operand_directory, real_directory);
    if (operand_root) root = operand_root;
    if (string_equal(real_directory, "/")) return root;
  }
}

/* Records a file above `directory`, a root, that would apply if the root were a git work tree. */
static void find_unapplied_file(Arena *arena, ProjectSearch *search, const char *directory) {
  while (!string_equal(directory, "/") &&
         path_get_kind(path_join(arena, directory, ".git")) == PATH_MISSING) {
    directory = path_get_directory(arena, directory);
    if (project_get_file_state(arena, directory) != PROJECT_FILE_PRESENT) continue;
    if (!string_list_contains(&search->unapplied_directories, directory))
      *ARRAY_PUSH(arena, &search->unapplied_directories) = directory;
    return;
  }
}

/* Returns false at a directory that an earlier call has searched. */
static bool find_file(Arena *arena, ProjectSearch *search, const char *directory) {
  const char *root = project_search_get_root(arena, search, directory);
  for (; !hash_map_get(&search->directories_without_file, directory);
       directory = path_get_directory(arena, directory)) {
    if (project_get_file_state(arena, directory) != PROJECT_FILE_ABSENT) return true;
    hash_map_add_key(arena, &search->directories_without_file, directory);
    if (strlen(directory) > strlen(root)) continue;
    find_unapplied_file(arena, search, directory);
    break;
  }
  return false;
}

bool project_search_run(Arena *arena, ProjectSearch *search, const char *root_option,
                        const StringList *operand_paths) {
  for (size_t i = 0; i < operand_paths->count; i++) {
    const char *directory = project_get_operand_directory(arena, operand_paths->items[i]);
    if (!directory || hash_map_get(&search->roots_by_operand_directory, directory)) continue;
    hash_map_put(arena, &search->roots_by_operand_directory, directory,
                 project_find_root(arena, root_option, directory));
    *ARRAY_PUSH(arena, &search->operand_directories) = directory;
  }
  bool has_file = false;
  for (size_t i = 0; i < search->operand_directories.count; i++)
    has_file |= find_file(arena, search, search->operand_directories.items[i]);
  return has_file;
}

const char *project_rebase_path(Arena *arena, const char *real_path, const char *from_directory,
                                const char *to_directory) {
  return tf_normalize_path(arena, to_directory,
                           path_make_relative(arena, from_directory, real_path));
}
