#include "lua/binding/messages/gpu_key.h"

#include "base/number.h"
#include "dialects/lua/constructor.h"
#include "dialects/lua/lua.h"
#include "lua/binding/decoded_json.h"
#include "lua/binding/messages/field_removal.h"
#include "lua/binding/raw_table.h"

/* The fields of `count`, `driver` and the other keys that apply to every item of `gpu`. */
static constexpr FieldSet SHARED_FIELDS = ALL_ACCELERATOR_FIELDS & ~FIELD(GPU);

/* Pushes the name of the field whose JSON name is at `key_index`. Pushes the key itself if it is
 * not one, or if the table has both spellings, which is reported later. */
static void push_field_name(Converter *converter, const FieldMapping *mapping, int table_index,
                            int key_index) {
  lua_State *L = converter->L;
  if (mapping) {
    const char *name = key_apply_style(converter->arena, KEY_STYLE_SNAKE, mapping->key);
    const bool has_name = push_member(L, table_index, name) != LUA_TNIL;
    lua_pop(L, 1);
    if (!has_name) {
      lua_pushstring(L, name);
      return;
    }
  }
  lua_pushvalue(L, key_index);
}

/* Replaces the decoded value on top. `mappings` is nullptr if it must be a scalar. */
static void normalize_decoded_value(Converter *converter, const FieldMapping *mappings,
                                    bool may_be_list) {
  lua_State *L = converter->L;
  const int index = lua_gettop(L);
  int64_t integer;
  if (decoded_json_is_null(L, index)) {
    push_none_sentinel(L);
    lua_replace(L, index);
  } else if (lua_type(L, index) == LUA_TNUMBER && !lua_isinteger(L, index) &&
             float_to_integer(lua_tonumber(L, index), &integer)) {
    lua_pushinteger(L, integer);
    lua_replace(L, index);
  }
  if (!mappings || !is_plain_table(L, index)) return;
  const int copy_index = push_empty_copy(L, index), key_index = copy_index + 1;
  for (lua_pushnil(L); lua_next(L, index); lua_rawset(L, copy_index)) {
    converter_consume_budget(converter, 1);
    const char *key = get_string_key(L, key_index);
    const FieldMapping *mapping = key ? mapping_find(mappings, KEY_STYLE_PROTO, key) : nullptr;
    push_field_name(converter, mapping, index, key_index);
    lua_insert(L, -2);
    const bool is_item = may_be_list && !key;
    normalize_decoded_value(converter,
                            is_item   ? mappings
                            : mapping ? mapping->members
                                      : nullptr,
                            false);
  }
  lua_replace(L, index);
}

/* Returns the accelerators of the table at `index`, from only the keys that specify any of
 * `fields`. Their errors are reported later. */
static const Accelerator *read_accelerators(Converter *converter, const Provider *provider,
                                            int index, FieldSet fields) {
  lua_State *L = converter->L;
  Arena *arena = converter->arena;
  Node *table = node_new(arena, NODE_MAP);
  table->tag = provider->lua->tag;
  const int top = lua_gettop(L);
  for (const FieldMapping *mapping = provider->lua->dialect->mappings; mapping->key; mapping++) {
    if (!(mapping_get_fields(mapping) & fields)) continue;
    if (push_member(L, index, mapping->key) != LUA_TNIL)
      node_add(table, mapping->key,
               converter_copy_value(converter, top + 1,
                                    string_format(arena, "%s.%s", table->tag, mapping->key)));
    lua_settop(L, top);
  }
  if (!table->count) return nullptr;
  return lua_dialect_read_pool(arena, &(Findings){.arena = arena}, table)->accelerators;
}

