/* Replaces the contents of files atomically. */
#ifndef ACCEL_BASE_FILE_REPLACE_H
#define ACCEL_BASE_FILE_REPLACE_H

#include "base/files.h"

typedef struct {
  const char *name;      /* For messages. */
  const char *real_path; /* Has no symbolic link. */
  FileContents original; /* As it was read. */
  const char *bytes;
  size_t length;
} FileReplacement;

/* Returns why file_replace_all could not, or should not, replace the file at `real_path`, as a
 * clause such as "the file is read-only". Returns nullptr if it can. */
const char *file_explain_irreplaceable(Arena *arena, const char *real_path);

/* Writes each replacement to a temporary file with the owner, mode and extended attributes of its
 * original, and then renames them all. Raises ACCEL_ERROR_IO if a file cannot be written or differs
 * from `original`. No temporary file remains, and no file is replaced unless a later rename fails.
 */
void file_replace_all(Arena *arena, const FileReplacement *replacements, size_t count);

#endif
