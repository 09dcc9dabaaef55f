/* The pools that enter or leave a Terraform state without being created or destroyed. */
#ifndef ACCEL_OPERATIONS_DIFF_STATE_CHANGES_H
#define ACCEL_OPERATIONS_DIFF_STATE_CHANGES_H

#include "operations/diff/side.h"

/* Returns whether a `removed` block of `new_side` keeps the old `pool` deployed. The functions
 * allocate temporary strings in `arena`. */
bool diff_side_forgets_pool(Arena *arena, DiffSide *new_side, const StoredPool *pool);
/* Returns whether an `import` block of `new_side` adopts `pool`. */
bool diff_side_imports_pool(Arena *arena, DiffSide *new_side, const StoredPool *pool);
/* Returns whether `new_side` moves the old `pool` into a module, whose source may be unavailable.
 */
bool diff_side_moves_pool_into_module(Arena *arena, DiffSide *new_side, const StoredPool *pool);

#endif
