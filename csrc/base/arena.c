#include "base/arena.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { RED_ZONE_SIZE = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { RED_ZONE_SIZE = 0 };
#endif

enum {
  INITIAL_BLOCK_SIZE = 16 * 1024,
  MAX_SMALL_BLOCK_SIZE = 256 * 1024,
  HUGE_PAGE_SIZE = 2 * 1024 * 1024,
  MAX_BLOCK_SIZE = 4 * HUGE_PAGE_SIZE
};

struct ArenaBlock {
  ArenaBlock *previous;
  size_t size;
  char data[];
};

struct ArenaCleanup {
  ArenaCleanup *previous;
  void (*callback)(void *data);
  void *data;
};

static void *resize_with_malloc(void *, void *block, size_t size) {
  if (size > 0) return realloc(block, size);
  free(block);
  return nullptr;
}

Arena arena_make(const accel_allocator *allocator, ErrorHandler *handler) {
  return (Arena){.allocator =
                     allocator ? *allocator : (accel_allocator){resize_with_malloc, nullptr},
                 .handler = handler};
}

[[noreturn]] static void raise_out_of_memory(Arena *arena) {
  RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
}

static void free_block(Arena *arena, ArenaBlock *block) {
  if (!block) return;
  ASAN_UNPOISON_MEMORY_REGION(block->data, block->size);
  arena->allocator.resize(arena->allocator.user, block, 0);
}

typedef struct {
  char *start, *end;
} ByteRange;

/* Returns the whole huge pages of `block`, which may be none. */
static ByteRange get_huge_pages(ArenaBlock *block) {
  const size_t offset = -(uintptr_t)block->data % HUGE_PAGE_SIZE;
  if (block->size < offset + HUGE_PAGE_SIZE) return (ByteRange){block->data, block->data};
  char *start = block->data + offset;
  return (ByteRange){start, start + ((block->size - offset) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE)};
}

/* The 4 KiB page faults of a large block take longer than writing its contents, so it gets huge
 * pages. Only malloc's blocks grow early, since another allocator may count unused bytes. */
static ArenaBlock *allocate_block(Arena *arena, size_t min_size) {
  size_t size = arena->top.block ? arena->top.block->size * 2 : INITIAL_BLOCK_SIZE;
  if (size > MAX_BLOCK_SIZE ||
      (size > MAX_SMALL_BLOCK_SIZE && arena->allocator.resize == resize_with_malloc))
    size = MAX_BLOCK_SIZE;
  if (size < min_size) size = min_size;
  ArenaBlock *block = arena->allocator.resize(arena->allocator.user, nullptr, sizeof *block + size);
  if (!block) raise_out_of_memory(arena);
  block->size = size;
  const ByteRange pages = get_huge_pages(block);
  if (pages.start < pages.end)
    (void)madvise(pages.start, (size_t)(pages.end - pages.start), MADV_HUGEPAGE);
  ASAN_POISON_MEMORY_REGION(block->data, size);
  return block;
}

static void add_block(Arena *arena, size_t min_size) {
  ArenaBlock *block = arena->spare_block;
  if (block && block->size >= min_size)
    arena->spare_block = nullptr;
  else
    block = allocate_block(arena, min_size);
  ByteRange range = get_huge_pages(block);
  if (range.start == range.end || (size_t)(range.end - range.start) < min_size ||
      arena->allocator.resize != resize_with_malloc)
    range = (ByteRange){block->data, block->data + block->size};
  block->previous = arena->top.block;
  arena->top.block = block;
  arena->top.next = range.start;
  arena->top.end = range.end;
}

void *arena_alloc_slow_path(Arena *arena, size_t size) {
  if (size > SIZE_MAX / 4) raise_out_of_memory(arena);
  size_t padded_size =
      (size + RED_ZONE_SIZE + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
  if (!arena->top.block || padded_size > (size_t)(arena->top.end - arena->top.next))
    add_block(arena, padded_size);
  char *start = arena->top.next;
  arena->top.next += padded_size;
  ASAN_UNPOISON_MEMORY_REGION(start, size);
  return start;
}

void *arena_alloc_array(Arena *arena, size_t count, size_t item_size) {
  size_t total_size;
  if (ckd_mul(&total_size, count, item_size)) raise_out_of_memory(arena);
  return memset(arena_alloc(arena, total_size), 0, total_size);
}

void *arena_grow_array(Arena *arena, void *items, size_t count, size_t *capacity,
                       size_t item_size) {
  if (count == *capacity) {
    size_t new_capacity = count ? count * 2 : 4;
    if (new_capacity > SIZE_MAX / item_size) raise_out_of_memory(arena);
    void *new_items = arena_alloc(arena, new_capacity * item_size);
    if (count) memcpy(new_items, items, count * item_size);
    items = new_items;
    *capacity = new_capacity;
  }
  memset((char *)items + count * item_size, 0, item_size);
  return items;
}

void arena_defer(Arena *arena, void (*cleanup)(void *data), void *data) {
  ArenaCleanup *entry = arena_alloc(arena, sizeof *entry);
  *entry = (ArenaCleanup){arena->top.last_cleanup, cleanup, data};
  arena->top.last_cleanup = entry;
}

void arena_run_cleanups(Arena *arena, ArenaMark mark) {
  while (arena->top.last_cleanup != mark.last_cleanup) {
    ArenaCleanup *entry = arena->top.last_cleanup;
    arena->top.last_cleanup = entry->previous;
    entry->callback(entry->data);
  }
}

void arena_release(Arena *arena, ArenaMark mark) {
  arena_run_cleanups(arena, mark);
  for (ArenaBlock *block = arena->top.block, *previous; block != mark.block; block = previous) {
    previous = block->previous;
    if (block->size > MAX_BLOCK_SIZE ||
        (arena->spare_block && arena->spare_block->size >= block->size)) {
      free_block(arena, block);
    } else {
      free_block(arena, arena->spare_block);
      ASAN_POISON_MEMORY_REGION(block->data, block->size);
      arena->spare_block = block;
    }
  }
  if (mark.block) ASAN_POISON_MEMORY_REGION(mark.next, (size_t)(mark.end - mark.next));
  arena->top = mark;
}

void arena_free(Arena *arena) {
  arena_release(arena, (ArenaMark){});
  free_block(arena, arena->spare_block);
  arena->spare_block = nullptr;
}

static void free_child_arena(void *child) { arena_free(child); }

Arena *arena_new_child(Arena *parent) {
  Arena *child = arena_alloc(parent, sizeof *child);
  *child = arena_make(&parent->allocator, parent->handler);
  arena_defer(parent, free_child_arena, child);
  return child;
}
