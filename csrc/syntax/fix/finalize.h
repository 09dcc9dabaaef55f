/* Completes the fixes of one input, once all of its findings are known. */
#ifndef ACCEL_SYNTAX_FIX_FINALIZE_H
#define ACCEL_SYNTAX_FIX_FINALIZE_H

#include "document/findings.h"

/* Removes the fixes in generated files, and locates those in Lua files. Then makes the fixes of a
 * literal unsafe if they disagree, and unshared if their findings account for every reference to
 * its variable. `findings` must have resolved locations and be sorted by file. */
void fixes_finalize(Arena *arena, Finding *const *findings, size_t finding_count);

#endif
