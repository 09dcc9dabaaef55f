#include "lua/binding/messages/field_removal.h"

#include "dialects/lua/constructor.h"
#include "lua/binding/messages/value.h"
#include "lua/binding/raw_table.h"
#include "mapping/output_format.h"

/* The traversal descends only where a mapping has members, and then through at most one list. */
typedef struct {
  Converter *converter;
  const Dialect *dialect;
  FieldSet fields;
  bool keeps_native_keys;
} FieldRemoval;

static bool remove_fields(const FieldRemoval *removal, const FieldMapping *mappings,
                          bool may_be_list);

/* Returns the mapping of `key` in any spelling that `extra` allows, or nullptr. */
static const FieldMapping *find_key_mapping(const FieldRemoval *removal,
                                            const FieldMapping *mappings, const char *key) {
  Arena *arena = removal->converter->arena;
  const Dialect *dialect = removal->dialect;
  if (dialect->normalize_extra && mappings == dialect->mappings) {
    Node *extra = node_new(arena, NODE_MAP);
    node_add_map(arena, extra, key);
    key = dialect->normalize_extra(arena, extra)->first->key;
  }
  return mapping_find(mappings, dialect->key_style, key);
}

/* Returns whether the value on top is a plain table of keys, or a list that starts with one. */
static bool has_plain_items(lua_State *L) {
  const int index = lua_gettop(L);
  if (!is_plain_table(L, index)) return false;
  const bool is_plain = lua_rawgeti(L, index, 1) == LUA_TNIL || is_plain_table(L, index + 1);
  lua_pop(L, 1);
  return is_plain;
}

/* Like remove_fields, for the value of `key`. */
static bool remove_member_fields(const FieldRemoval *removal, const FieldMapping *mappings,
                                 const char *key) {
  const FieldMapping *mapping = find_key_mapping(removal, mappings, key);
  if (!mapping) {
    mapping = mapping_find_dynamic_block(removal->converter->arena, mappings, key);
    return !mapping || mapping->kind == MAPPING_GROUP ||
           !(FIELD_BIT(mapping->field) & removal->fields);
  }
  if (!(mapping_get_fields(mapping) & removal->fields)) return true;
  const bool is_traversed = mapping->kind == MAPPING_GROUP ||
                            (mapping->kind == MAPPING_ACCELERATORS && removal->keeps_native_keys &&
                             has_plain_items(removal->converter->L));
  if (!is_traversed && FIELD_BIT(mapping->field) & removal->fields) return false;
  return !mapping->members || remove_fields(removal, mapping->members, true);
}

static void clear_message_fields(accel_message *draft, const MessageType *type,
                                 const FieldMapping *mappings, FieldSet fields) {
  MESSAGE_FIELD_FOREACH (field, type) {
    const FieldMapping *mapping = mapping_find(mappings, KEY_STYLE_PROTO, field->json_name);
    if (!mapping || !message_has_field(draft, field->field)) continue;
    if (!(mapping_get_fields(mapping) & ~fields))
      message_clear_field(draft, field);
    else if (mapping->members && field->kind == ACCEL_KIND_MESSAGE)
      clear_message_fields(draft, message_get_nested_type(field), mapping->members, fields);
  }
}

/* Replaces the table or message on top with a copy without `removal->fields`. Returns false if
 * nothing remains of a table. */
static bool remove_fields(const FieldRemoval *removal, const FieldMapping *mappings,
                          bool may_be_list) {
  lua_State *L = removal->converter->L;
  const int index = lua_gettop(L);
  if (message_value_is_message(L, index)) {
    accel_message draft = message_value_copy(L, index);
    clear_message_fields(&draft, draft.type, mappings, removal->fields);
    message_value_push_new(L, &draft, false);
    lua_replace(L, index);
  }
  if (!lua_istable(L, index) || metadata_is_reference(metadata_get(L, index))) return true;
  bool has_members = false;
  const int copy_index = push_empty_copy(L, index), key_index = copy_index + 1;
  for (lua_pushnil(L); lua_next(L, index); lua_settop(L, key_index)) {
    converter_consume_budget(removal->converter, 1);
    const char *key = get_string_key(L, key_index);
    const bool is_kept = key ? remove_member_fields(removal, mappings, key)
                             : !may_be_list || remove_fields(removal, mappings, false);
    has_members |= is_kept;
    if (key && !is_kept) continue; /* An item stays, so that the others keep their indices. */
    lua_pushvalue(L, key_index);
    lua_insert(L, -2);
    lua_rawset(L, copy_index);
  }
  lua_replace(L, index);
  return has_members;
}

/* Applies remove_fields to a member of a table, and removes its `key` if nothing remains. */
static void update_member(const FieldRemoval *removal, int table_index, const char *key,
                          bool may_be_list) {
  lua_State *L = removal->converter->L;
  push_member(L, table_index, key);
  if (!remove_fields(removal, removal->dialect->mappings, may_be_list)) {
    lua_pop(L, 1);
    lua_pushnil(L);
  }
  set_member(L, table_index, key);
}

void field_removal_apply_to_pool(Converter *converter, const Provider *provider, int pool_index,
                                 FieldSet fields, bool keeps_native_keys) {
  lua_State *L = converter->L;
  FieldRemoval removal = {converter, provider->lua->dialect, fields, keeps_native_keys};
  lua_pushvalue(L, pool_index);
  remove_fields(&removal, removal.dialect->mappings, false);
  lua_replace(L, pool_index);
  push_member(L, pool_index, "extra");
  const int extra_index = lua_gettop(L);
  if (is_plain_table(L, extra_index)) {
    replace_with_shallow_copy(converter, extra_index);
    OUTPUT_FORMAT_FOREACH (format) {
      removal.dialect = output_format_get_dialect(format, provider);
      if (removal.dialect && removal.dialect != provider->lua->dialect && removal.dialect->mappings)
        update_member(&removal, extra_index, format->name, false);
    }
  }
  set_member(L, pool_index, "extra");
}

void field_removal_apply_to_gpu(Converter *converter, const Provider *provider, int pool_index,
                                FieldSet fields) {
  const Dialect dialect = {.key_style = KEY_STYLE_PROTO,
                           .mappings = provider->lua->accelerator_message->mappings};
  replace_with_shallow_copy(converter, pool_index);
  update_member(&(FieldRemoval){converter, &dialect, .fields = fields}, pool_index, "gpu", true);
}
