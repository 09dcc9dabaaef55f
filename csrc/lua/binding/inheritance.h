/* Records, while `with` merges two tables, which values the result inherits and from which calls.
 */
#ifndef ACCEL_LUA_BINDING_INHERITANCE_H
#define ACCEL_LUA_BINDING_INHERITANCE_H

#include "lua/binding/convert.h"
#include "lua/binding/origins.h"

typedef struct PendingEntry PendingEntry;

typedef struct {
  Converter converter; /* Converts tagged values, to hash them. */
  const OriginTable *base_origins;
  ARRAY(PendingEntry) entries;
} OriginRecorder;

/* The key path of a value of the base. */
typedef struct {
  OriginRecorder *recorder;
  uint32_t hash;
  /* Set in an expanded shorthand, whose values have new paths and belong to the shorthand's call.
   */
  bool has_call;
  uint8_t call_index;
} OriginPath;

/* `key_index` is the stack index of the member's key. */
OriginPath inheritance_get_member_path(const OriginPath *parent, int key_index);
/* Returns the path of the expansion of the shorthand at `index`, which is not yet expanded. */
OriginPath inheritance_get_expansion_path(const OriginPath *path, int index);

/* Records the scalar, message or tagged table at `index`. */
void inheritance_record_value(const OriginPath *path, int index);
/* Records an untagged table that had `base_member_count` members and now has `member_count`. */
void inheritance_record_table(const OriginPath *path, bool is_map, uint32_t base_member_count,
                              uint32_t member_count);
/* Records that the change removes the top-level key at `key_index`. */
void inheritance_record_removed_key(const OriginPath *root_path, int key_index);

/* Returns the origins of the merged table, which has `key_count` keys. The value on top keeps the
 * source of `call_location` alive. It is replaced by one that also keeps the returned table alive.
 */
const OriginTable *inheritance_build_origins(OriginRecorder *recorder, int base_index,
                                             uint32_t key_count, SourceLocation call_location);

#endif
