#include "eval/terraform/cache/shared.h"

#include <stdio.h>

#include "eval/terraform/module_source.h"

enum { MAX_SHARED_BYTES = 64 << 20 };

typedef struct {
  char key[sizeof "0x0123456789abcdef/-2147483648"];
  const TfValue *value; /* nullptr after the first computation. */
} SharedValue;

TfSharedCache tf_shared_cache_make(Arena *arena) {
  return (TfSharedCache){.memory = {arena, MAX_SHARED_BYTES, .outlives_run = true},
                         .pinned_mark = arena_get_mark(arena)};
}

void tf_shared_cache_pin(TfSharedCache *cache) {
  cache->pinned_mark = arena_get_mark(cache->memory.arena);
  if (!cache->memory.remaining_bytes) cache->memory.remaining_bytes = MAX_SHARED_BYTES;
}

void tf_shared_cache_trim(TfSharedCache *cache) {
  if (cache->memory.remaining_bytes) return;
  arena_release(cache->memory.arena, cache->pinned_mark);
  *cache = tf_shared_cache_make(cache->memory.arena);
}

static SharedValue make_empty_item(const void *origin, int variant) {
  SharedValue item = {};
  (void)snprintf(item.key, sizeof item.key, "%p/%d", origin, variant);
  return item;
}

const TfValue *tf_find_shared_value(TfRun *run, const void *origin, int variant) {
  const SharedValue empty_item = make_empty_item(origin, variant),
                    *item = hash_map_get(&run->walker->shared_cache.values, empty_item.key);
  return item ? item->value : nullptr;
}

const TfValue *tf_share_value(TfRun *run, const void *origin, int variant, const TfValue *value) {
  TfSharedCache *cache = &run->walker->shared_cache;
  const SharedValue empty_item = make_empty_item(origin, variant);
  SharedValue *item = (SharedValue *)hash_map_get(&cache->values, empty_item.key);
  if (item) {
    item->value = tf_promote_value(&cache->memory, value);
    return item->value ? item->value : value;
  }
  if (tf_charge_cache_memory(&cache->memory, TF_CACHE_ITEM_OVERHEAD + sizeof *item)) {
    item = ARENA_NEW(cache->memory.arena, SharedValue);
    *item = empty_item;
    hash_map_put(cache->memory.arena, &cache->values, item->key, item);
  }
  return value;
}
