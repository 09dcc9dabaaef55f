/* Finds project files, and the root that confines each. */
#ifndef ACCEL_OPERATIONS_PROJECT_SEARCH_H
#define ACCEL_OPERATIONS_PROJECT_SEARCH_H

#include "base/hash_map.h"
#include "base/strings.h"
#include "document/source.h"

/* Which project files the operations of a context apply. */
typedef struct {
  const Source *source;  /* The one file that applies to all inputs, or nullptr to search. */
  const char *directory; /* The directory of `source`. */
  /* If `source` is from another work tree: the real directory that corresponds to `directory`. */
  const char *relocated_directory;

  StringList operand_directories; /* The real directories where the search starts. */
  HashMap roots_by_operand_directory;
  HashMap directories_without_file;
  StringList unapplied_directories; /* They have a file, and are above an operand's root. */

  const char *provider_name; /* The only provider that the operation considers, or nullptr. */
  HashMap catalog_paths;     /* The real paths of the catalog files that the context has. */
  bool shows_absolute_paths;
  bool is_preview; /* Only the catalog files are needed. */
} ProjectSearch;

/* Searches upward from each of `operand_paths`, and returns whether any has a project file. */
bool project_search_run(Arena *arena, ProjectSearch *search, const char *root_option,
                        const StringList *operand_paths);

/* Returns the root of the outermost operand that contains `real_directory`, or nullptr. An
 * operand's project thus applies to the submodules in it. */
const char *project_search_get_root(Arena *arena, const ProjectSearch *search,
                                    const char *real_directory);

/* Returns the real path of the directory above which no project file applies to `real_directory`:
 * `root_option`, its git work tree or the working directory if they contain it, or else itself. */
const char *project_find_root(Arena *arena, const char *root_option, const char *real_directory);

/* Returns the real directory where the search for an operand starts, or nullptr if it is missing.
 */
const char *project_get_operand_directory(Arena *arena, const char *path);

typedef enum {
  PROJECT_FILE_ABSENT,
  PROJECT_FILE_PRESENT,
  PROJECT_FILE_FOREIGN, /* Another user owns it, in a directory that all can write to. */
} ProjectFileState;

ProjectFileState project_get_file_state(Arena *arena, const char *real_directory);

/* Returns the path that is to `to_directory` as `real_path` is to `from_directory`. */
const char *project_rebase_path(Arena *arena, const char *real_path, const char *from_directory,
                                const char *to_directory);

#endif
