#include "lua/binding/metadata.h"

#include "base/strings.h"
#include "dialects/lua/constructor.h"

/* Only their addresses are used. */
static const char metadata_key, metamethods_registry_key, metatable_cache_key, none_sentinel;

/* The cache is a weak list, indexed by a hash of the metadata. */
enum { METATABLE_CACHE_SIZE = 61 };

void metadata_set_metamethods(lua_State *L) {
  lua_rawsetp(L, LUA_REGISTRYINDEX, &metamethods_registry_key);
  binding_push_weak_table(L, METATABLE_CACHE_SIZE);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &metatable_cache_key);
}

void metadata_add_method(lua_State *L, const char *name) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metamethods_registry_key);
  lua_getfield(L, -1, "__index");
  lua_rotate(L, -3, -1);
  lua_setfield(L, -2, name);
  lua_pop(L, 2);
}

void metadata_attach(lua_State *L, TableMetadata metadata) {
  lua_createtable(L, 0, 5);
  *(TableMetadata *)lua_newuserdatauv(L, sizeof metadata, 1) = metadata;
  lua_rotate(L, -3, -1);
  lua_setiuservalue(L, -2, 1);
  lua_rawsetp(L, -2, &metadata_key);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metamethods_registry_key);
  for (lua_pushnil(L); lua_next(L, -2); lua_rawset(L, -5)) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
  }
  lua_pop(L, 1);
  lua_pushstring(L, metadata.tag);
  lua_setfield(L, -2, "__name");
  lua_setmetatable(L, -2);
}

static bool metadata_equal(const TableMetadata *a, const TableMetadata *b) {
  return a->tag == b->tag && memcmp(&a->location, &b->location, sizeof a->location) == 0 &&
         a->sensitive_fields == b->sensitive_fields && a->has_errors == b->has_errors &&
         origins_equal(a->origins, b->origins);
}

static int get_cache_index(const TableMetadata *metadata) {
  uint32_t hash = metadata->location.line;
  const OriginTable *origins = metadata->origins;
  for (uint32_t i = 0; origins && i < origins->slot_count; i++)
    hash += origins->slots[i].value_hash;
  return (int)(hash % METATABLE_CACHE_SIZE) + 1;
}

void metadata_attach_shared(lua_State *L, TableMetadata metadata) {
  const int table_index = lua_gettop(L) - 1, cache_index = get_cache_index(&metadata);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_cache_key);
  if (lua_rawgeti(L, -1, cache_index) == LUA_TTABLE) {
    lua_setmetatable(L, table_index);
    if (metadata_equal(metadata_get(L, table_index), &metadata)) {
      lua_settop(L, table_index);
      return;
    }
  }
  lua_settop(L, table_index + 1);
  metadata_attach(L, metadata);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_cache_key);
  lua_getmetatable(L, table_index);
  lua_rawseti(L, -2, cache_index);
  lua_pop(L, 1);
}

void metadata_push_source_owner(lua_State *L, int index) {
  lua_getmetatable(L, index);
  lua_rawgetp(L, -1, &metadata_key);
  lua_getiuservalue(L, -1, 1);
  lua_replace(L, -3);
  lua_pop(L, 1);
}

const TableMetadata *metadata_get(lua_State *L, int index) {
  if (!lua_istable(L, index) || !lua_getmetatable(L, index)) return nullptr;
  lua_rawgetp(L, -1, &metadata_key);
  const TableMetadata *metadata = lua_touserdata(L, -1);
  lua_pop(L, 2);
  return metadata;
}

const char *metadata_intern_tag(const char *tag) {
  if (string_equal(tag, TAG_WORKLOAD)) return TAG_WORKLOAD;
  if (string_equal(tag, TAG_CONFIG)) return TAG_CONFIG;
  if (string_equal(tag, TAG_JOB)) return TAG_JOB;
  if (string_equal(tag, TAG_REF)) return TAG_REF;
  const Provider *provider = provider_find_by_pool_tag(tag);
  return provider ? provider->lua->tag : nullptr;
}

bool metadata_is_pool(const TableMetadata *metadata) {
  return metadata && provider_find_by_pool_tag(metadata->tag);
}

bool metadata_is_job(const TableMetadata *metadata) {
  return metadata && string_equal(metadata->tag, TAG_JOB);
}

bool metadata_is_reference(const TableMetadata *metadata) {
  return metadata && string_equal(metadata->tag, TAG_REF);
}

bool metadata_is_config(const TableMetadata *metadata) {
  return metadata && string_equal(metadata->tag, TAG_CONFIG);
}

bool metadata_is_sensitive_key(const TableMetadata *metadata, const char *key, bool is_container) {
  if (!metadata || !metadata->sensitive_fields) return false;
  const Dialect *dialect = provider_find_by_pool_tag(metadata->tag)->lua->dialect;
  FieldSet fields = dialect_get_key_fields(dialect, key);
  /* As a list, `gpu` also contains the accelerators' other fields. */
  if (fields & FIELD(GPU) && is_container) fields = ALL_ACCELERATOR_FIELDS;
  return fields & metadata->sensitive_fields;
}

void push_none_sentinel(lua_State *L) { lua_pushlightuserdata(L, (void *)&none_sentinel); }

bool is_none_sentinel(lua_State *L, int index) {
  return lua_touserdata(L, index) == &none_sentinel;
}
