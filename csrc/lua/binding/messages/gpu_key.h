/* A pool's key `gpu`, if it is false or has messages or tables of their fields. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_GPU_KEY_H
#define ACCEL_LUA_BINDING_MESSAGES_GPU_KEY_H

#include "lua/binding/convert.h"
#include "model/pool.h"

/* Prepares the operands of a constructor or of `with`, for a table tagged `tag`. It may replace
 * either on the stack with a modified copy; `base_index` may be 0.
 *
 * In the changes, decoded JSON in `gpu` gets proto names, integers, and accel.none for null. The
 * base loses a message's field that differs from a new key, and every GPU setting if the new `gpu`
 * is false. */
void gpu_key_prepare_merge(Converter *converter, const char *tag, int base_index,
                           int changes_index);

/* Turns the arguments of with_accelerators, on the stack, into operands of `with`: the pool without
 * its accelerators, and changes that set `gpu` to the list of messages. */
void gpu_key_prepare_replacement(Converter *converter, const Provider *provider, int pool_index,
                                 int messages_index);

#endif
