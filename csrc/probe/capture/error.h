/* Parse errors in a capture. */
#ifndef ACCEL_PROBE_CAPTURE_ERROR_H
#define ACCEL_PROBE_CAPTURE_ERROR_H

#include "document/source.h"

/* Raises ACCEL_ERROR_INVALID with the location of `position`, which points into `source->text`. */
[[noreturn]] void capture_raise_error(Arena *arena, const Source *source, const char *position,
                                      const char *message);

#endif
