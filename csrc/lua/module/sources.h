/* The source files of a host's Lua code, so that findings can name and quote their lines. */
#ifndef ACCEL_LUA_MODULE_SOURCES_H
#define ACCEL_LUA_MODULE_SOURCES_H

#include "lua/binding/binding.h"

void sources_init_cache(lua_State *L);

/* Implements BindingContext.push_frame_source. */
const Source *sources_push_frame_source(lua_State *L, BindingContext *binding,
                                        const lua_Debug *frame);

/* Pushes a userdata that owns a copy of `source`, and returns that copy. */
const Source *sources_push_copy(lua_State *L, const Source *source);

#endif
