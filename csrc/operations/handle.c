#include "operations/handle.h"

#include <string.h>

void *handle_new(const accel_allocator *allocator, size_t size) {
  Arena arena = arena_make(allocator, nullptr);
  Arena *handle = arena.allocator.resize(arena.allocator.user, nullptr, size);
  if (!handle) return nullptr;
  memset(handle, 0, size);
  *handle = arena;
  return handle;
}

void handle_free(void *handle) {
  Arena *arena = handle;
  if (!arena) return;
  arena_free(arena);
  arena->allocator.resize(arena->allocator.user, handle, 0);
}

accel_status run_and_capture_error(ErrorHandler *handler, void (*body)(void *data), void *data,
                                   accel_error *error) {
  accel_status status = error_handler_call_protected(handler, body, data);
  return status == ACCEL_OK ? status : error_set(error, status, "%s", handler->error.message);
}
