/* Formats the modified files of `check --fix` as a unified diff. */
#ifndef ACCEL_OPERATIONS_FIX_UNIFIED_DIFF_H
#define ACCEL_OPERATIONS_FIX_UNIFIED_DIFF_H

#include "base/buffer.h"
#include "operations/fix/files.h"

/* Any other text of a private file may be a secret. So the diff has no context there, and omits the
 * file if an edited line has more than a key and its literal. */
bool unified_diff_has_file(const FixFile *file);

/* Returns a diff for `patch -p1` and `git apply`. It has the bytes of a UTF-16 file, unless
 * `should_decode` is set. */
Buffer unified_diff_format(Arena *arena, const FixFiles *files, bool should_decode);

#endif
