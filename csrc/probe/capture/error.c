#include "probe/capture/error.h"

void capture_raise_error(Arena *arena, const Source *source, const char *position,
                         const char *message) {
  SourceLocation location = location_make(source, (size_t)(position - source->text));
  RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s: %s", location_format(arena, location), message);
}
