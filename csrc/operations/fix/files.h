/* The files that a run of `check --fix` refers to, and their text in memory. */
#ifndef ACCEL_OPERATIONS_FIX_FILES_H
#define ACCEL_OPERATIONS_FIX_FILES_H

#include "loader/input_paths.h"

typedef struct Edit Edit;
typedef ARRAY(Edit *) EditList;

/* One file, whatever the names through which it is read. */
typedef struct {
  const char *name;
  size_t index;
  /* fix_files_load sets the next members. */
  const char *skip_reason; /* Why it must not be edited, or nullptr. */
  const char *real_path;
  FileContents original;
  FileContents current;    /* What a check reads: `source` with `applied_edits`, encoded. */
  Source source;           /* The decoded text, with the edits of the earlier passes. */
  const char *edited_text; /* `source` with `applied_edits`. */
  EditList applied_edits;  /* Sorted by offset. */
  HashMap applied_edits_by_call_line; /* EditLists, by the Lua lines that have their findings. */
  bool is_in_memory;
  bool has_fix;
  bool is_excluded;
  bool is_loaded;
  bool is_private;
  bool has_unquotable_line; /* An edited line has more than a key and its literal. */
  bool is_modified;         /* It has edits of an earlier pass. */
} FixFile;

typedef struct {
  Arena *arena;
  InputList inputs;
  const accel_options *options;
  InputPaths *paths; /* Created once a file has a fix. */
  FileOverlay overlay;
  HashMap files_by_name;
  HashMap files_by_inode;
  ARRAY(FixFile *) files_with_new_fixes;
  ARRAY(FixFile *) editable_files;
} FixFiles;

/* Returns the file that has the source name `name`. It does not read the file. */
FixFile *fix_files_get(FixFiles *files, const char *name);
/* Sets `is_excluded` of the `files_with_new_fixes`, and empties that list. Call it at the end of
 * each check, while its `project_hooks` exist. They may be nullptr. */
void fix_files_apply_exclusions(FixFiles *files, const ProjectHooks *project_hooks);
/* Reads `file` and adds it to the overlay, or sets its `skip_reason`. Later calls do nothing. */
void fix_files_load(FixFiles *files, FixFile *file);
/* Makes `text` the contents of `file` in the overlay, in the encoding of the original. */
void fix_file_set_text(FixFile *file, Arena *arena, const char *text);

#endif
