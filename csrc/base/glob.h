/* Matches text against a shell pattern. */
#ifndef ACCEL_BASE_GLOB_H
#define ACCEL_BASE_GLOB_H

#include "base/arena.h"

/* Calls fnmatch in the "C" locale, since `?`, ranges and classes depend on the locale. */
bool glob_matches(Arena *arena, const char *pattern, const char *text, int fnmatch_flags);

#endif
