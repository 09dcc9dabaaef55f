#include "base/file_replace.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* A temporary file without a name disappears even after SIGKILL, but it must stay open. */
enum { MAX_UNNAMED_FILE_COUNT = 128 };

static const int termination_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

typedef struct {
  const FileReplacement *replacement;
  const char *directory;
  char *path; /* A template for mkostemp, until `has_name` is set. */
  int descriptor;
  bool has_name;
} TemporaryFile;

typedef struct {
  Arena *arena;
  TemporaryFile *files;
  size_t file_count;
  size_t renamed_count;
  char *attribute_names, *attribute_value;
  sigset_t saved_signal_mask;
} Transaction;

/* A new file has the group of a set-group-ID directory, or else that of the process. */
static bool can_keep_owner(const struct stat *file, const char *directory_path) {
  struct stat directory;
  if (geteuid() == 0) return true;
  if (file->st_uid != geteuid()) return false;
  return file->st_gid == getegid() || group_member(file->st_gid) ||
         (stat(directory_path, &directory) == 0 && directory.st_mode & S_ISGID &&
          directory.st_gid == file->st_gid);
}

const char *file_explain_irreplaceable(Arena *arena, const char *real_path) {
  struct stat status;
  const char *directory = path_get_directory(arena, real_path);
  if (stat(real_path, &status) != 0 || !S_ISREG(status.st_mode)) return "it is not a regular file";
  if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
      faccessat(AT_FDCWD, real_path, W_OK, AT_EACCESS) != 0)
    return "the file is read-only";
  if (status.st_nlink > 1) return "the file has other hard links, which would keep the old text";
  if (faccessat(AT_FDCWD, directory, W_OK, AT_EACCESS) != 0)
    return "the file's directory is not writable";
  return can_keep_owner(&status, directory) ? nullptr
                                            : "this user cannot preserve the file's owner or group";
}

[[noreturn]] static void raise_failure(const Transaction *transaction, const TemporaryFile *file,
                                       const char *cause) {
  const size_t count = transaction->renamed_count;
  if (count)
    RAISE_ERROR(transaction->arena, ACCEL_ERROR_IO,
                "cannot write %s: %s; %zu of %zu files had been replaced", file->replacement->name,
                cause, count, transaction->file_count);
  RAISE_ERROR(transaction->arena, ACCEL_ERROR_IO, "cannot write %s: %s; no file was changed",
              file->replacement->name, cause);
}

static void require_success(const Transaction *transaction, const TemporaryFile *file,
                            bool has_succeeded) {
  char message[128];
  if (has_succeeded) return;
  if (errno == ENOMEM) RAISE_ERROR(transaction->arena, ACCEL_ERROR_MEMORY, "out of memory");
  raise_failure(transaction, file, strerror_r(errno, message, sizeof message));
}

static void block_signals(const int *signals, size_t count, sigset_t *previous_mask) {
  sigset_t mask;
  sigemptyset(&mask);
  for (size_t i = 0; i < count; i++) sigaddset(&mask, signals[i]);
  pthread_sigmask(SIG_BLOCK, &mask, previous_mask);
}

/* Call it before a temporary file gets a name, which only end_transaction can remove. */
static void defer_termination() {
  block_signals(termination_signals, COUNT_OF(termination_signals), nullptr);
}

/* Returns whether `signal_number` arrived while only the transaction blocked it. */
static bool is_signal_deferred(const Transaction *transaction, int signal_number) {
  sigset_t pending_signals;
  struct sigaction action;
  return sigpending(&pending_signals) == 0 && sigismember(&pending_signals, signal_number) &&
         !sigismember(&transaction->saved_signal_mask, signal_number) &&
         sigaction(signal_number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN;
}

static void end_transaction(void *data) {
  const Transaction *transaction = data;
  for (size_t i = transaction->renamed_count; i < transaction->file_count; i++) {
    const TemporaryFile *file = &transaction->files[i];
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->has_name) unlink(file->path);
  }
  if (is_signal_deferred(transaction, SIGXFSZ)) { /* It is reported as EFBIG instead. */
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGXFSZ);
    sigtimedwait(&mask, nullptr, &(struct timespec){});
  }
  pthread_sigmask(SIG_SETMASK, &transaction->saved_signal_mask, nullptr);
}

static void create_named_file(const Transaction *transaction, TemporaryFile *file) {
  defer_termination();
  file->descriptor = mkostemp(file->path, O_CLOEXEC);
  file->has_name = file->descriptor >= 0;
  require_success(transaction, file, file->has_name);
}

static void write_contents(const Transaction *transaction, const TemporaryFile *file) {
  const FileReplacement *replacement = file->replacement;
  for (size_t offset = 0; offset < replacement->length;) {
    const ssize_t byte_count =
        write(file->descriptor, replacement->bytes + offset, replacement->length - offset);
    require_success(transaction, file, byte_count >= 0 || errno == EINTR);
    if (byte_count > 0) offset += (size_t)byte_count;
  }
}

