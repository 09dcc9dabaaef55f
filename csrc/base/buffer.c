#include "base/buffer.h"

#include <stdio.h>

char *buffer_reserve(Buffer *buffer, size_t extra_length) {
  if (extra_length >= buffer->capacity - buffer->length) {
    if (extra_length > SIZE_MAX / 4)
      RAISE_ERROR(buffer->arena, ACCEL_ERROR_MEMORY, "out of memory");
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : 64;
    if (capacity <= buffer->length + extra_length) capacity = buffer->length + extra_length + 1;
    char *data = arena_alloc(buffer->arena, capacity);
    if (buffer->length) memcpy(data, buffer->data, buffer->length);
    buffer->data = data;
    buffer->capacity = capacity;
  }
  return buffer->data + buffer->length;
}

void buffer_append_bytes(Buffer *buffer, const void *bytes, size_t length) {
  if (!length) return;
  memcpy(buffer_reserve(buffer, length), bytes, length);
  buffer->length += length;
}

void buffer_append_repeated(Buffer *buffer, char c, size_t count) {
  memset(buffer_reserve(buffer, count), c, count);
  buffer->length += count;
}

void buffer_append_code_point(Buffer *buffer, uint32_t code_point) {
  static const unsigned char lead_bytes[] = {0x00, 0xC0, 0xE0, 0xF0};
  int continuation_count = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
  buffer_append_char(
      buffer, (char)(lead_bytes[continuation_count] | code_point >> (6 * continuation_count)));
  while (continuation_count-- > 0)
    buffer_append_char(buffer, (char)(0x80 | (code_point >> (6 * continuation_count) & 0x3F)));
}

void buffer_append_vformat(Buffer *buffer, const char *format, va_list arguments) {
  char *tail = buffer_reserve(buffer, 0);
  size_t available_size = buffer->capacity - buffer->length;
  va_list arguments_copy;
  va_copy(arguments_copy, arguments);
  int length = vsnprintf(tail, available_size, format, arguments_copy);
  va_end(arguments_copy);
  if (length < 0) RAISE_ERROR(buffer->arena, ACCEL_ERROR_MEMORY, "a message is too long");
  if ((size_t)length >= available_size)
    (void)vsnprintf(buffer_reserve(buffer, (size_t)length), (size_t)length + 1, format, arguments);
  buffer->length += (size_t)length;
}

void buffer_append_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  buffer_append_vformat(buffer, format, arguments);
  va_end(arguments);
}

void buffer_append_escaped(Buffer *buffer, const char *text) {
  char *tail = buffer_reserve(buffer, MAX_ESCAPED_BYTE_LENGTH * strlen(text));
  buffer->length += (size_t)(utf8_escape(tail, text) - tail);
}

char *buffer_get_string(Buffer *buffer) {
  *buffer_reserve(buffer, 0) = '\0';
  return buffer->data;
}
