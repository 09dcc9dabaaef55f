/* Keeps the values that were built from the most recently used lists of files, so that a host can
 * pass the same catalog files or listings on every call. */
#ifndef ACCEL_LOADER_INPUT_CACHE_H
#define ACCEL_LOADER_INPUT_CACHE_H

#include "loader/input.h"

enum { INPUT_CACHE_MAX_ENTRIES = 8 };

typedef struct InputCacheEntry InputCacheEntry;

/* A zero-initialised cache is empty. */
typedef struct {
  InputCacheEntry *entries[INPUT_CACHE_MAX_ENTRIES]; /* The most recently used is first. */
  size_t count;
} InputCache;

typedef ARRAY(const Source *) CachedSources;

typedef struct {
  /* Returns the value of `sources`, allocated in `arena`. Both live as long as the value. */
  void *(*build)(Arena *arena, CachedSources sources, void *data);
  void *data;
} InputCacheBuilder;

/* Returns the value for the current names and contents of `files`, which it builds unless `cache`
 * has it. The value stays valid until `arena` is released, even if it is evicted. Raises the errors
 * of reading and of `builder`, and then caches nothing. */
void *input_cache_get_value(InputCache *cache, Arena *arena, InputList files,
                            InputCacheBuilder builder);
void input_cache_clear(InputCache *cache);

#endif
