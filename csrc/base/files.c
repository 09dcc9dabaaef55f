#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/search.h"

enum {
  PIPE_CHUNK_BYTES = 64 * 1024,
  SEARCH_CHUNK_BYTES = 128 * 1024,
  BINARY_TEST_BYTES = 16 * 1024
};

void file_raise_errno(Arena *arena, const char *path) {
  char message_buffer[128];
  arena->handler->file_errno = errno;
  accel_status status = errno == ENOMEM ? ACCEL_ERROR_MEMORY : ACCEL_ERROR_IO;
  RAISE_ERROR(arena, status, "cannot read %s: %s", path,
              strerror_r(errno, message_buffer, sizeof message_buffer));
}

static PathKind get_mode_kind(mode_t mode) {
  if (S_ISREG(mode)) return PATH_FILE;
  if (S_ISDIR(mode)) return PATH_DIRECTORY;
  return S_ISLNK(mode) ? PATH_LINK : PATH_OTHER;
}

PathKind path_get_kind(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? get_mode_kind(status.st_mode) : PATH_MISSING;
}

static FileInfo make_file_info(const struct stat *status) {
  FileInfo info = {.kind = get_mode_kind(status->st_mode), .size = (size_t)status->st_size};
  (void)snprintf(info.inode_key, sizeof info.inode_key, "%jx:%jx", (uintmax_t)status->st_dev,
                 (uintmax_t)status->st_ino);
  return info;
}

FileInfo file_get_info(Arena *arena, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) file_raise_errno(arena, path);
  return make_file_info(&status);
}

const char *path_join(Arena *arena, const char *directory, const char *name) {
  while (string_strip_prefix(name, "./") && name[2] && name[2] != '/') name += 2;
  if (*name == '/' || string_equal(directory, ".") || string_equal(directory, "./"))
    return string_equal(name, "-") ? "./-" : string_copy(arena, name);
  char *path = arena_alloc(arena, strlen(directory) + strlen(name) + sizeof "/");
  stpcpy(stpcpy(stpcpy(path, directory), string_ends_with(directory, "/") ? "" : "/"), name);
  return path;
}

const char *path_get_directory(Arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return ".";
  return slash == path ? "/" : string_copy_slice(arena, path, (size_t)(slash - path));
}

const char *path_get_basename(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_resolve(Arena *arena, const char *path) {
  char real_path[PATH_MAX];
  return string_copy(arena, realpath(path, real_path));
}

const char *path_resolve_parent(Arena *arena, const char *path) {
  const char *directory = path_resolve(arena, path_get_directory(arena, path));
  return directory ? path_join(arena, directory, path_get_basename(path)) : nullptr;
}

void file_check_size(Arena *arena, const char *name, size_t size) {
  if (size > MAX_FILE_BYTES)
    RAISE_ERROR(arena, ACCEL_ERROR_IO, "cannot read %s: it is larger than the limit of %d MiB",
                name, MAX_FILE_BYTES >> 20);
}

static void close_file(void *data) {
  int *descriptor = data;
  if (*descriptor >= 0) close(*descriptor);
  *descriptor = -1;
}

/* Opens `path` for reading. The arena closes the descriptor, unless close_file is called first. */
static int *open_file(Arena *arena, const char *path) {
  int *descriptor = ARENA_NEW(arena, int);
  arena_defer(arena, close_file, descriptor);
  *descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (*descriptor < 0) file_raise_errno(arena, path);
  return descriptor;
}

/* Returns the number of bytes read, which is 0 at the end of the file. */
static size_t read_chunk(Arena *arena, int descriptor, const char *path, char *bytes, size_t size) {
  ssize_t byte_count;
  while ((byte_count = read(descriptor, bytes, size)) < 0)
    if (errno != EINTR) file_raise_errno(arena, path);
  return (size_t)byte_count;
}

/* A UTF-16 byte order mark or a shebang makes a file text, even with NUL bytes. */
static bool is_binary(const char *bytes, size_t length) {
  return memchr(bytes, '\0', length) && memcmp(bytes, "\xFF\xFE", 2) != 0 &&
         memcmp(bytes, "\xFE\xFF", 2) != 0 && memcmp(bytes, "#!", 2) != 0;
}

static FileContents read_to_end(Arena *arena, int descriptor, const char *path, FileFilter filter) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) file_raise_errno(arena, path);
  FileContents contents = {.info = make_file_info(&status)};
  const bool has_size = contents.info.kind == PATH_FILE;
  const size_t expected_size = has_size ? contents.info.size : PIPE_CHUNK_BYTES;
  if (filter.max_bytes && expected_size > filter.max_bytes) return contents;
  file_check_size(arena, path, expected_size);
  Buffer bytes = buffer_make(arena);
  /* Asking for one more byte than the size shows, without another read, that the file ends there.
   */
  buffer_reserve(&bytes, expected_size + 1);
  for (size_t byte_count = 1; byte_count;) {
    const bool is_binary_test = filter.skips_binary_files && !bytes.length;
    char *tail = buffer_reserve(&bytes, 1);
    size_t request_size = bytes.capacity - bytes.length - 1;
    if (is_binary_test && request_size > BINARY_TEST_BYTES) request_size = BINARY_TEST_BYTES;
    byte_count = read_chunk(arena, descriptor, path, tail, request_size);
    if (is_binary_test && byte_count >= 2 && is_binary(tail, byte_count)) return contents;
    bytes.length += byte_count;
    file_check_size(arena, path, bytes.length);
    if (has_size && bytes.length == expected_size && byte_count < request_size) break;
  }
  contents.length = bytes.length;
  contents.bytes = buffer_get_string(&bytes);
  return contents;
}

