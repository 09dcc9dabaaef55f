#include "probe/driver/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/date.h"
#include "base/files.h"

enum {
  OUTPUT_FD = STDERR_FILENO + 1,
  READ_CHUNK_BYTES = 16384,
  /* A process that is blocked in the kernel module survives SIGKILL, so the wait must time out. */
  REAP_TIMEOUT_MS = 2000,
  REAP_POLL_INTERVAL_NS = 100000
};

/* Child process */

/* Closes the inherited descriptors, so that a hung child does not keep the caller's pipes and
 * sockets open. */
static void redirect_descriptors(int output_fd) {
  if (dup2(output_fd, OUTPUT_FD) < 0 || fcntl(OUTPUT_FD, F_SETFD, FD_CLOEXEC) < 0)
    _exit(EXIT_FAILURE);
  int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream_fd = STDIN_FILENO; null_fd >= 0 && stream_fd < OUTPUT_FD; stream_fd++)
    (void)dup2(null_fd, stream_fd);
#ifdef SYS_close_range
  (void)syscall(SYS_close_range, OUTPUT_FD + 1, UINT_MAX, 0);
#endif
}

static void reset_signal_handlers(void) {
  sigset_t empty_set;
  for (int signal_number = 1; signal_number < NSIG; signal_number++)
    (void)signal(signal_number, SIG_DFL);
  sigemptyset(&empty_set);
  pthread_sigmask(SIG_SETMASK, &empty_set, nullptr);
}

/* If the driver calls exit, this bypasses the caller's atexit handlers and buffered output. */
static void exit_immediately(void) { _exit(EXIT_FAILURE); }

static void isolate_child(pid_t parent_pid, int output_fd) {
  (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent_pid) _exit(EXIT_FAILURE);
  (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  (void)atexit(exit_immediately);
  redirect_descriptors(output_fd);
  reset_signal_handlers();
}

/* Parent process */

static void close_pipe(Subprocess *process) {
  if (process->pipe_fd >= 0) close(process->pipe_fd);
  process->pipe_fd = -1;
}

/* Also returns true if the host program reaped the child, in a handler or by ignoring SIGCHLD. */
static bool has_exited(Subprocess *process) {
  int status = 0;
  pid_t exited_pid = waitpid(process->pid, &status, WNOHANG);
  if (exited_pid > 0 && WIFSIGNALED(status)) process->exit_signal = WTERMSIG(status);
  return exited_pid != 0;
}

static void terminate_subprocess(void *data) {
  Subprocess *process = data;
  if (process->pid > 0 && !has_exited(process)) {
    kill(process->pid, SIGKILL);
    uint64_t start_ms = clock_get_milliseconds();
    while (!has_exited(process) && clock_get_milliseconds() - start_ms < REAP_TIMEOUT_MS)
      nanosleep(&(struct timespec){.tv_nsec = REAP_POLL_INTERVAL_NS}, nullptr);
  }
  process->pid = 0;
  close_pipe(process);
}

Subprocess *subprocess_start(Arena *arena, void (*task)(int output_fd, const void *data),
                             const void *data) {
  Subprocess *process = ARENA_NEW(arena, Subprocess);
  *process = (Subprocess){.pipe_fd = -1, .output = buffer_make(arena)};
  arena_defer(arena, terminate_subprocess, process);
  int pipe_fds[2];
  if (pipe2(pipe_fds, O_CLOEXEC) < 0) file_raise_errno(arena, "a pipe for the probe");
  process->pipe_fd = pipe_fds[0];

  /* Blocks all signals, so that none of the caller's handlers runs in the child. */
  sigset_t all_signals, previous_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
  pid_t parent_pid = getpid();
  process->pid = fork();
  if (process->pid == 0) {
    isolate_child(parent_pid, pipe_fds[1]);
    task(OUTPUT_FD, data);
    _exit(EXIT_SUCCESS);
  }
  int fork_errno = errno;
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  close(pipe_fds[1]);
  errno = fork_errno;
  if (process->pid < 0) file_raise_errno(arena, "a process for the probe");
  return process;
}

static void read_output(Subprocess *process) {
  ssize_t length =
      read(process->pipe_fd, buffer_reserve(&process->output, READ_CHUNK_BYTES), READ_CHUNK_BYTES);
  if (length > 0)
    process->output.length += (size_t)length;
  else if (length == 0 || errno != EINTR)
    close_pipe(process);
}

/* Returns false if no pipe is open. */
static bool poll_pipes(Subprocess *const processes[MAX_CONCURRENT_SUBPROCESSES],
                       uint64_t timeout_ms) {
  struct pollfd poll_fds[MAX_CONCURRENT_SUBPROCESSES];
  bool has_open_pipe = false;
  for (size_t i = 0; i < MAX_CONCURRENT_SUBPROCESSES; i++) {
    poll_fds[i] =
        (struct pollfd){.fd = processes[i] ? processes[i]->pipe_fd : -1, .events = POLLIN};
    has_open_pipe |= poll_fds[i].fd >= 0;
  }
  if (has_open_pipe && poll(poll_fds, MAX_CONCURRENT_SUBPROCESSES,
                            timeout_ms > INT_MAX ? INT_MAX : (int)timeout_ms) > 0)
    for (size_t i = 0; i < MAX_CONCURRENT_SUBPROCESSES; i++)
      if (processes[i] && poll_fds[i].revents) read_output(processes[i]);
  return has_open_pipe;
}

void subprocess_wait_all(Subprocess *const processes[MAX_CONCURRENT_SUBPROCESSES],
                         uint64_t timeout_ms) {
  uint64_t start_ms = clock_get_milliseconds(), elapsed_ms = 0;
  while (elapsed_ms < timeout_ms && poll_pipes(processes, timeout_ms - elapsed_ms))
    elapsed_ms = clock_get_milliseconds() - start_ms;
  for (size_t i = 0; i < MAX_CONCURRENT_SUBPROCESSES; i++) {
    if (!processes[i]) continue;
    processes[i]->timed_out = processes[i]->pipe_fd >= 0;
    terminate_subprocess(processes[i]);
  }
}