/* The system manages the "security" attributes, and may refuse them. */
static void copy_extended_attributes(const Transaction *transaction, const TemporaryFile *file) {
  const char *path = file->replacement->real_path;
  char *names = transaction->attribute_names, *value = transaction->attribute_value;
  fremovexattr(file->descriptor, ACL_ATTRIBUTE); /* The directory's default. */
  const ssize_t length = listxattr(path, names, XATTR_LIST_MAX);
  require_success(transaction, file, length >= 0 || errno == ENOTSUP);
  for (const char *name = names; name - names < length; name += strlen(name) + 1) {
    const ssize_t size = getxattr(path, name, value, XATTR_SIZE_MAX);
    require_success(transaction, file,
                    (size >= 0 && fsetxattr(file->descriptor, name, value, (size_t)size, 0) == 0) ||
                        string_strip_prefix(name, "security."));
  }
}

static void copy_metadata(const Transaction *transaction, const TemporaryFile *file) {
  struct stat original, copy;
  require_success(transaction, file,
                  stat(file->replacement->real_path, &original) == 0 &&
                      fstat(file->descriptor, &copy) == 0);
  if (original.st_uid != copy.st_uid || original.st_gid != copy.st_gid)
    require_success(transaction, file,
                    fchown(file->descriptor, original.st_uid, original.st_gid) == 0);
  copy_extended_attributes(transaction, file);
  /* Last, because fchown clears the set-user-ID bit. */
  require_success(transaction, file, fchmod(file->descriptor, original.st_mode & ALLPERMS) == 0);
}

/* The inode number makes the name unique in its file system. */
static void link_unnamed_file(const Transaction *transaction, TemporaryFile *file) {
  struct stat status;
  require_success(transaction, file, fstat(file->descriptor, &status) == 0);
  Arena *arena = transaction->arena;
  const char *descriptor_path = string_format(arena, "/proc/self/fd/%d", file->descriptor);
  file->path = string_format(arena, "%s/.accel-%ju", file->directory, (uintmax_t)status.st_ino);
  defer_termination();
  file->has_name = linkat(AT_FDCWD, descriptor_path, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0;
  require_success(transaction, file, file->has_name);
}

static void close_named_file(const Transaction *transaction, TemporaryFile *file) {
  const int descriptor = file->descriptor;
  file->descriptor = -1;
  require_success(transaction, file, close(descriptor) == 0);
}

static void write_temporary_file(const Transaction *transaction, TemporaryFile *file,
                                 bool may_be_unnamed) {
  if (may_be_unnamed)
    file->descriptor = open(file->directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file->descriptor < 0) create_named_file(transaction, file);
  write_contents(transaction, file);
  copy_metadata(transaction, file);
  require_success(transaction, file, fsync(file->descriptor) == 0);
  if (file->has_name) close_named_file(transaction, file);
}

static void require_unchanged_original(const Transaction *transaction, const TemporaryFile *file) {
  Arena *arena = transaction->arena;
  const FileReplacement *replacement = file->replacement;
  const FileContents *original = &replacement->original;
  const ArenaMark mark = arena_get_mark(arena);
  const FileContents current =
      path_get_kind(replacement->real_path) == PATH_FILE
          ? file_read_filtered(arena, replacement->real_path, (FileFilter){})
          : (FileContents){};
  if (!current.bytes || !string_equal(current.info.inode_key, original->info.inode_key) ||
      current.length != original->length ||
      memcmp(current.bytes, original->bytes, current.length) != 0)
    raise_failure(transaction, file, "it has changed since it was read");
  arena_release(arena, mark);
}

static void rename_temporary_files(Transaction *transaction) {
  TemporaryFile *files = transaction->files;
  for (size_t i = 0; i < transaction->file_count; i++) {
    if (files[i].has_name) continue;
    link_unnamed_file(transaction, &files[i]);
    close_named_file(transaction, &files[i]);
  }
  for (size_t i = 0; i < COUNT_OF(termination_signals); i++)
    if (is_signal_deferred(transaction, termination_signals[i]))
      raise_failure(transaction, files, "interrupted by a signal");
  for (; transaction->renamed_count < transaction->file_count; transaction->renamed_count++) {
    const TemporaryFile *file = &files[transaction->renamed_count];
    require_success(transaction, file, rename(file->path, file->replacement->real_path) == 0);
  }
}

void file_replace_all(Arena *arena, const FileReplacement *replacements, size_t count) {
  if (!count) return;
  const ArenaMark mark = arena_get_mark(arena);
  Transaction *transaction = ARENA_NEW(arena, Transaction);
  *transaction = (Transaction){.arena = arena,
                               .files = ARENA_ARRAY(arena, TemporaryFile, count),
                               .file_count = count,
                               .attribute_names = arena_alloc(arena, XATTR_LIST_MAX),
                               .attribute_value = arena_alloc(arena, XATTR_SIZE_MAX)};
  for (size_t i = 0; i < count; i++) {
    const char *directory = path_get_directory(arena, replacements[i].real_path);
    transaction->files[i] =
        (TemporaryFile){&replacements[i], directory,
                        STRING_CONCATENATE(arena, directory, "/.accel-XXXXXX"), .descriptor = -1};
  }
  arena_defer(arena, end_transaction, transaction);
  block_signals((const int[]){SIGXFSZ}, 1, &transaction->saved_signal_mask);
  const bool can_link_descriptors = path_get_kind("/proc/self/fd") == PATH_DIRECTORY;
  for (size_t i = 0; i < count; i++)
    write_temporary_file(transaction, &transaction->files[i],
                         can_link_descriptors && i < MAX_UNNAMED_FILE_COUNT);
  for (size_t i = 0; i < count; i++)
    require_unchanged_original(transaction, &transaction->files[i]);
  rename_temporary_files(transaction);
  arena_release(arena, mark);
}
