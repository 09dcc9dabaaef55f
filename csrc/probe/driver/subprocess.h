/* Runs a task that may hang or crash in a forked process, and reads its output from a pipe. */
#ifndef ACCEL_PROBE_DRIVER_SUBPROCESS_H
#define ACCEL_PROBE_DRIVER_SUBPROCESS_H

#include <sys/types.h>

#include "base/buffer.h"

enum { MAX_CONCURRENT_SUBPROCESSES = 2 };

typedef struct {
  pid_t pid;     /* 0 once there is nothing to reap. */
  int pipe_fd;   /* -1 once it is closed. */
  Buffer output; /* Everything that the child wrote. */
  bool timed_out;
  int exit_signal; /* The signal that terminated the child, if known; otherwise 0. */
} Subprocess;

/* Runs `task` with default signal handling, the standard streams redirected to /dev/null, and no
 * other descriptor but `output_fd`. The child is killed, at the latest, when `arena` is freed. */
Subprocess *subprocess_start(Arena *arena, void (*task)(int output_fd, const void *data),
                             const void *data);

/* Waits up to `timeout_ms` for `processes` to exit, then kills the rest. Skips nullptr entries. */
void subprocess_wait_all(Subprocess *const processes[MAX_CONCURRENT_SUBPROCESSES],
                         uint64_t timeout_ms);

#endif
