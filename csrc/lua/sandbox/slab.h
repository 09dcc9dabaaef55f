/* Allocates the small blocks of a large Lua heap from one region, several times faster than malloc.
 * A freed block is reused only for its size class, so the region's size bounds the waste. */
#ifndef ACCEL_LUA_SANDBOX_SLAB_H
#define ACCEL_LUA_SANDBOX_SLAB_H

#include <stddef.h>
#include <stdint.h>

enum { SLAB_CLASS_STEP = alignof(max_align_t), SLAB_MAX_BLOCK_SIZE = 512 };

typedef struct SlabFreeBlock SlabFreeBlock;

/* When zero-initialised, it has no region and allocates nothing. */
typedef struct {
  char *start, *next, *end;
  SlabFreeBlock *free_lists[SLAB_MAX_BLOCK_SIZE / SLAB_CLASS_STEP];
} Slab;

/* Allocates a region of `size` bytes with malloc. If that fails, `slab` has none. */
void slab_open(Slab *slab, size_t size);
void slab_close(Slab *slab);

/* Returns nullptr if `size`, which is positive, is too large, or if the region is full. */
void *slab_allocate(Slab *slab, size_t size);
/* `size` is the one that `block` was allocated with. */
void slab_free(Slab *slab, void *block, size_t size);

static inline bool slab_contains(const Slab *slab, const void *block) {
  return (uintptr_t)block >= (uintptr_t)slab->start && (uintptr_t)block < (uintptr_t)slab->end;
}

#endif
