/* The files that produced a pool or a finding, so that each is read once however it is reached. */
#ifndef ACCEL_LOADER_USED_FILES_H
#define ACCEL_LOADER_USED_FILES_H

#include "base/files.h"
#include "base/hash_map.h"
#include "document/node.h"

typedef struct {
  const char *path;
  FileInfo info;
  /* The file is a Lua definition that calls `require` on a file in the directory of `path`. */
  bool depends_on_directory;
  const Source *retained_source; /* nullptr unless its pools are retained. */
} UsedFile;

typedef struct {
  Arena *arena;
  /* The remaining members are zero-initialized. */
  ARRAY(UsedFile) files;
  HashMap file_ids;
  HashMap directory_dependent_file_ids;
  HashMap directory_and_file_keys; /* Directory id and file id of each directory-dependent file. */
} UsedFiles;

/* Appends `file`, with a copy of `file.path`. */
void used_files_add(UsedFiles *used_files, UsedFile file);
/* Returns whether reading `path` would repeat an earlier outcome. */
bool used_files_contain(UsedFiles *used_files, const char *path, const FileInfo *info);

/* Marks the files whose ids are in `private_file_ids` as private, and removes their excerpts from
 * the first `finding_count` of the flushed `findings`. */
void used_files_mark_private(const UsedFiles *used_files, const HashMap *private_file_ids,
                             Node *findings, size_t finding_count);

#endif
