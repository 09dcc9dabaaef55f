/* A destination for the contents of a buffer, so that a long output is not held in memory. */
#ifndef ACCEL_BASE_BUFFER_SINK_H
#define ACCEL_BASE_BUFFER_SINK_H

#include "base/buffer.h"

typedef struct {
  void (*write)(void *data, const char *bytes, size_t length);
  void *data;
} BufferSink;

/* Moves the contents of `buffer` to `sink` if they are long enough for an efficient write, and
 * returns whether it did. `sink` may be nullptr. */
static inline bool buffer_flush_if_full(Buffer *buffer, const BufferSink *sink) {
  enum { MIN_FLUSHED_LENGTH = 96 * 1024 };
  if (buffer->length < MIN_FLUSHED_LENGTH || !sink) return false;
  sink->write(sink->data, buffer->data, buffer->length);
  buffer->length = 0;
  return true;
}

#endif
