#include "lua/sandbox/slab.h"

#include <stdlib.h>

struct SlabFreeBlock {
  SlabFreeBlock *next;
};

void slab_open(Slab *slab, size_t size) {
  char *start = malloc(size);
  if (start) *slab = (Slab){.start = start, .next = start, .end = start + size};
}

void slab_close(Slab *slab) {
  free(slab->start);
  *slab = (Slab){};
}

static size_t get_size_class(size_t size) { return (size - 1) / SLAB_CLASS_STEP; }

void *slab_allocate(Slab *slab, size_t size) {
  if (size > SLAB_MAX_BLOCK_SIZE) return nullptr;
  const size_t size_class = get_size_class(size), class_size = (size_class + 1) * SLAB_CLASS_STEP;
  SlabFreeBlock *block = slab->free_lists[size_class];
  if (block) {
    slab->free_lists[size_class] = block->next;
    return block;
  }
  if (class_size > (uintptr_t)slab->end - (uintptr_t)slab->next) return nullptr;
  slab->next += class_size;
  return slab->next - class_size;
}

void slab_free(Slab *slab, void *block, size_t size) {
  SlabFreeBlock **free_list = &slab->free_lists[get_size_class(size)];
  ((SlabFreeBlock *)block)->next = *free_list;
  *free_list = block;
}
