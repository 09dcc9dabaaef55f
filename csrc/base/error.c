#include "base/error.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

static void unwind_with_longjmp(ErrorHandler *, void *jump_buffer) {
  longjmp(*(jmp_buf *)jump_buffer, 1);
}

accel_status error_handler_call_protected(ErrorHandler *handler, void (*body)(void *data),
                                          void *data) {
  jmp_buf jump_buffer;
  const Unwinder previous_unwinder =
      error_handler_push(handler, (Unwinder){unwind_with_longjmp, &jump_buffer});
  if (setjmp(jump_buffer) == 0) {
    body(data);
    handler->error.status = ACCEL_OK;
  }
  error_handler_pop(handler, previous_unwinder);
  return handler->error.status;
}

static void format_error(accel_error *error, accel_status status, const char *format,
                         va_list arguments) {
  /* Formats into a copy, since an argument may point to `error->message`. */
  char unescaped[sizeof error->message + 1], escaped[MAX_ESCAPED_BYTE_LENGTH * sizeof unescaped];
  (void)vsnprintf(unescaped, sizeof unescaped, format, arguments);
  if (utf8_escape(escaped, unescaped) >= escaped + sizeof error->message) {
    size_t truncated_length = sizeof error->message - sizeof "...";
    while (truncated_length > 0 && ((unsigned char)escaped[truncated_length] & 0xC0) == 0x80)
      truncated_length--;
    memcpy(escaped + truncated_length, "...", sizeof "...");
  }
  error->status = status;
  memcpy(error->message, escaped, strlen(escaped) + 1);
}

void error_handler_raise(ErrorHandler *handler, accel_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  format_error(&handler->error, status, format, arguments);
  va_end(arguments);
  handler->unwinder.unwind(handler, handler->unwinder.data);
  unreachable();
}

accel_status error_set(accel_error *error, accel_status status, const char *format, ...) {
  if (!error) return status;
  va_list arguments;
  va_start(arguments, format);
  format_error(error, status, format, arguments);
  va_end(arguments);
  return status;
}
