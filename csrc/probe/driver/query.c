#include "probe/driver/query.h"

#include <dlfcn.h>
#include <stdio.h>

#include "base/strings.h"
#include "probe/driver/library.h"
#include "probe/driver/subprocess.h"
#include "syntax/json/json.h"

/* A subprocess writes one line with the name of each function before calling it, then one line of
 * JSON. */

static DriverError *get_backend_error(const ProbeBackend *backend, Snapshot *snapshot) {
  return backend == &cuda_backend ? &snapshot->cuda_error : &snapshot->nvml_error;
}

typedef struct {
  const ProbeBackend *backend;
  DriverLibrary library;
} ProbeTask;

static void load_and_query_library(void *data) {
  ProbeTask *task = data;
  DriverLibrary *library = &task->library;
  Arena *arena = library->arena;
  Snapshot *snapshot = ARENA_NEW(arena, Snapshot);
  library->error = get_backend_error(task->backend, snapshot);
  library_trace_call(library, "dlopen");
  library->handle = dlopen(task->backend->soname, RTLD_LAZY | RTLD_LOCAL);
  if (library->handle) {
    task->backend->query(library, false, snapshot);
  } else {
    const char *message = dlerror();
    *library->error =
        (DriverError){DRIVER_ERROR_MISSING_LIBRARY,
                      .loader_message = library_copy_string(library, message, strlen(message))};
  }
  Node *result = node_new(arena, NODE_MAP);
  Buffer line = buffer_make(arena);
  snapshot_to_node(arena, snapshot, result);
  json_write(&line, result, false);
  (void)dprintf(library->trace_fd, "%s\n", buffer_get_string(&line));
}

/* Allocates with malloc, which works after a fork; the host's allocator may not. */
static void run_probe_task(int output_fd, const void *backend) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  ProbeTask task = {backend, {.arena = &arena, .trace_fd = output_fd}};
  error_handler_call_protected(&handler, load_and_query_library, &task);
}

/* Returns the last complete line of the output, or "". */
static const char *get_last_line(Subprocess *process) {
  char *output = buffer_get_string(&process->output), *end = strrchr(output, '\n');
  if (!end) return "";
  *end = '\0';
  const char *previous_newline = strrchr(output, '\n');
  return previous_newline ? previous_newline + 1 : output;
}

static const Snapshot *parse_subprocess_output(Arena *arena, const ProbeBackend *backend,
                                               Subprocess *process, uint64_t timeout_ms) {
  const char *line = get_last_line(process);
  if (*line == '{') {
    const Source *source = source_from_bytes(arena, backend->soname, line, strlen(line));
    return snapshot_from_node(arena, json_parse_or_raise(arena, source));
  }
  Snapshot *snapshot = ARENA_NEW(arena, Snapshot);
  *get_backend_error(backend, snapshot) =
      (DriverError){.kind = process->timed_out ? DRIVER_ERROR_TIMEOUT : DRIVER_ERROR_CRASH,
                    .function_name = *line ? line : nullptr,
                    .code = process->timed_out ? (int64_t)timeout_ms : process->exit_signal};
  return snapshot;
}

static void close_library(void *data) {
  const DriverLibrary *library = data;
  if (library->handle) dlclose(library->handle);
}

/* Returns nullptr unless this process has already loaded and initialized the library. */
static const Snapshot *query_in_process(Arena *arena, const ProbeBackend *backend) {
  DriverLibrary *library = ARENA_NEW(arena, DriverLibrary);
  arena_defer(arena, close_library, library);
  *library = (DriverLibrary){.arena = arena, .trace_fd = -1};
  library->handle = dlopen(backend->soname, RTLD_LAZY | RTLD_NOLOAD);
  if (!library->handle || !backend->is_initialized(library)) return nullptr;
  Snapshot *snapshot = ARENA_NEW(arena, Snapshot);
  library->error = get_backend_error(backend, snapshot);
  backend->query(library, true, snapshot);
  return snapshot;
}

ProbeResults query_driver_libraries(Arena *arena, uint64_t timeout_ms) {
  const ProbeBackend *const backends[MAX_CONCURRENT_SUBPROCESSES] = {&cuda_backend, &nvml_backend};
  const Snapshot *snapshots[MAX_CONCURRENT_SUBPROCESSES];
  Subprocess *processes[MAX_CONCURRENT_SUBPROCESSES];
  for (size_t i = 0; i < MAX_CONCURRENT_SUBPROCESSES; i++) {
    snapshots[i] = query_in_process(arena, backends[i]);
    processes[i] = snapshots[i] ? nullptr : subprocess_start(arena, run_probe_task, backends[i]);
  }
  subprocess_wait_all(processes, timeout_ms);
  for (size_t i = 0; i < MAX_CONCURRENT_SUBPROCESSES; i++)
    if (processes[i])
      snapshots[i] = parse_subprocess_output(arena, backends[i], processes[i], timeout_ms);
  return (ProbeResults){snapshots[0], snapshots[1]};
}
