#include "base/hash_map.h"

#include "base/strings.h"

uint64_t hash_add_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
  return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93U;
}

uint64_t hash_add_string(uint64_t hash, const char *string) {
  size_t length = strlen(string);
  uint64_t word = 0;
  if (length < sizeof word) {
    for (size_t i = 0; i < length; i++) word = word << 8 | (unsigned char)string[i];
    return hash_add_word(hash, word);
  }
  const char *last_word = string + length - sizeof word;
  for (; string < last_word; string += sizeof word) {
    memcpy(&word, string, sizeof word);
    hash = hash_add_word(hash, word);
  }
  memcpy(&word, last_word, sizeof word);
  return hash_add_word(hash + length, word);
}

/* Returns the entry with `key`, or the empty entry where it belongs. The address of the entries
 * seeds the hash, so that no fixed input causes collisions. */
static HashMapEntry *find_entry(const HashMap *map, const char *key) {
  uint64_t hash = hash_add_string((uintptr_t)map->entries, key);
  for (size_t index = (size_t)(hash ^ hash >> 32);; index++) {
    HashMapEntry *entry = &map->entries[index & (map->capacity - 1)];
    if (!entry->key || strcmp(entry->key, key) == 0) return entry;
  }
}

static void resize_map(Arena *arena, HashMap *map, size_t capacity) {
  HashMap new_map = {.count = map->count, .capacity = capacity};
  new_map.entries = ARENA_ARRAY(arena, HashMapEntry, new_map.capacity);
  for (size_t i = 0; i < map->capacity; i++)
    if (map->entries[i].key) *find_entry(&new_map, map->entries[i].key) = map->entries[i];
  *map = new_map;
}

void hash_map_reserve(Arena *arena, HashMap *map, size_t count) {
  size_t capacity = map->capacity ? map->capacity : 8;
  while (count > capacity / 2) capacity *= 2;
  if (capacity > map->capacity) resize_map(arena, map, capacity);
}

const void *hash_map_get(const HashMap *map, const char *key) {
  return map->count ? find_entry(map, key)->value : nullptr;
}

const void *hash_map_put(Arena *arena, HashMap *map, const char *key, const void *value) {
  if (map->count >= map->capacity / 2) hash_map_reserve(arena, map, map->count + 1);
  HashMapEntry *entry = find_entry(map, key);
  const void *previous_value = entry->value;
  map->count += !entry->key;
  *entry = (HashMapEntry){key, value};
  return previous_value;
}

bool hash_map_add_key(Arena *arena, HashMap *map, const char *key) {
  if (hash_map_get(map, key)) return false;
  key = string_copy(arena, key);
  hash_map_put(arena, map, key, key);
  return true;
}
