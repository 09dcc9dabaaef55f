/* Deep copies of Lua tables with changes applied, for the constructors and `with`. */
#ifndef ACCEL_LUA_BINDING_MERGE_H
#define ACCEL_LUA_BINDING_MERGE_H

#include "lua/binding/convert.h"
#include "lua/binding/metadata.h"

/* Replaces the value on top, which keeps the source of `metadata.location` alive, by a deep copy of
 * the table at `base_index` with the table at `changes_index` and `metadata` applied. `base_index`
 * may be 0 for none; both indices are absolute. Each copied value is charged to `converter`. */
void merge_push_tagged_copy(Converter *converter, int base_index, int changes_index,
                            TableMetadata metadata);

#endif
