/* Removes the values of model fields from a pool's table. Each function replaces the pool at
 * `pool_index` on the stack with a copy, which shares the values that it does not change. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_FIELD_REMOVAL_H
#define ACCEL_LUA_BINDING_MESSAGES_FIELD_REMOVAL_H

#include "lua/binding/convert.h"
#include "model/pool.h"

/* Removes `fields` from the pool's keys and from its `extra`. If `keeps_native_keys`, the keys of
 * an accelerator in `extra` that accel does not model remain. */
void field_removal_apply_to_pool(Converter *converter, const Provider *provider, int pool_index,
                                 FieldSet fields, bool keeps_native_keys);
/* Removes `fields` from the messages and tables in the pool's `gpu`. */
void field_removal_apply_to_gpu(Converter *converter, const Provider *provider, int pool_index,
                                FieldSet fields);

#endif
