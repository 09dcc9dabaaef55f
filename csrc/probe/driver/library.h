/* A dynamically loaded driver library, and the interface for querying it. */
#ifndef ACCEL_PROBE_DRIVER_LIBRARY_H
#define ACCEL_PROBE_DRIVER_LIBRARY_H

#include "model/device.h"

typedef struct {
  Arena *arena;
  void *handle;
  int trace_fd; /* Receives each function's name before the call; -1 disables tracing. */
  const char *last_function_name;
  DriverError *error;
} DriverLibrary;

typedef struct {
  const char *soname;
  /* Returns whether this process has initialized the library. Must not initialize it. */
  bool (*is_initialized)(DriverLibrary *library);
  /* Fills `snapshot`, or sets `library->error`. */
  void (*query)(DriverLibrary *library, bool should_skip_init, Snapshot *snapshot);
} ProbeBackend;

extern const ProbeBackend cuda_backend, nvml_backend;

/* X-macro callbacks that declare each function pointer, and assign it in the local variable `api`.
 */
#define AS_FUNCTION_POINTER(name, parameters) unsigned(*name) parameters; /* NOLINT */
#define AS_SYMBOL_LOOKUP(name, parameters)                                                         \
  *(void **)&api.name = library_find_symbol(api.library, #name);

/* Calls function `name` and evaluates to its status, or to `missing_status` if the library is too
 * old to have it. */
#define LIBRARY_CALL(api, name, missing_status, ...)                                               \
  (library_trace_call((api)->library, #name),                                                      \
   (api)->name ? (api)->name(__VA_ARGS__) : (missing_status))

void *library_find_symbol(const DriverLibrary *library, const char *name);
void library_trace_call(DriverLibrary *library, const char *function_name);
/* Returns true if `status` is 0. Otherwise records it, with `last_function_name`, in
 * `library->error`. */
bool library_check_status(DriverLibrary *library, unsigned status);

/* Returns a copy of the string in `bytes`, or nullptr if it is empty or invalid UTF-8, as some
 * drivers' device names are. */
const char *library_copy_string(const DriverLibrary *library, const char *bytes, size_t size);

#endif
