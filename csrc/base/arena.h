/* Region allocator: all memory of an arena is freed at once. A failed allocation raises
 * ACCEL_ERROR_MEMORY through the arena's error handler. */
#ifndef ACCEL_BASE_ARENA_H
#define ACCEL_BASE_ARENA_H

#include "base/error.h"

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

/* An allocation position that arena_release can restore. */
typedef struct {
  ArenaBlock *block;
  char *next;
  char *end;
  ArenaCleanup *last_cleanup;
} ArenaMark;

typedef struct {
  ArenaMark top;
  ArenaBlock *spare_block; /* Retained by arena_release, so that a loop does not call malloc. */
  accel_allocator allocator;
  ErrorHandler *handler;
} Arena;

/* Aborts the current operation: `RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "no rule %s", id)`. */
#define RAISE_ERROR(arena, ...) error_handler_raise((arena)->handler, __VA_ARGS__)

/* Returns an empty arena. If `allocator` is nullptr, the arena uses malloc. */
Arena arena_make(const accel_allocator *allocator, ErrorHandler *handler);
void arena_free(Arena *arena);

/* Returns an arena that can be released independently, and is freed with `parent` at the latest. */
Arena *arena_new_child(Arena *parent);

void *arena_alloc_slow_path(Arena *arena, size_t size);

enum { ARENA_ALIGNMENT = 8 };

/* Returns `size` uninitialised bytes. */
static inline void *arena_alloc(Arena *arena, size_t size) {
#ifndef __SANITIZE_ADDRESS__
  if (size < (uintptr_t)arena->top.end - (uintptr_t)arena->top.next) {
    char *start = arena->top.next;
    arena->top.next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    return start;
  }
#endif
  return arena_alloc_slow_path(arena, size);
}

/* Returns `count` zero-initialised items. */
void *arena_alloc_array(Arena *arena, size_t count, size_t item_size);
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc_array(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc_array(arena, count, sizeof(Type)))

/* Registers `cleanup(data)` to run when the arena is freed or released, in reverse order of
 * registration. Register it before acquiring the resource. */
void arena_defer(Arena *arena, void (*cleanup)(void *data), void *data);

static inline ArenaMark arena_get_mark(const Arena *arena) { return arena->top; }
void arena_release(Arena *arena, ArenaMark mark);
/* Runs the cleanups that were registered after `mark`, but keeps the memory. */
void arena_run_cleanups(Arena *arena, ArenaMark mark);

/* Declares a dynamic array, which is empty when zero-initialised. To append, write
 * `*ARRAY_PUSH(arena, &names) = name;`. */
#define ARRAY(Type)                                                                                \
  struct {                                                                                         \
    Type *items;                                                                                   \
    size_t count;                                                                                  \
    size_t capacity;                                                                               \
  }
#define ARRAY_PUSH(arena, array)                                                                   \
  ((array)->items = arena_grow_array(arena, (array)->items, (array)->count, &(array)->capacity,    \
                                     sizeof(typeof(*(array)->items))),                             \
   &(array)->items[(array)->count++])

/* Returns `items`, reallocated if full, with a zero-initialised item at index `count`. */
void *arena_grow_array(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

#endif
