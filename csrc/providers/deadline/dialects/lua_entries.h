/* The keys `tags` and `capabilities` of `deadline.fleet`, which are tables indexed by name. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_LUA_ENTRIES_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_LUA_ENTRIES_H

#include "mapping/dialect.h"

extern const Codec deadline_lua_tags_codec, deadline_lua_capabilities_codec;

#endif
