#include "lua/binding/inheritance.h"

#include "lua/binding/metadata.h"

/* The result's own call, in place of an index among the base's calls. */
enum { OWN_CALL = -1 };

struct PendingEntry {
  uint32_t path_hash;
  uint32_t value_hash;
  int base_call_index;
};

static void add_entry(OriginRecorder *recorder, PendingEntry entry) {
  *ARRAY_PUSH(recorder->converter.arena, &recorder->entries) = entry;
}

/* The value at `index` is a scalar, a message or a tagged table. */
static uint32_t hash_value(Converter *converter, int index) {
  lua_State *L = converter->L;
  switch (lua_type(L, index)) {
  case LUA_TSTRING:
    return origins_hash_value(&(Node){.kind = NODE_STRING, .text = lua_tostring(L, index)});
  case LUA_TBOOLEAN:
    return origins_hash_value(&(Node){.kind = NODE_BOOLEAN, .boolean = lua_toboolean(L, index)});
  case LUA_TNUMBER:
    return origins_hash_value(
        lua_isinteger(L, index)
            ? &(Node){.kind = NODE_INTEGER, .integer = lua_tointeger(L, index)}
            : &(Node){.kind = NODE_FLOAT, .float_value = lua_tonumber(L, index)});
  case LUA_TTABLE:
  case LUA_TUSERDATA:
    return origins_hash_value(converter_copy_value(converter, index, "a value of the template"));
  default: return origins_hash_value(&(Node){});
  }
}

/* Returns the index among the base's calls of the one that stated a value. */
static uint8_t find_base_call(const OriginPath *path, uint32_t value_hash, bool is_map) {
  if (path->has_call) return path->call_index;
  return (uint8_t)origins_find_call(path->recorder->base_origins, path->hash, value_hash, is_map);
}

OriginPath inheritance_get_member_path(const OriginPath *parent, int key_index) {
  lua_State *L = parent->recorder->converter.L;
  OriginPath path = *parent;
  path.hash = lua_type(L, key_index) == LUA_TSTRING
                  ? origins_hash_path(parent->hash, lua_tostring(L, key_index), 0)
                  : origins_hash_path(parent->hash, nullptr, lua_tointeger(L, key_index));
  return path;
}

OriginPath inheritance_get_expansion_path(const OriginPath *path, int index) {
  Converter *converter = &path->recorder->converter;
  const uint32_t value_hash = binding_is_nonempty_list(converter->L, index)
                                  ? (uint32_t)lua_rawlen(converter->L, index)
                                  : hash_value(converter, index);
  return (OriginPath){path->recorder, path->hash, true, find_base_call(path, value_hash, false)};
}

void inheritance_record_value(const OriginPath *path, int index) {
  const uint32_t value_hash = hash_value(&path->recorder->converter, index);
  add_entry(path->recorder,
            (PendingEntry){path->hash, value_hash, find_base_call(path, value_hash, false)});
}

void inheritance_record_table(const OriginPath *path, bool is_map, uint32_t base_member_count,
                              uint32_t member_count) {
  add_entry(path->recorder, (PendingEntry){path->hash, member_count,
                                           find_base_call(path, base_member_count, is_map)});
}

void inheritance_record_removed_key(const OriginPath *root_path, int key_index) {
  const OriginPath path = inheritance_get_member_path(root_path, key_index);
  add_entry(path.recorder, (PendingEntry){path.hash, REMOVED_KEY_HASH, OWN_CALL});
}

/* These entries come last, so one has no effect if its key was stated again. */
static void inherit_removed_keys(OriginRecorder *recorder) {
  const OriginTable *base_origins = recorder->base_origins;
  if (!base_origins || !base_origins->has_removed_keys) return;
  for (uint32_t i = 0; i < base_origins->slot_count; i++) {
    const OriginEntry entry = base_origins->slots[i];
    if (entry.value_hash == REMOVED_KEY_HASH)
      add_entry(recorder, (PendingEntry){entry.path_hash, REMOVED_KEY_HASH, entry.call_index});
  }
}

/* Numbers the base's calls that still have an entry, so that a long chain of `with` accumulates
 * nothing. Calls beyond the limit share its last index. Returns the new number of calls. */
static int renumber_calls(const OriginRecorder *recorder, uint8_t *new_indices) {
  int last_index = -1;
  for (size_t i = 0; i < recorder->entries.count; i++) {
    const int index = recorder->entries.items[i].base_call_index;
    if (index != OWN_CALL) new_indices[index] = 1;
    if (index > last_index) last_index = index;
  }
  int call_count = 1;
  for (int i = 0; i <= last_index; i++)
    if (new_indices[i])
      new_indices[i] =
          (uint8_t)(call_count < MAX_ORIGIN_CALL_COUNT ? call_count++ : call_count - 1);
  return call_count;
}

/* Fills the calls of the origin table on top. Its user values keep their sources alive. */
static void copy_calls(lua_State *L, int base_index, const uint8_t *new_indices, int call_count) {
  OriginTable *origins = lua_touserdata(L, -1);
  const TableMetadata *base_metadata = metadata_get(L, base_index);
  metadata_push_source_owner(L, base_index);
  for (int i = 0, new_index = 1; new_index < call_count; i++) {
    if (!new_indices[i]) continue;
    SourceLocation *call = &origins->calls[new_index];
    *call = base_metadata->origins ? base_metadata->origins->calls[i] : base_metadata->location;
    call->inheritance_depth = (uint8_t)new_index;
    if (base_metadata->origins)
      lua_getiuservalue(L, -1, i + 1);
    else
      lua_pushvalue(L, -1);
    lua_setiuservalue(L, -3, ++new_index);
  }
  lua_pop(L, 1);
}

const OriginTable *inheritance_build_origins(OriginRecorder *recorder, int base_index,
                                             uint32_t key_count, SourceLocation call_location) {
  lua_State *L = recorder->converter.L;
  inherit_removed_keys(recorder);
  uint8_t new_indices[MAX_ORIGIN_CALL_COUNT] = {};
  const int call_count = renumber_calls(recorder, new_indices);

  const size_t slot_count = recorder->entries.count + recorder->entries.count / 4 + 1;
  const size_t size = sizeof(OriginTable) + (size_t)call_count * sizeof(SourceLocation) +
                      slot_count * sizeof(OriginEntry);
  OriginTable *origins = memset(lua_newuserdatauv(L, size, call_count), 0, size);
  *origins = (OriginTable){(OriginEntry *)&origins->calls[call_count], (uint32_t)slot_count,
                           key_count, false};
  origins->calls[0] = call_location;
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, 1);
  copy_calls(L, base_index, new_indices, call_count);
  for (size_t i = 0; i < recorder->entries.count; i++) {
    const PendingEntry entry = recorder->entries.items[i];
    const uint8_t call_index =
        entry.base_call_index == OWN_CALL ? 0 : new_indices[entry.base_call_index];
    origins->has_removed_keys |= entry.value_hash == REMOVED_KEY_HASH;
    origins_add_entry(
        origins, (OriginEntry){entry.path_hash, entry.value_hash & REMOVED_KEY_HASH, call_index});
  }
  return origins;
}
