/* A growable byte buffer that allocates from an arena. */
#ifndef ACCEL_BASE_BUFFER_H
#define ACCEL_BASE_BUFFER_H

#include <string.h>

#include "base/arena.h"
#include "base/utf8.h"

typedef struct {
  Arena *arena;
  char *data;
  size_t length;
  size_t capacity;
} Buffer;

static inline Buffer buffer_make(Arena *arena) { return (Buffer){.arena = arena}; }

/* Reserves capacity for `extra_length` more bytes and a NUL. Returns a pointer to the end of the
 * contents. */
char *buffer_reserve(Buffer *buffer, size_t extra_length);

void buffer_append_bytes(Buffer *buffer, const void *bytes, size_t length);
static inline void buffer_append_string(Buffer *buffer, const char *string) {
  buffer_append_bytes(buffer, string, strlen(string));
}
static inline void buffer_append_char(Buffer *buffer, char c) {
  if (buffer->length + 1 >= buffer->capacity) buffer_reserve(buffer, 1);
  buffer->data[buffer->length++] = c;
}
void buffer_append_repeated(Buffer *buffer, char c, size_t count);
void buffer_append_code_point(Buffer *buffer, uint32_t code_point);
PRINTF_LIKE(2, 3)
void buffer_append_format(Buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0)
void buffer_append_vformat(Buffer *buffer, const char *format, va_list arguments);

/* Appends `text`, escaping terminal control characters and invalid UTF-8 bytes. */
void buffer_append_escaped(Buffer *buffer, const char *text);

/* Returns the NUL-terminated contents, valid until the buffer is next modified. */
char *buffer_get_string(Buffer *buffer);

#endif
