#include "lua/binding/merge.h"

#include "lua/binding/decoded_json.h"
#include "lua/binding/inheritance.h"
#include "lua/binding/shorthand.h"

/* Throughout, `path` is that of a value of the base. For a value of the changes it is nullptr. */

static void push_deep_copy(Converter *converter, int index, const OriginPath *path, int depth);

static bool has_key(lua_State *L, int table_index, int key_index) {
  lua_pushvalue(L, key_index);
  bool is_present = lua_rawget(L, table_index) != LUA_TNIL;
  lua_pop(L, 1);
  return is_present;
}

/* Returns whether the value above the key at `key_index` is null, other than as a list's item. */
static bool is_removal(lua_State *L, int key_index) {
  return decoded_json_is_null(L, key_index + 1) && !lua_isinteger(L, key_index);
}

/* Returns the number of keys that the table at `changes_index` adds to that at `base_index`. */
static int count_added_keys(lua_State *L, int base_index, int changes_index) {
  const int key_index = lua_gettop(L) + 1;
  int key_count = 0;
  for (lua_pushnil(L); lua_next(L, changes_index); lua_pop(L, 1))
    key_count += !has_key(L, base_index, key_index) && !is_removal(L, key_index);
  return key_count;
}

/* Pushes an empty table with capacity for the keys of the one at `index` and `added_key_count`
 * more, so that filling it never rehashes. Returns the number of the former, which it charges to
 * the budget. */
static uint32_t push_presized_table(Converter *converter, int index, int added_key_count,
                                    int depth) {
  lua_State *L = converter->L;
  convert_check_nesting_depth(L, converter->default_location, depth);
  int key_count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) key_count++;
  bool is_array = lua_rawlen(L, index) > 0;
  lua_createtable(L, is_array ? key_count : 0, (is_array ? 0 : key_count) + added_key_count);
  converter_consume_budget(converter, (uint64_t)key_count);
  return (uint32_t)key_count;
}

/* Copies the members of the table at `index` to the table on top, except those with a key of the
 * table at `changes_index`, which may be 0. Returns how many it copied. */
static uint32_t copy_members(Converter *converter, int index, int changes_index,
                             const OriginPath *path, int depth) {
  lua_State *L = converter->L;
  const int result_index = lua_gettop(L), key_index = result_index + 1;
  uint32_t member_count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if ((changes_index && has_key(L, changes_index, key_index)) || is_removal(L, key_index))
      continue;
    const OriginPath member_path =
        path ? inheritance_get_member_path(path, key_index) : (OriginPath){};
    lua_pushvalue(L, key_index);
    push_deep_copy(converter, key_index + 1, path ? &member_path : nullptr, depth + 1);
    lua_rawset(L, result_index);
    member_count++;
  }
  return member_count;
}

static void push_deep_copy(Converter *converter, int index, const OriginPath *path, int depth) {
  lua_State *L = converter->L;
  const int type = lua_type(L, index);
  if ((type == LUA_TTABLE || type == LUA_TLIGHTUSERDATA) && decoded_json_is_null(L, index)) {
    push_none_sentinel(L);
  } else if (type == LUA_TTABLE) {
    const bool is_tagged = metadata_get(L, index);
    push_presized_table(converter, index, 0, depth);
    const uint32_t member_count =
        copy_members(converter, index, 0, is_tagged ? nullptr : path, depth);
    if (!is_tagged) {
      if (path) inheritance_record_table(path, !lua_rawlen(L, index), member_count, member_count);
      return;
    }
    lua_getmetatable(L, index);
    lua_setmetatable(L, -2);
  } else if (type == LUA_TUSERDATA) { /* The only userdata in a pool is a message. */
    converter_consume_budget(converter, POOL_OVERHEAD_VALUE_COUNT);
    lua_getfield(L, index, "clone");
    lua_pushvalue(L, index);
    lua_call(L, 1, 1);
  } else {
    lua_pushvalue(L, index);
  }
  if (path) inheritance_record_value(path, lua_gettop(L));
}

static uint32_t push_merged_table(Converter *converter, int base_index, int changes_index,
                                  const OriginPath *path, int depth);

/* The body of merge_push_tagged_copy, for a table at `depth` and a `base_index` that is not 0. */
static void push_merged_tagged_table(Converter *converter, int base_index, int changes_index,
                                     TableMetadata metadata, int depth) {
  lua_State *L = converter->L;
  OriginRecorder recorder = {converter_make(L, converter->arena, metadata.location),
                             .base_origins = metadata_get(L, base_index)->origins};
  const OriginPath root_path = {&recorder, .hash = ROOT_PATH_HASH};
  const uint32_t key_count =
      push_merged_table(converter, base_index, changes_index, &root_path, depth);
  lua_insert(L, -2);
  metadata.origins = inheritance_build_origins(&recorder, base_index, key_count, metadata.location);
  metadata_attach_shared(L, metadata);
}

/* Merges the change into the old value. For a workload, that is equivalent to calling its `with`.
 */
