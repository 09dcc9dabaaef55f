#include "lua/binding/shorthand.h"

#include "dialects/lua/constructor.h"
#include "lua/binding/decoded_json.h"
#include "lua/binding/messages/value.h"
#include "lua/binding/metadata.h"

typedef struct {
  lua_State *L;
  Arena *arena;
  int old_value_index;
  int change_index;
} ShorthandExpansion;

static bool is_empty_table(lua_State *L, int index) {
  lua_pushnil(L);
  if (!lua_next(L, index)) return true;
  lua_pop(L, 2);
  return false;
}

static bool is_scalar(lua_State *L, int index) {
  return lua_isstring(L, index) || metadata_is_reference(metadata_get(L, index));
}

/* Pushes change[key] and returns its type. Uses a raw access, since a class may have a method
 * called `key`. */
static int push_changed_value(const ShorthandExpansion *expansion, const char *key) {
  lua_pushstring(expansion->L, key);
  return lua_rawget(expansion->L, expansion->change_index);
}

static bool change_sets_key(const ShorthandExpansion *expansion, const char *key) {
  const bool is_set = push_changed_value(expansion, key) != LUA_TNIL &&
                      !decoded_json_is_null(expansion->L, lua_gettop(expansion->L));
  lua_pop(expansion->L, 1);
  return is_set;
}

/* Replaces the old value with { [key] = old }. */
static MergeAction wrap_old_value(const ShorthandExpansion *expansion, const char *key) {
  lua_State *L = expansion->L;
  lua_createtable(L, 0, 2);
  lua_pushvalue(L, expansion->old_value_index);
  lua_setfield(L, -2, key);
  lua_replace(L, expansion->old_value_index);
  return MERGE_BY_KEY;
}

/* Expands a key that accepts no list, so an empty table means "no change". */
static MergeAction expand_scalar(const ShorthandExpansion *expansion, const char *key) {
  if (!is_scalar(expansion->L, expansion->old_value_index)) return MERGE_REPLACE;
  if (is_empty_table(expansion->L, expansion->change_index)) return MERGE_KEEP_OLD_VALUE;
  return wrap_old_value(expansion, key);
}

/* Returns whether the change has a `min` above the old number, or a `max` below it. */
static bool range_change_excludes_old_value(const ShorthandExpansion *expansion) {
  lua_State *L = expansion->L;
  if (lua_type(L, expansion->old_value_index) != LUA_TNUMBER) return false;
  const int top = lua_gettop(L);
  const bool is_out_of_range = (push_changed_value(expansion, "min") == LUA_TNUMBER &&
                                lua_compare(L, expansion->old_value_index, -1, LUA_OPLT)) ||
                               (push_changed_value(expansion, "max") == LUA_TNUMBER &&
                                lua_compare(L, -1, expansion->old_value_index, LUA_OPLT));
  lua_settop(L, top);
  return is_out_of_range;
}

static MergeAction expand_exact_number(const ShorthandExpansion *expansion) {
  if (range_change_excludes_old_value(expansion)) return MERGE_REPLACE;
  const MergeAction action = expand_scalar(expansion, "min");
  if (action == MERGE_BY_KEY) {
    lua_getfield(expansion->L, expansion->old_value_index, "min");
    lua_setfield(expansion->L, expansion->old_value_index, "max");
  }
  return action;
}

static MergeAction expand_type_or_size(const ShorthandExpansion *expansion) {
  lua_State *L = expansion->L;
  const bool is_type = lua_type(L, expansion->old_value_index) == LUA_TSTRING &&
                       !char_is_digit(*lua_tostring(L, expansion->old_value_index));
  return expand_scalar(expansion, is_type ? "type" : "size");
}

/* Returns whether the value at `index` is a string that is not one of `types_with_names`. */
static bool is_type_without_names(lua_State *L, int index, const char *const *types_with_names) {
  return lua_type(L, index) == LUA_TSTRING &&
         !string_equals_any(lua_tostring(L, index), types_with_names);
}

