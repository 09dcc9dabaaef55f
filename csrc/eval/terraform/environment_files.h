/* Matches the variable files that Terraform does not load by itself to their root modules. */
#ifndef ACCEL_EVAL_TERRAFORM_ENVIRONMENT_FILES_H
#define ACCEL_EVAL_TERRAFORM_ENVIRONMENT_FILES_H

#include "eval/terraform/variable_files.h"

/* Only the variable names are kept, so that memory does not grow with the values of all files. */
struct TfEnvironmentFile {
  const char *path;
  const char *real_directory;
  FileInfo info;
  bool is_named_by_user;
  bool is_invalid; /* It could not be read or parsed. */
  StringList variable_names;
  HashMap variable_name_set;
};

/* Fills the `environment_files` of `modules`, the input modules that may contain a matching block.
 * `directories` are all input directories that have Terraform source. */
void tf_match_environment_files(TfWalker *walker, const TfModuleSourceList *modules,
                                const StringList *directories);

/* Sets `info`, `is_invalid` and the variable names of `file`. Empties `scratch_arena`. */
void tf_read_environment_variable_names(TfWalker *walker, TfEnvironmentFile *file,
                                        Arena *scratch_arena);
size_t tf_count_declared_variables(const TfModuleSource *module, const TfEnvironmentFile *file);

/* Returns a request that reads `file` into `arena`. */
TfReadRequest tf_make_environment_read_request(const TfEnvironmentFile *file, Arena *arena,
                                               Findings *findings);

#endif
