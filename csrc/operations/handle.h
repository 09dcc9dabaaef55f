/* Handles are the objects that callers free. Each is a struct whose first member is the arena that
 * owns its data. */
#ifndef ACCEL_OPERATIONS_HANDLE_H
#define ACCEL_OPERATIONS_HANDLE_H

#include "base/arena.h"

/* Returns a zeroed handle of `size` bytes whose arena has no error handler, or nullptr if
 * allocation fails. */
void *handle_new(const accel_allocator *allocator, size_t size);
void handle_free(void *handle);

/* Calls error_handler_call_protected and, on failure, copies the handler's error to `error`. */
accel_status run_and_capture_error(ErrorHandler *handler, void (*body)(void *data), void *data,
                                   accel_error *error);

#endif