static MergeAction expand_type_or_names(const ShorthandExpansion *expansion,
                                        const char *const *types_with_names) {
  lua_State *L = expansion->L;
  if (is_empty_table(L, expansion->change_index))
    return MERGE_REPLACE; /* The change is an empty list of names. */
  if (binding_is_nonempty_list(L, expansion->old_value_index)) {
    push_changed_value(expansion, "type");
    const bool has_type_conflict = is_type_without_names(L, -1, types_with_names);
    lua_pop(L, 1);
    return has_type_conflict ? MERGE_REPLACE : wrap_old_value(expansion, "names");
  }
  if (is_type_without_names(L, expansion->old_value_index, types_with_names) &&
      change_sets_key(expansion, "names"))
    return MERGE_REPLACE;
  return expand_scalar(expansion, "type");
}

static MergeAction expand_gpu(const ShorthandExpansion *expansion, const char *name_key) {
  lua_State *L = expansion->L;
  if (is_empty_table(L, expansion->change_index))
    return MERGE_REPLACE; /* The change is an empty list of GPUs. */
  if (binding_is_nonempty_list(L, expansion->old_value_index))
    return change_sets_key(expansion, name_key) ? MERGE_REPLACE : MERGE_EACH_ITEM;
  return message_value_replace_with_table(L, expansion->old_value_index)
             ? MERGE_BY_KEY
             : expand_scalar(expansion, name_key);
}

/* Raises if the change would merge keys into an accel.ref, whose keys are unknown. An empty
 * accel.ref, from accel.load, has no expression to preserve. */
static MergeAction expand_user_keys(const ShorthandExpansion *expansion, const char *key) {
  lua_State *L = expansion->L;
  if (!metadata_is_reference(metadata_get(L, expansion->old_value_index)) ||
      is_empty_table(L, expansion->old_value_index))
    return MERGE_REPLACE;
  if (is_empty_table(L, expansion->change_index)) return MERGE_KEEP_OLD_VALUE;
  binding_raise_error(
      L, &rule_wrong_type,
      string_format(expansion->arena, "to replace it, first remove it with %s = accel.none", key),
      "with cannot merge a table into %s, which is an accel.ref", key);
}

static MergeAction expand_shorthand(const ShorthandExpansion *expansion,
                                    const LuaShorthand *shorthand) {
  switch (shorthand->kind) {
  case SHORTHAND_MINIMUM: return expand_scalar(expansion, "min");
  case SHORTHAND_MIN_AND_MAX: return expand_exact_number(expansion);
  case SHORTHAND_TYPE_OR_SIZE: return expand_type_or_size(expansion);
  case SHORTHAND_TYPE_OR_NAMES: return expand_type_or_names(expansion, shorthand->types_with_names);
  }
  unreachable();
}

static MergeAction expand_message(const ShorthandExpansion *expansion) {
  return message_value_replace_with_table(expansion->L, expansion->old_value_index) ? MERGE_BY_KEY
                                                                                    : MERGE_REPLACE;
}

static MergeAction expand_pool_key(const ShorthandExpansion *expansion,
                                   const ProviderLua *provider_lua, const char *key) {
  for (const LuaShorthand *shorthand = provider_lua->shorthands; shorthand && shorthand->key;
       shorthand++)
    if (string_equal(shorthand->key, key)) return expand_shorthand(expansion, shorthand);
  const FieldMapping *mapping =
      mapping_find(provider_lua->dialect->mappings, KEY_STYLE_VERBATIM, key);
  if (mapping && mapping->kind == MAPPING_FIELD) {
    if (mapping->field == FIELD_GPU && provider_lua->accelerator_message)
      return expand_gpu(expansion, provider_lua->accelerator_message->gpu_name_key);
    const ProviderFields *fields = provider_get_fields(provider_lua->dialect->provider);
    if (fields->field_table[mapping->field].flags & FLAG_USER_KEYS)
      return expand_user_keys(expansion, key);
  }
  return expand_message(expansion);
}

MergeAction shorthand_expand(lua_State *L, Arena *arena, const char *tag,
                             KeyChangeIndices indices) {
  const ShorthandExpansion expansion = {L, arena, indices.old_value, indices.change};
  const Provider *provider = provider_find_by_pool_tag(tag);
  if (!provider || lua_type(L, indices.key) != LUA_TSTRING) return expand_message(&expansion);
  return expand_pool_key(&expansion, provider->lua, lua_tostring(L, indices.key));
}
