/* Reads the files that Terraform code references, within the root. Read errors become findings. */
#ifndef ACCEL_EVAL_TERRAFORM_FILES_H
#define ACCEL_EVAL_TERRAFORM_FILES_H

#include "eval/terraform/module_source.h"

typedef struct {
  Arena *arena;
  Findings *findings;
  const char *path;
  const char
      *symlink_parent_directory; /* If the file is a symlink, the real path of its directory. */
  bool is_regular_file;          /* Known from its directory entry, which saves a system call. */
  bool is_named_by_user; /* Named by the user: any file type is read, and read errors are raised. */
  SourcePrivacy privacy; /* SOURCE_PRIVATE_DATA unless it is a module's source. */
  bool accepts_placeholders; /* It may be an example; see hcl_parse_with_placeholders. */
  bool is_preview; /* Reading it does not make a file that the user named count as used. */

  /* Set by tf_read_file, except the `source` of a file in memory. */
  Source *source; /* nullptr after an error, or if the path is not a regular file. */
  FileInfo file_info;
} TfReadRequest;

/* Reads `request->path`. Returns false after reporting a finding. */
bool tf_read_file(TfWalker *walker, TfReadRequest *request);

/* Reads the argument of file(), a path relative to `directory`. Returns nullptr if the file is not
 * read, as when `directory` is nullptr. */
const Source *tf_read_data_file(TfRun *run, const char *directory, const char *path_argument);
/* Like tf_read_data_file, and parses the file as a template. Returns nullptr if it is invalid. */
const HclExpression *tf_read_template_file(TfRun *run, const char *directory,
                                           const char *path_argument);

#endif
