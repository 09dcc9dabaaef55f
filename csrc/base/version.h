/* Dotted versions: CUDA's 12.8, a driver's 580.65.06, GKE's 1.32.2-gke.1586000. */
#ifndef ACCEL_BASE_VERSION_H
#define ACCEL_BASE_VERSION_H

#include "base/arena.h"

enum { MAX_VERSION_PARTS = 4 };

typedef struct {
  int32_t parts[MAX_VERSION_PARTS];
  int part_count;   /* 0 means no version. */
  const char *text; /* Source text with leading zeros; borrowed. nullptr unless parsed. */
} Version;

bool version_parse(const char *text, Version *out);
const char *version_format(Arena *arena, Version version);

/* Returns a negative, zero or positive value, like strcmp. Missing parts count as 0. */
int version_compare(Version a, Version b);
/* Compares only the parts that both have, so that 580 equals 580.65.06. */
int version_compare_common_parts(Version a, Version b);

#endif