static void push_merged_member(Converter *converter, KeyChangeIndices indices,
                               const OriginPath *path, int depth) {
  const TableMetadata *old_metadata = metadata_get(converter->L, indices.old_value);
  if (!old_metadata) {
    push_merged_table(converter, indices.old_value, indices.change, path, depth);
    return;
  }
  TableMetadata metadata = *old_metadata;
  metadata.location = binding_push_caller_location(converter->L);
  push_merged_tagged_table(converter, indices.old_value, indices.change, metadata, depth);
}

/* Returns false for a list or a table created by a constructor, which replaces the old value
 * instead. */
static bool is_mergeable_change(lua_State *L, int index) {
  return lua_istable(L, index) && !lua_rawlen(L, index) && !metadata_get(L, index);
}

/* If the old value may be a shorthand, sets `*merged_path` to the path of its expansion. */
static MergeAction select_merge_action(Converter *converter, int base_index,
                                       KeyChangeIndices indices, OriginPath *merged_path) {
  lua_State *L = converter->L;
  if (lua_isnil(L, indices.old_value)) return MERGE_REPLACE;
  if (lua_istable(L, indices.old_value) && !lua_rawlen(L, indices.old_value) &&
      !metadata_is_reference(metadata_get(L, indices.old_value)))
    return MERGE_BY_KEY;
  *merged_path = inheritance_get_expansion_path(merged_path, indices.old_value);
  const TableMetadata *metadata = metadata_get(L, base_index);
  return shorthand_expand(L, converter->arena, metadata ? metadata->tag : nullptr, indices);
}

/* Replaces the old value, which is on top of the stack and belongs to the table at `base_index`,
 * with the changed value. */
static void apply_change(Converter *converter, int base_index, KeyChangeIndices indices,
                         const OriginPath *path, int depth) {
  lua_State *L = converter->L;
  OriginPath merged_path = *path;
  switch (select_merge_action(converter, base_index, indices, &merged_path)) {
  case MERGE_REPLACE: push_deep_copy(converter, indices.change, nullptr, depth); break;
  case MERGE_KEEP_OLD_VALUE: push_deep_copy(converter, indices.old_value, path, depth); break;
  case MERGE_BY_KEY: push_merged_member(converter, indices, &merged_path, depth); break;
  case MERGE_EACH_ITEM:
    const uint32_t item_count = push_presized_table(converter, indices.old_value, 0, depth);
    for (lua_pushnil(L); lua_next(L, indices.old_value);) {
      const OriginPath item_path = inheritance_get_member_path(path, -2);
      apply_change(converter, base_index,
                   (KeyChangeIndices){indices.key, lua_gettop(L), indices.change}, &item_path,
                   depth + 1);
      lua_pushvalue(L, -2);
      lua_insert(L, -2);
      lua_rawset(L, -4);
    }
    inheritance_record_table(path, false, item_count, item_count);
  }
  lua_replace(L, indices.old_value);
}

/* Returns the number of members. A nested table belongs to the result's own call if the change
 * removes a member of it or leaves no inherited one. */
static uint32_t push_merged_table(Converter *converter, int base_index, int changes_index,
                                  const OriginPath *path, int depth) {
  lua_State *L = converter->L;
  const bool is_root = metadata_get(L, base_index);
  const size_t previous_entry_count = path->recorder->entries.count;
  const uint32_t base_member_count =
      push_presized_table(converter, base_index,
                          depth == 1 ? count_added_keys(L, base_index, changes_index) : 0, depth);
  uint32_t member_count = copy_members(converter, base_index, changes_index, path, depth);
  const int result_index = lua_gettop(L), key_index = result_index + 1,
            value_index = result_index + 2;
  bool has_removed_member = false;
  for (lua_pushnil(L); lua_next(L, changes_index); lua_pop(L, 1)) {
    if (is_removal(L, key_index)) {
      if (!has_key(L, base_index, key_index)) continue;
      has_removed_member = true;
      if (is_root) inheritance_record_removed_key(path, key_index);
      continue;
    }
    lua_pushvalue(L, key_index);
    if (is_mergeable_change(L, value_index)) {
      const OriginPath member_path = inheritance_get_member_path(path, key_index);
      lua_pushvalue(L, key_index);
      lua_rawget(L, base_index);
      apply_change(converter, base_index, (KeyChangeIndices){key_index, lua_gettop(L), value_index},
                   &member_path, depth + 1);
    } else {
      push_deep_copy(converter, value_index, nullptr, depth + 1);
    }
    lua_rawset(L, result_index);
    member_count++;
  }
  if (!is_root && !has_removed_member && path->recorder->entries.count > previous_entry_count)
    inheritance_record_table(path, true, base_member_count, member_count);
  return member_count;
}

void merge_push_tagged_copy(Converter *converter, int base_index, int changes_index,
                            TableMetadata metadata) {
  if (base_index) {
    push_merged_tagged_table(converter, base_index, changes_index, metadata, 1);
    return;
  }
  push_presized_table(converter, changes_index, 0, 1);
  copy_members(converter, changes_index, 0, nullptr, 1);
  lua_insert(converter->L, -2);
  metadata_attach_shared(converter->L, metadata);
}
