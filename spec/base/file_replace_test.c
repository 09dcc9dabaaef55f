/* Failed and interrupted writes. Each runs in a child process, so that it can die. */
#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../support/unit.h"

#include "base/file_replace.h"

enum {
  SMALL_SIZE = 16,
  LARGE_SIZE = 64 * 1024,
  MANY_FILES = 200, /* More than can stay unnamed. */
  UNPRIVILEGED_ID = 65534,
};

static const char old_text[] = "old\n";
static const char new_bytes[LARGE_SIZE] = "new\n";

typedef struct {
  char directory[sizeof "/tmp/accel-XXXXXX"];
  ErrorHandler handler;
  Arena arena;
  ARRAY(FileReplacement) replacements;
} Fixture;

static int set_up(void **state) {
  Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
  *fixture = (Fixture){.directory = "/tmp/accel-XXXXXX"};
  fixture->arena = arena_make(nullptr, &fixture->handler);
  return mkdtemp(fixture->directory) ? 0 : -1;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  chmod(fixture->directory, S_IRWXU);
  const StringList names = directory_list_names(&fixture->arena, fixture->directory);
  for (size_t i = 0; i < names.count; i++)
    unlink(path_join(&fixture->arena, fixture->directory, names.items[i]));
  const int status = rmdir(fixture->directory);
  arena_free(&fixture->arena);
  test_free(fixture);
  return status;
}

/* Only the last file's replacement is large. */
static void create_files(Fixture *fixture, size_t count) {
  Arena *arena = &fixture->arena;
  for (size_t i = 0; i < count; i++) {
    const char *path = string_format(arena, "%s/%zu", fixture->directory, i);
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    assert(descriptor >= 0);
    assert_int_equal(write(descriptor, old_text, strlen(old_text)), strlen(old_text));
    assert_int_equal(fchmod(descriptor, DEFFILEMODE), 0);
    close(descriptor);
    const FileContents original = file_read_filtered(arena, path, (FileFilter){});
    *ARRAY_PUSH(arena, &fixture->replacements) =
        (FileReplacement){path, path, original, new_bytes, i + 1 < count ? SMALL_SIZE : LARGE_SIZE};
  }
}

static void replace_files(void *data) {
  Fixture *fixture = data;
  file_replace_all(&fixture->arena, fixture->replacements.items, fixture->replacements.count);
}

/* Calls `prepare` and replaces the files in a child. Returns its wait status. It exits with the
 * negated accel_status. */
static int run_child(Fixture *fixture, void (*prepare)(Fixture *fixture)) {
  const pid_t child = fork();
  if (child == 0) {
    prepare(fixture);
    const accel_status status =
        error_handler_call_protected(&fixture->handler, replace_files, fixture);
    arena_free(&fixture->arena);
    _exit(-status);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  return status;
}

static void assert_io_error(int status) {
  assert_true(WIFEXITED(status));
  assert_int_equal(WEXITSTATUS(status), -ACCEL_ERROR_IO);
}

static void assert_only_originals_remain(Fixture *fixture) {
  size_t length;
  assert_int_equal(directory_list_names(&fixture->arena, fixture->directory).count,
                   fixture->replacements.count);
  for (size_t i = 0; i < fixture->replacements.count; i++)
    assert_string_equal(
        file_read(&fixture->arena, fixture->replacements.items[i].real_path, &length), old_text);
}

static void limit_file_size(Fixture *) {
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGE_SIZE / 2, LARGE_SIZE / 2});
}

static void exceeding_the_file_size_limit_changes_no_file(void **state) {
  create_files(*state, MANY_FILES);
  assert_io_error(run_child(*state, limit_file_size));
  assert_only_originals_remain(*state);
}

/* Makes the kernel send `signal_number` as soon as `event` happens in the directory. */
static void signal_on_event(const Fixture *fixture, int event, int signal_number) {
  const int descriptor = open(fixture->directory, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0 || fcntl(descriptor, F_SETSIG, signal_number) != 0 ||
      fcntl(descriptor, F_NOTIFY, event) != 0)
    _exit(EXIT_FAILURE);
}

static void kill_on_write(Fixture *fixture) { signal_on_event(fixture, DN_MODIFY, SIGKILL); }
static void terminate_on_creation(Fixture *fixture) {
  signal_on_event(fixture, DN_CREATE, SIGTERM);
}

static void assert_signalled(Fixture *fixture, void (*prepare)(Fixture *), int signal_number) {
  const int status = run_child(fixture, prepare);
  if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAILURE) skip(); /* There is no dnotify. */
  assert_true(WIFSIGNALED(status));
  assert_int_equal(WTERMSIG(status), signal_number);
  assert_only_originals_remain(fixture);
}

static void sigkill_during_a_write_leaves_only_the_originals(void **state) {
  Fixture *fixture = *state;
  const int descriptor = open(fixture->directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR);
  if (descriptor < 0) skip();
  close(descriptor);
  create_files(fixture, 2);
  assert_signalled(fixture, kill_on_write, SIGKILL);
}

static void sigterm_removes_the_named_temporary_files(void **state) {
  create_files(*state, MANY_FILES);
  assert_signalled(*state, terminate_on_creation, SIGTERM);
}

static void drop_write_permission(Fixture *fixture) {
  if (chmod(fixture->directory, ACCESSPERMS & ~(S_IWUSR | S_IWGRP | S_IWOTH)) != 0 ||
      (geteuid() == 0 && setuid(UNPRIVILEGED_ID) != 0) ||
      !string_equal(
          file_explain_irreplaceable(&fixture->arena, fixture->replacements.items->real_path),
          "the file's directory is not writable"))
    _exit(EXIT_FAILURE);
}

static void an_unwritable_directory_is_an_error(void **state) {
  create_files(*state, 1);
  assert_io_error(run_child(*state, drop_write_permission));
  assert_only_originals_remain(*state);
}

static void extended_attributes_are_preserved(void **state) {
  Fixture *fixture = *state;
  create_files(fixture, 1);
  const char *path = fixture->replacements.items->real_path;
  if (setxattr(path, "user.team", "ml", sizeof "ml", 0) != 0) skip();
  assert_int_equal(error_handler_call_protected(&fixture->handler, replace_files, fixture),
                   ACCEL_OK);
  char value[sizeof "ml"] = "";
  assert_int_equal(getxattr(path, "user.team", value, sizeof value), sizeof value);
  assert_string_equal(value, "ml");
  assert_int_equal(file_get_info(&fixture->arena, path).size, LARGE_SIZE);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main() {
  const struct CMUnitTest tests[] = {
      TEST(exceeding_the_file_size_limit_changes_no_file),
      TEST(sigkill_during_a_write_leaves_only_the_originals),
      TEST(sigterm_removes_the_named_temporary_files),
      TEST(an_unwritable_directory_is_an_error),
      TEST(extended_attributes_are_preserved),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
