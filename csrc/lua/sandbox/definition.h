#ifndef ACCEL_LUA_SANDBOX_DEFINITION_H
#define ACCEL_LUA_SANDBOX_DEFINITION_H

#include "lua/sandbox/sandbox.h"
#include "operations/operation.h"

/* Returns a definition that inherits the context and the options of `operation`. */
LuaDefinition definition_make(Operation *operation, const Source *source, const char *require_root);

/* Implements LuaDefinitionReader. */
bool definition_read(Operation *operation, ReadContext *context, const Source *source,
                     const char *directory, const PolicyTargets *policy_targets);

#endif