static FileContents read_from_disk(Arena *arena, const char *path, FileFilter filter) {
  if (string_equal(path, "-")) return read_to_end(arena, STDIN_FILENO, "standard input", filter);
  int *descriptor = open_file(arena, path);
  FileContents contents = read_to_end(arena, *descriptor, path, filter);
  close_file(descriptor);
  return contents;
}

static FileContents read_through_overlay(Arena *arena, FileOverlay *overlay, const char *path,
                                         FileFilter filter) {
  const FileInfo info = string_equal(path, "-") ? (FileInfo){PATH_OTHER, .inode_key = "-"}
                                                : file_get_info(arena, path);
  const FileContents *stored = hash_map_get(&overlay->contents_by_inode, info.inode_key);
  if (!stored) {
    if (info.kind != PATH_OTHER) return read_from_disk(arena, path, filter);
    FileContents *stream = ARENA_NEW(overlay->arena, FileContents);
    *stream = read_from_disk(overlay->arena, path, (FileFilter){});
    hash_map_put(overlay->arena, &overlay->contents_by_inode,
                 string_copy(overlay->arena, info.inode_key), stream);
    stored = stream;
  }
  if (filter.max_bytes && stored->length > filter.max_bytes)
    return (FileContents){.info = stored->info};
  return (FileContents){stored->info, string_copy_slice(arena, stored->bytes, stored->length),
                        stored->length};
}

FileContents file_read_filtered(Arena *arena, const char *path, FileFilter filter) {
  FileOverlay *overlay = arena->handler->file_overlay;
  return overlay ? read_through_overlay(arena, overlay, path, filter)
                 : read_from_disk(arena, path, filter);
}

char *file_read(Arena *arena, const char *path, size_t *length) {
  FileContents contents = file_read_filtered(arena, path, (FileFilter){});
  *length = contents.length;
  return contents.bytes;
}

bool file_starts_with(Arena *arena, const char *path, const char *prefix) {
  ArenaMark mark = arena_get_mark(arena);
  size_t length = strlen(prefix);
  char *leading_bytes = ARENA_ARRAY(arena, char, length + 1);
  read_chunk(arena, *open_file(arena, path), path, leading_bytes, length);
  bool has_prefix = string_equal(leading_bytes, prefix);
  arena_release(arena, mark);
  return has_prefix;
}

/* Removes the NUL bytes in place. Returns the new length. */
static size_t remove_nul_bytes(char *bytes, size_t length) {
  if (!memchr(bytes, '\0', length)) return length;
  size_t kept_count = 0;
  for (size_t i = 0; i < length; i++) {
    bytes[kept_count] = bytes[i];
    kept_count += bytes[i] != '\0';
  }
  return kept_count;
}

