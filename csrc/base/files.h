/* Files, directories and paths. A read failure raises ACCEL_ERROR_IO with the path in the message.
 */
#ifndef ACCEL_BASE_FILES_H
#define ACCEL_BASE_FILES_H

#include "base/hash_map.h"
#include "base/strings.h"

typedef enum { PATH_MISSING, PATH_FILE, PATH_DIRECTORY, PATH_LINK, PATH_OTHER } PathKind;

/* Follows symbolic links. */
PathKind path_get_kind(const char *path);
/* Joins `directory` and `name`, omitting a leading "./". An absolute `name` is returned unchanged.
 */
const char *path_join(Arena *arena, const char *directory, const char *name);
/* Returns the path that leads from `real_directory` to `real_path`, with ".." if necessary. */
const char *path_make_relative(Arena *arena, const char *real_directory, const char *real_path);
/* Returns "." if `path` has no directory component. */
const char *path_get_directory(Arena *arena, const char *path);
const char *path_get_basename(const char *path);
/* Returns the absolute path without symbolic links or "..", or nullptr if `path` does not exist. */
const char *path_resolve(Arena *arena, const char *path);
/* Like path_resolve, but does not follow a symbolic link in the last component. */
const char *path_resolve_parent(Arena *arena, const char *path);

/* Returns the file's contents, NUL-terminated. The path "-" means standard input. */
char *file_read(Arena *arena, const char *path, size_t *length);
/* Raises ACCEL_ERROR_IO if `size` exceeds MAX_FILE_BYTES. */
void file_check_size(Arena *arena, const char *name, size_t size);

typedef struct {
  PathKind kind;
  size_t size;
  char inode_key[sizeof "0123456789abcdef:0123456789abcdef"]; /* Device and inode numbers. */
} FileInfo;

/* Follows symbolic links. */
FileInfo file_get_info(Arena *arena, const char *path);

typedef struct {
  size_t max_bytes; /* 0 for MAX_FILE_BYTES, above which the read raises an error. */
  bool skips_binary_files;
} FileFilter;

typedef struct {
  FileInfo info;
  char *bytes; /* NUL-terminated, or nullptr if the filter rejected the file. */
  size_t length;
} FileContents;

/* Like file_read, but reads little or nothing of a file that `filter` rejects. Opening a FIFO
 * blocks, so the caller must know that `path` is not one, or accept that. */
FileContents file_read_filtered(Arena *arena, const char *path, FileFilter filter);

/* Contents that file_read and file_read_filtered return instead of a file's own. Standard input and
 * pipes are added when they are first read, so that they can be read again. */
struct FileOverlay {
  Arena *arena;
  HashMap contents_by_inode; /* FileContents by inode_key, or by "-". */
};

bool file_starts_with(Arena *arena, const char *path, const char *prefix);
/* Searches for any of the nullptr-terminated ASCII `keywords`, in constant memory. NUL bytes are
 * skipped, so UTF-16 matches too. */
bool file_contains_any(Arena *arena, const char *path, const char *const *keywords);

typedef struct {
  const char *name;
  PathKind kind; /* Symbolic links are not followed. */
} DirectoryEntry;
typedef ARRAY(DirectoryEntry) DirectoryEntryList;

/* Returns the entries of the directory `path`, sorted bytewise by name, without "." and "..". */
DirectoryEntryList directory_list_entries(Arena *arena, const char *path);
/* Like directory_list_entries, but returns only the names. */
StringList directory_list_names(Arena *arena, const char *path);

/* Raises an error that describes the current errno for `path`. */
[[noreturn]] void file_raise_errno(Arena *arena, const char *path);

#endif
