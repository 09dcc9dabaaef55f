/* A pool in a few hundred bytes, so that a diff can keep both sides and release their documents. */
#ifndef ACCEL_OPERATIONS_DIFF_PACKED_POOL_H
#define ACCEL_OPERATIONS_DIFF_PACKED_POOL_H

#include "base/buffer.h"
#include "document/source_store.h"
#include "rules/diff/change.h"

typedef struct {
  const Provider *provider;
  const Dialect *dialect;
  /* The values, followed by the locations and the resource. Pools of one dialect that are written
   * identically have the same values. */
  const char *bytes;
  uint32_t value_byte_count;
  bool has_unknown_values;
} PackedPool;

/* Initialise it with pool_packer_make. */
typedef struct {
  Arena *arena;       /* Owns the packed pools. */
  SourceStore *store; /* If nullptr, the sources already outlive them. */
  Arena *scratch_arena;
  Buffer values, details;
  const Source *last_source, *last_source_copy, *last_written_source;
  bool has_unknown_values;
} PoolPacker;

PoolPacker pool_packer_make(Arena *arena, SourceStore *store);

/* Packs the first variant of `pool`. `native_settings` may be nullptr. Each unknown value is stored
 * as diff_make_comparable_unknown returns it. */
PackedPool pool_pack(PoolPacker *packer, const Pool *pool, const Node *native_settings);
/* Returns a version that has only its `pool` and `native_settings`, which borrow from `packed`. */
PoolVersion pool_unpack(Arena *arena, const PackedPool *packed);

static inline bool packed_pools_are_identical(const PackedPool *a, const PackedPool *b) {
  return a->dialect == b->dialect && a->value_byte_count == b->value_byte_count &&
         memcmp(a->bytes, b->bytes, a->value_byte_count) == 0;
}

#endif
