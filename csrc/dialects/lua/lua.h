/* The tables of the providers' Lua constructors, as documents. */
#ifndef ACCEL_DIALECTS_LUA_LUA_H
#define ACCEL_DIALECTS_LUA_LUA_H

#include "mapping/reader.h"
#include "mapping/writer.h"

/* Reads a tagged pool, message, job or config, or nested lists of them. */
void lua_dialect_read(ReadContext *context, const Node *document);
/* Reads one tagged pool. */
Pool *lua_dialect_read_pool(Arena *arena, Findings *findings, const Node *table);
/* Returns whether a pool's key and a field of its accelerator message have different values. */
bool lua_dialect_fields_conflict(const Field *a, const Field *b, const FieldInfo *info);
/* Reports only the unknown keys and wrong types of a tagged table. */
void lua_dialect_check_schema(Arena *arena, Findings *findings, const Node *table);

/* Returns `pool` as a tagged table without the native fields of its source. */
Node *lua_dialect_build_modeled_table(WriteContext *context, const Pool *pool);
/* Returns `pool` as a tagged table for inspection. Unless the pool is from a definition, the table
 * omits unknown values, and has the unconsumed source fields under `extra`. */
Node *lua_dialect_build_inspection_table(WriteContext *context, const Pool *pool);
/* Returns `pool` as a tagged table for rendering, with the `extra` that reproduces its source
 * exactly. Reports what Lua cannot represent. Requires `context->apply_pool_defaults`. */
Node *lua_dialect_build_definition(WriteContext *context, const Pool *pool);

extern const OutputFormat lua_output_format;

#endif
