/* The calls that stated the values which a table inherited through `with`.
 *
 * A definition may hold 10,000 pools, so a table keeps neither its template nor a copy of it. It
 * keeps 8 bytes for each inherited value: hashes of its key path and of the value, and the call. A
 * value that has no entry, or no longer has that hash, belongs to the table's own call. */
#ifndef ACCEL_LUA_BINDING_ORIGINS_H
#define ACCEL_LUA_BINDING_ORIGINS_H

#include "document/node.h"

enum { MAX_ORIGIN_CALL_COUNT = 256, VALUE_HASH_BITS = 24 };

typedef struct {
  uint32_t path_hash; /* 0 in an empty slot. */
  /* For an untagged table it is the number of members, which have their own entries. */
  uint32_t value_hash : VALUE_HASH_BITS;
  uint32_t call_index : 8;
} OriginEntry;

/* The value hash of a top-level key that accel.none removed. */
enum { REMOVED_KEY_HASH = (1 << VALUE_HASH_BITS) - 1 };
/* The path hash of the table itself. */
enum { ROOT_PATH_HASH = 1 };

typedef struct OriginTable {
  OriginEntry *slots; /* A hash table with linear probing. */
  uint32_t slot_count;
  uint32_t key_count; /* The number of top-level keys when the table was created. */
  bool has_removed_keys;
  SourceLocation calls[]; /* The table's own call, then earlier and earlier ones. */
} OriginTable;

/* Returns the path hash of a member. `key` is nullptr for the list item at the 1-based `index`. */
uint32_t origins_hash_path(uint32_t parent_hash, const char *key, int64_t index);
/* Returns the value hash of a scalar, or of a tagged value with all its members. */
uint32_t origins_hash_value(const Node *value);

/* Does nothing if `origins` already has an entry for that path. */
void origins_add_entry(OriginTable *origins, OriginEntry entry);
/* Returns the index of the call that stated a value. `origins` may be nullptr. If `is_map`, then
 * `value_hash` is a member count, which may have increased. */
uint32_t origins_find_call(const OriginTable *origins, uint32_t path_hash, uint32_t value_hash,
                           bool is_map);

/* Either may be nullptr. */
bool origins_equal(const OriginTable *a, const OriginTable *b);

/* Sets the locations of the inherited values in `table`, the converted table of `origins`. */
void origins_locate_values(const OriginTable *origins, Node *table);
/* Adds a null member, located at the call that removed it, for each key that the pool `table` had
 * in a template and no longer has. The absence of a key can cause a conflict too. */
void origins_add_removed_keys(const OriginTable *origins, Arena *arena, Node *table);

#endif
