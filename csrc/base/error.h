/* Error handling by stack unwinding. An arena owns all memory and every resource, so raising an
 * error jumps directly to the caller that installed the handler, which then frees the arenas. */
#ifndef ACCEL_BASE_ERROR_H
#define ACCEL_BASE_ERROR_H

#include <stdarg.h>

#include "accel.h"

#define PRINTF_LIKE(format_index, first_argument_index)                                            \
  [[gnu::format(printf, format_index, first_argument_index)]]
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* Evaluates to -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct ErrorHandler ErrorHandler;
typedef struct FileOverlay FileOverlay;

/* Unwinds the stack when an error is raised: by longjmp, or as a Lua error in code that Lua called.
 */
typedef struct {
  void (*unwind)(ErrorHandler *handler, void *data); /* Never returns. */
  void *data;
} Unwinder;

/* The interface through which the user called accel. base/caller.h formats messages for it. */
typedef struct {
  enum CallerInterface { CALLER_C, CALLER_LUA, CALLER_COMMAND } interface;
  bool is_in_lua_definition; /* The current call comes from a Lua definition that was run through
                            `interface`. */
  bool accepts_workload_argument; /* Otherwise a workload can come only from a pool. */
} Caller;

struct ErrorHandler {
  Caller caller;
  Unwinder unwinder;
  FileOverlay *file_overlay; /* Applies to each read in the current call. May be nullptr. */
  accel_error error;
  int file_errno; /* The errno value, if file_raise_errno raised the error. */
};

/* Installs `unwinder`. Returns the previous one, for error_handler_pop. */
static inline Unwinder error_handler_push(ErrorHandler *handler, Unwinder unwinder) {
  Unwinder previous_unwinder = handler->unwinder;
  handler->unwinder = unwinder;
  return previous_unwinder;
}

static inline void error_handler_pop(ErrorHandler *handler, Unwinder previous_unwinder) {
  handler->unwinder = previous_unwinder;
}

/* Calls `body(data)`. Returns ACCEL_OK, or the status that it raised, with the message in
 * `handler->error`. Calls may nest. Nothing else may jump out of `body`, so it must not call Lua
 * unprotected. */
accel_status error_handler_call_protected(ErrorHandler *handler, void (*body)(void *data),
                                          void *data);

PRINTF_LIKE(3, 4)
[[noreturn]] void error_handler_raise(ErrorHandler *handler, accel_status status,
                                      const char *format, ...);

/* Fills `error`, which may be nullptr, and returns `status`. */
PRINTF_LIKE(3, 4)
accel_status error_set(accel_error *error, accel_status status, const char *format, ...);

#endif
