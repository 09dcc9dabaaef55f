/* Compute capabilities, encoded as 10 x major + minor. */
#ifndef ACCEL_MODEL_CAPABILITY_H
#define ACCEL_MODEL_CAPABILITY_H

#include "base/arena.h"

enum {
  MIN_CAPABILITY = 10,
  MAX_CAPABILITY = 999,
  MIN_UNDOTTED_CAPABILITY = 20, /* A lower number without a dot is a major version. */
};

static inline bool capability_is_valid(int64_t capability) {
  return capability >= MIN_CAPABILITY && capability <= MAX_CAPABILITY;
}
/* Returns 0 if `major` or `minor` is out of range. */
int capability_make(int64_t major, int64_t minor);

/* Parses "8.6" or "86" at `*cursor`, and advances it. */
bool capability_read(const char **cursor, int *capability, bool *is_dotted);
/* Parses "8.6", "86", "sm_86", or "8" for 8.0. */
bool capability_parse(const char *text, int *capability);
const char *capability_format(Arena *arena, int capability);

#endif