/* Returns the fields on which the keys of the changes differ from a message in the base's `gpu`. */
static FieldSet find_conflicts(Converter *converter, const Provider *provider, int base_index,
                               int changes_index) {
  const Accelerator *keys = read_accelerators(converter, provider, changes_index, SHARED_FIELDS);
  if (!keys) return 0;
  FieldSet conflicts = 0;
  for (const Accelerator *message = read_accelerators(converter, provider, base_index, FIELD(GPU));
       message; message = message->next)
    FIELD_SET_FOREACH (id, SHARED_FIELDS)
      if (lua_dialect_fields_conflict(&keys->fields[id], &message->fields[id],
                                      &provider_get_fields(provider)->field_table[id]))
        conflicts |= FIELD_BIT(id);
  const FieldSet driver_fields = FIELD(DRIVER) | FIELD(DRIVER_VERSION); /* One key sets both. */
  return conflicts & driver_fields ? conflicts | driver_fields : conflicts;
}

static FieldSet get_gpu_only_fields(const Provider *provider) {
  const ProviderFields *provider_fields = provider_get_fields(provider);
  FieldSet fields = FIELD(ACCELERATORS) | ALL_ACCELERATOR_FIELDS;
  for (FieldId id = 0; id < provider_fields->field_count; id++)
    if (provider_fields->field_table[id].flags & FLAG_GPU_ONLY) fields |= FIELD_BIT(id);
  return fields;
}

typedef enum { GPU_OTHER, GPU_FALSE, GPU_TABLE_OR_MESSAGE } GpuKind;

static GpuKind get_gpu_kind(lua_State *L, int table_index) {
  const int type = push_member(L, table_index, "gpu");
  const bool is_false = type == LUA_TBOOLEAN && !lua_toboolean(L, -1);
  lua_pop(L, 1);
  if (type == LUA_TTABLE || type == LUA_TUSERDATA) return GPU_TABLE_OR_MESSAGE;
  return is_false ? GPU_FALSE : GPU_OTHER;
}

void gpu_key_prepare_merge(Converter *converter, const char *tag, int base_index,
                           int changes_index) {
  lua_State *L = converter->L;
  if (!lua_istable(L, changes_index)) return;
  const GpuKind new_kind = get_gpu_kind(L, changes_index),
                old_kind = base_index ? get_gpu_kind(L, base_index) : GPU_OTHER;
  if (new_kind == GPU_OTHER && old_kind != GPU_TABLE_OR_MESSAGE) return;
  const Provider *provider = provider_find_by_pool_tag(tag);
  if (!provider) return;
  if (new_kind == GPU_FALSE && base_index)
    field_removal_apply_to_pool(converter, provider, base_index, get_gpu_only_fields(provider),
                                false);
  const LuaAcceleratorMessage *message_type = provider->lua->accelerator_message;
  if (!message_type) return;

  if (new_kind == GPU_TABLE_OR_MESSAGE) {
    replace_with_shallow_copy(converter, changes_index);
    push_member(L, changes_index, "gpu");
    normalize_decoded_value(converter, message_type->mappings, true);
    set_member(L, changes_index, "gpu");
  }
  if (old_kind == GPU_TABLE_OR_MESSAGE) {
    const FieldSet fields = find_conflicts(converter, provider, base_index, changes_index);
    if (fields) field_removal_apply_to_gpu(converter, provider, base_index, fields);
  }
}

void gpu_key_prepare_replacement(Converter *converter, const Provider *provider, int pool_index,
                                 int messages_index) {
  lua_State *L = converter->L;
  const bool is_empty = !lua_rawlen(L, messages_index);
  /* Such a pool's get_accelerators returns an empty list too. */
  const bool is_unchanged =
      is_empty && (!provider->lua->accelerator_message || get_gpu_kind(L, pool_index) == GPU_FALSE);
  if (!is_unchanged)
    field_removal_apply_to_pool(converter, provider, pool_index,
                                FIELD(ACCELERATORS) | ALL_ACCELERATOR_FIELDS, !is_empty);
  lua_createtable(L, 0, 1);
  if (!is_empty) {
    lua_pushvalue(L, messages_index);
    lua_setfield(L, -2, "gpu");
  }
  lua_replace(L, messages_index);
}
