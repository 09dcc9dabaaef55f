/* Recognises the files that a tool writes, in which an edit would be lost, or have no effect on
 * what is deployed. */
#ifndef ACCEL_SYNTAX_FIX_GENERATED_H
#define ACCEL_SYNTAX_FIX_GENERATED_H

#include "base/arena.h"

/* Returns whether the JSON or YAML `text` has keys that only a tool or a server writes. */
bool generated_has_output_keys(Arena *arena, const char *text, size_t length);
/* Returns whether the first lines of `text` mark it as generated. */
bool generated_has_header(const char *text);

#endif
