#include "lua/binding/origins.h"

#include "base/strings.h"
#include "dialects/lua/constructor.h"
#include "model/pool.h"

/* Bounds the time to hash a string, since many pools may share a long one. */
enum { MAX_HASHED_STRING_LENGTH = 4096 };

/* Bounds a lookup, even if a definition chooses keys whose hashes collide. */
enum { MAX_PROBE_COUNT = 512 };

/* FNV-1a. Unlike the hash of a HashMap, it is the same in every run. */
static uint32_t add_to_hash(uint32_t hash, const void *data, size_t size) {
  const unsigned char *bytes = data;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 0x01000193U;
  return hash;
}

static uint32_t add_string_to_hash(uint32_t hash, const char *string) {
  for (int i = 0; i < MAX_HASHED_STRING_LENGTH; i++) {
    hash = add_to_hash(hash, &string[i], 1);
    if (!string[i]) break;
  }
  return hash;
}

uint32_t origins_hash_path(uint32_t parent_hash, const char *key, int64_t index) {
  const uint32_t hash =
      key ? add_string_to_hash(parent_hash, key) : add_to_hash(parent_hash, &index, sizeof index);
  return hash ? hash : ROOT_PATH_HASH;
}

static uint32_t add_value_to_hash(uint32_t hash, const Node *value) {
  hash = add_to_hash(hash, &value->kind, sizeof value->kind);
  if (value->kind == NODE_STRING) return add_string_to_hash(hash, value->text);
  if (value->kind == NODE_BOOLEAN) return add_to_hash(hash, &value->boolean, sizeof value->boolean);
  if (value->kind == NODE_INTEGER || value->kind == NODE_FLOAT)
    return add_to_hash(hash, &value->integer, sizeof value->integer);
  NODE_FOREACH (item, value) hash = add_value_to_hash(origins_hash_path(hash, item->key, 0), item);
  return hash;
}

uint32_t origins_hash_value(const Node *value) {
  return add_value_to_hash(0, value) % REMOVED_KEY_HASH;
}

/* Returns the entry of `path_hash`, the empty slot where it belongs, or nullptr. */
static OriginEntry *find_slot(const OriginTable *origins, uint32_t path_hash) {
  uint32_t index = path_hash % origins->slot_count;
  for (int i = 0; i < MAX_PROBE_COUNT; i++) {
    OriginEntry *slot = &origins->slots[index];
    if (!slot->path_hash || slot->path_hash == path_hash) return slot;
    if (++index == origins->slot_count) index = 0;
  }
  return nullptr;
}

static const OriginEntry *find_entry(const OriginTable *origins, uint32_t path_hash) {
  const OriginEntry *slot = origins ? find_slot(origins, path_hash) : nullptr;
  return slot && slot->path_hash ? slot : nullptr;
}

void origins_add_entry(OriginTable *origins, OriginEntry entry) {
  OriginEntry *slot = find_slot(origins, entry.path_hash);
  if (slot && !slot->path_hash) *slot = entry;
}

uint32_t origins_find_call(const OriginTable *origins, uint32_t path_hash, uint32_t value_hash,
                           bool is_map) {
  const OriginEntry *entry = find_entry(origins, path_hash);
  if (!entry) return 0;
  const bool is_unchanged =
      is_map ? value_hash >= entry->value_hash : value_hash == entry->value_hash;
  return is_unchanged ? entry->call_index : 0;
}

/* Returns the size of the calls and of the slots, which follow them. */
static size_t get_data_size(const OriginTable *origins) {
  return (size_t)((const char *)(origins->slots + origins->slot_count) -
                  (const char *)origins->calls);
}

bool origins_equal(const OriginTable *a, const OriginTable *b) {
  if (!a || !b) return a == b;
  return a->slot_count == b->slot_count && a->key_count == b->key_count &&
         a->has_removed_keys == b->has_removed_keys && get_data_size(a) == get_data_size(b) &&
         memcmp(a->calls, b->calls, get_data_size(a)) == 0;
}

static void locate_descendants(Node *node, SourceLocation location, bool sets_only_depth) {
  if (sets_only_depth)
    node->location.inheritance_depth = location.inheritance_depth;
  else
    node->location = location;
  for (Node *item = node_get_first_child(node); item; item = item->next)
    locate_descendants(item, location, sets_only_depth);
}

/* References and the members of workloads keep the lines of their own constructors, unless they
 * were assigned since they were inherited. */
static void locate_tagged_value(const OriginTable *origins, Node *value, uint32_t path_hash) {
  if (!find_entry(origins, path_hash)) return;
  const uint32_t call_index =
      origins_find_call(origins, path_hash, origins_hash_value(value), false);
  if (call_index && string_equal(value->tag, TAG_WORKLOAD))
    value->location = origins->calls[call_index];
  else
    locate_descendants(value, origins->calls[call_index], string_equal(value->tag, TAG_REF));
}

static void locate_members(const OriginTable *origins, Node *parent, uint32_t parent_hash) {
  int64_t index = 0;
  for (Node *value = node_get_first_child(parent); value; value = value->next) {
    const uint32_t path_hash = origins_hash_path(parent_hash, value->key, ++index);
    if (value->tag) {
      locate_tagged_value(origins, value, path_hash);
      continue;
    }
    const uint32_t value_hash =
        node_is_container(value) ? (uint32_t)value->count : origins_hash_value(value);
    value->location =
        origins->calls[origins_find_call(origins, path_hash, value_hash, value->kind == NODE_MAP)];
    locate_members(origins, value, path_hash);
  }
}

void origins_locate_values(const OriginTable *origins, Node *table) {
  locate_members(origins, table, ROOT_PATH_HASH);
}

void origins_add_removed_keys(const OriginTable *origins, Arena *arena, Node *table) {
  if (!origins->has_removed_keys && table->count >= origins->key_count) return;
  const Dialect *dialect = provider_find_by_pool_tag(table->tag)->lua->dialect;
  for (const FieldMapping *mapping = dialect->mappings; mapping->key; mapping++) {
    const uint32_t path_hash = origins_hash_path(ROOT_PATH_HASH, mapping->key, 0);
    if (!find_entry(origins, path_hash) || node_get(table, mapping->key)) continue;
    node_add(table, mapping->key, node_new(arena, NODE_NULL))->location =
        origins->calls[origins_find_call(origins, path_hash, REMOVED_KEY_HASH, false)];
  }
}
