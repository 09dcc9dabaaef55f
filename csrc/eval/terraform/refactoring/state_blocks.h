/* The `removed`, `import` and `moved` blocks of a root module, which change the state and no
 * object. */
#ifndef ACCEL_EVAL_TERRAFORM_REFACTORING_STATE_BLOCKS_H
#define ACCEL_EVAL_TERRAFORM_REFACTORING_STATE_BLOCKS_H

#include "base/hash_map.h"

/* Sets of addresses. */
typedef struct {
  HashMap forgotten_addresses;        /* Resources and module calls, without instance keys. */
  HashMap imported_addresses;         /* Without the last instance key if that is not a literal. */
  HashMap addresses_moved_to_modules; /* The sources of moves whose target is in a module. */
} TfStateBlocks;

/* Reads the files of `directory` that are in native syntax. Ignores an invalid or missing one. */
const TfStateBlocks *tf_read_state_blocks(Arena *arena, const char *directory);

#endif
