/* The files that the user named or excluded. */
#ifndef ACCEL_BASE_SELECTION_H
#define ACCEL_BASE_SELECTION_H

#include "base/files.h"
#include "base/hash_map.h"
#include "base/project_hooks.h"

typedef struct {
  const char *name;
  bool is_pool_input; /* If false, the user named it only as a variable file. */
  bool is_used;       /* It produced a pool, a value or a finding. */
} UserNamedFile;

typedef struct {
  const char *pattern;
  int fnmatch_flags;
  bool is_anchored; /* It matches the whole path, not its last components. */
  /* For an absolute pattern: the real path of its literal prefix, with a trailing '/'. */
  const char *base_directory;
} Exclusion;

typedef struct {
  ARRAY(Exclusion) exclusions;
  const ProjectHooks *project_hooks; /* May be nullptr. */
  StringList named_variable_files;   /* The variable files among the inputs. */
  HashMap user_named_files;          /* UserNamedFiles by inode_key or, in memory, by name. */
  HashMap private_data_files;        /* Read by Terraform or a script; keyed by inode_key. */
  HashMap named_paths_outside_root;  /* Keyed by path_resolve_parent. */
} FileSelection;

/* Returns whether a pattern matches the last components of `path` or, if the pattern is absolute,
 * its real path. */
bool selection_is_excluded(Arena *arena, const FileSelection *selection, const char *path);
/* Returns nullptr unless the user named the file. */
UserNamedFile *selection_find_named_file(const FileSelection *selection, const FileInfo *info);
/* Returns whether the user named `path`, and it leaves the root through a link. */
bool selection_has_outside_root_path(Arena *arena, const FileSelection *selection,
                                     const char *path);
/* Adds an --exclude pattern. */
void selection_add_exclusion(Arena *arena, FileSelection *selection, const char *pattern);
/* Adds a pattern for paths that are relative to one directory. As in .gitignore, it is anchored
 * there if it has a slash before its end. */
void selection_add_relative_exclusion(Arena *arena, FileSelection *selection, const char *pattern);

#endif
