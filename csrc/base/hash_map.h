/* A hash map from strings to pointers, for collections whose size depends on user input. */
#ifndef ACCEL_BASE_HASH_MAP_H
#define ACCEL_BASE_HASH_MAP_H

#include "base/arena.h"

/* Each returns `hash` combined with its second argument. They are not cryptographic. */
uint64_t hash_add_word(uint64_t hash, uint64_t word);
uint64_t hash_add_string(uint64_t hash, const char *string);

typedef struct {
  const char *key;
  const void *value;
} HashMapEntry;

/* A zero-initialised map is empty. Keys are borrowed. */
typedef struct {
  HashMapEntry *entries;
  size_t count;
  size_t capacity;
} HashMap;

/* Makes room for `count` entries in total, so that inserting them does not rehash. */
void hash_map_reserve(Arena *arena, HashMap *map, size_t count);
/* Returns nullptr if `key` is absent. */
const void *hash_map_get(const HashMap *map, const char *key);
/* Returns the previous value of `key`, or nullptr. */
const void *hash_map_put(Arena *arena, HashMap *map, const char *key, const void *value);
/* Inserts a copy of `key` into a map that is used as a set. Returns false if it was already
 * present. */
bool hash_map_add_key(Arena *arena, HashMap *map, const char *key);

#endif