/* Seeks past a hole in a sparse file. Returns false if no data follows. */
static bool seek_to_next_data(int descriptor) {
  return lseek(descriptor, lseek(descriptor, 0, SEEK_CUR), SEEK_DATA) >= 0 || errno != ENXIO;
}

bool file_contains_any(Arena *arena, const char *path, const char *const *keywords) {
  ArenaMark mark = arena_get_mark(arena);
  size_t max_overlap_length = 0, overlap_length = 0; /* The end of each chunk is searched again with
                                                        the next, since a keyword may span both. */
  for (const char *const *keyword = keywords; *keyword; keyword++)
    if (strlen(*keyword) > max_overlap_length) max_overlap_length = strlen(*keyword);
  char *text = arena_alloc(arena, max_overlap_length + SEARCH_CHUNK_BYTES);
  int descriptor = *open_file(arena, path);
  bool is_found = false;
  while (!is_found && seek_to_next_data(descriptor)) {
    size_t byte_count =
        read_chunk(arena, descriptor, path, text + overlap_length, SEARCH_CHUNK_BYTES);
    if (byte_count == 0) break;
    size_t length = overlap_length + remove_nul_bytes(text + overlap_length, byte_count);
    is_found = text_contains_any(text, text + length, keywords);
    overlap_length = length < max_overlap_length ? length : max_overlap_length;
    memmove(text, text + length - overlap_length, overlap_length);
  }
  arena_release(arena, mark);
  return is_found;
}

typedef struct {
  DIR *stream;
} DirectoryHandle;

static void close_directory(void *data) {
  DirectoryHandle *directory = data;
  if (directory->stream) closedir(directory->stream);
  directory->stream = nullptr;
}

/* Falls back to fstatat, because some file systems do not set `d_type`. */
static PathKind get_entry_kind(DIR *stream, const struct dirent *entry) {
  struct stat status;
  if (entry->d_type != DT_UNKNOWN) return get_mode_kind(DTTOIF(entry->d_type));
  int descriptor = dirfd(stream);
  if (descriptor < 0 || fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return PATH_MISSING;
  return get_mode_kind(status.st_mode);
}

static int compare_entries(const void *a, const void *b) {
  return strcmp(((const DirectoryEntry *)a)->name, ((const DirectoryEntry *)b)->name);
}

DirectoryEntryList directory_list_entries(Arena *arena, const char *path) {
  DirectoryHandle *directory = ARENA_NEW(arena, DirectoryHandle);
  arena_defer(arena, close_directory, directory);
  directory->stream = opendir(path);
  if (!directory->stream) file_raise_errno(arena, path);
  DirectoryEntryList entries = {};
  for (;;) {
    errno = 0;
    const struct dirent *entry = readdir(directory->stream);
    if (!entry) break;
    if (string_equal(entry->d_name, ".") || string_equal(entry->d_name, "..")) continue;
    DirectoryEntry directory_entry = {string_copy(arena, entry->d_name),
                                      get_entry_kind(directory->stream, entry)};
    *ARRAY_PUSH(arena, &entries) = directory_entry;
  }
  if (errno) file_raise_errno(arena, path);
  close_directory(directory);
  if (entries.count) qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
  return entries;
}

StringList directory_list_names(Arena *arena, const char *path) {
  DirectoryEntryList entries = directory_list_entries(arena, path);
  StringList names = {};
  for (size_t i = 0; i < entries.count; i++) *ARRAY_PUSH(arena, &names) = entries.items[i].name;
  return names;
}

const char *path_make_relative(Arena *arena, const char *real_directory, const char *real_path) {
  const StringList from = string_split(arena, real_directory, "/"),
                   to = string_split(arena, real_path, "/");
  size_t shared_count = 0;
  while (shared_count < from.count && shared_count < to.count &&
         string_equal(from.items[shared_count], to.items[shared_count]))
    shared_count++;
  Buffer path = buffer_make(arena);
  for (size_t i = shared_count; i < from.count; i++) buffer_append_string(&path, "/..");
  for (size_t i = shared_count; i < to.count; i++) buffer_append_format(&path, "/%s", to.items[i]);
  return path.length ? buffer_get_string(&path) + 1 : ".";
}
