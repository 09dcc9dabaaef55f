#include "operations/diff/state_changes.h"

#include "base/files.h"
#include "eval/terraform/refactoring/state_blocks.h"

/* The root module is read again, because it may have no pool left for the loader to visit. */
static const TfStateBlocks *get_state_blocks(DiffSide *side, const PoolIdentity *identity) {
  static const TfStateBlocks no_blocks;
  if (identity->tool != TOOL_TERRAFORM || side->is_plan || side->paths.path_inputs.count != 1)
    return &no_blocks;
  const TfStateBlocks *blocks = hash_map_get(&side->state_blocks_by_root, identity->root);
  if (blocks) return blocks;
  Arena *arena = side->paths.arena;
  blocks = tf_read_state_blocks(
      arena, path_join(arena, side->paths.path_inputs.items->directory, identity->root));
  hash_map_put(arena, &side->state_blocks_by_root, identity->root, blocks);
  return blocks;
}

/* Returns whether `addresses` has the address of `pool`, or of a resource or module that contains
 * it. */
static bool contains_pool(Arena *arena, const HashMap *addresses, const StoredPool *pool) {
  if (!pool->stated_address || !addresses->count) return false;
  if (hash_map_get(addresses, pool->stated_address)) return true;
  char *prefix = string_copy(arena, address_remove_keys(arena, pool->stated_address));
  for (char *end = prefix + strlen(prefix); end; end = strrchr(prefix, '.')) {
    *end = '\0';
    if (hash_map_get(addresses, prefix)) return true;
  }
  return false;
}

bool diff_side_forgets_pool(Arena *arena, DiffSide *new_side, const StoredPool *pool) {
  return contains_pool(arena, &get_state_blocks(new_side, &pool->identity)->forgotten_addresses,
                       pool);
}

bool diff_side_imports_pool(Arena *arena, DiffSide *new_side, const StoredPool *pool) {
  return contains_pool(arena, &get_state_blocks(new_side, &pool->identity)->imported_addresses,
                       pool);
}

bool diff_side_moves_pool_into_module(Arena *arena, DiffSide *new_side, const StoredPool *pool) {
  return contains_pool(
      arena, &get_state_blocks(new_side, &pool->identity)->addresses_moved_to_modules, pool);
}
