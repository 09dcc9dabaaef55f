/* Runs a project file, and validates the options that it returns. */
#ifndef ACCEL_OPERATIONS_PROJECT_FILE_H
#define ACCEL_OPERATIONS_PROJECT_FILE_H

#include "base/selection.h"
#include "operations/project/script.h"

typedef struct {
  /* Set by the caller, except `script.source` if the file is in `directory`. */
  ProjectScript script;
  const char *directory; /* As the report shows it. */
  const char *real_directory;
  /* Set with `script.directory` only if the file is in another tree than `directory`. Its modules,
   * catalog files and listings are read from there. */
  const char *real_script_directory;

  const Node *ignored_ids;  /* A list of located strings, or nullptr. */
  FileSelection exclusions; /* They match paths that are relative to `directory`. */
  StringList catalog_paths, listing_paths;
  const char *region;
  const ProjectEnvironmentList *environments; /* nullptr if the search applies. */
  bool is_strict;
} ProjectFile;

/* Raises ACCEL_ERROR_INVALID, with the file and the line, for any error in `file`. */
void project_file_run(Operation *operation, Arena *arena, ProjectFile *file);

#endif
