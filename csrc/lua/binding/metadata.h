/* Pools, jobs, workloads and references are ordinary tables. The metatable of each records
 * its constructor and source location. */
#ifndef ACCEL_LUA_BINDING_METADATA_H
#define ACCEL_LUA_BINDING_METADATA_H

#include "lua/binding/binding.h"
#include "lua/binding/origins.h"
#include "model/pool.h"

typedef struct {
  const char *tag; /* A provider's constructor tag, or one of those in model/pool.h. */
  SourceLocation location;
  const OriginTable *origins; /* Set on the result of `with`. */
  FieldSet
      sensitive_fields; /* Set for a loaded pool, whose table contains their unredacted values. */
  bool has_errors;      /* An error was reported when this table, or its template, was created. */
} TableMetadata;

/* Pops a table, whose members become the metamethods of all tables with metadata. */
void metadata_set_metamethods(lua_State *L);
/* Pops a function, and adds it to their methods. */
void metadata_add_method(lua_State *L, const char *name);

/* Pops the value that keeps `metadata.location.source` and `metadata.origins` alive, and attaches
 * `metadata` to the table below it. */
void metadata_attach(lua_State *L, TableMetadata metadata);
/* Like metadata_attach, but reuses a recent metatable with equal metadata, as the tables that one
 * line creates in a loop have. The caller must not modify the metatable. */
void metadata_attach_shared(lua_State *L, TableMetadata metadata);
/* Pushes the value that metadata_attach popped for the table at `index`. */
void metadata_push_source_owner(lua_State *L, int index);

/* Returns the metadata of the value at `index`, or nullptr if it has none. */
const TableMetadata *metadata_get(lua_State *L, int index);

/* Returns the static string equal to `tag`, or nullptr if metadata cannot have that tag. */
const char *metadata_intern_tag(const char *tag);
/* The predicates return false for nullptr. */
bool metadata_is_pool(const TableMetadata *metadata);
bool metadata_is_job(const TableMetadata *metadata);
bool metadata_is_reference(const TableMetadata *metadata);
bool metadata_is_config(const TableMetadata *metadata);
/* Returns whether the value of `key` must not be shown. `is_container` describes that value. */
bool metadata_is_sensitive_key(const TableMetadata *metadata, const char *key, bool is_container);

/* The sentinel is accel.none. */
void push_none_sentinel(lua_State *L);
bool is_none_sentinel(lua_State *L, int index);

#endif
