/* Finds the literal of a fix in a Lua file, whose findings have only the line of a call. */
#ifndef ACCEL_SYNTAX_FIX_LUA_H
#define ACCEL_SYNTAX_FIX_LUA_H

#include "document/findings.h"
#include "syntax/fix/use.h"

typedef struct LuaIndex LuaIndex;

LuaIndex *lua_index_new(Arena *arena, const Source *source);

typedef struct {
  SourceLocation location; /* Has no source if no literal can be identified. */
  VariableUse variable_use;
} LuaLiteral;

/* Returns the literal that the `lua_proposal` of `fix` replaces in the call at `line`. */
LuaLiteral lua_find_literal(const LuaIndex *index, uint32_t line, const Fix *fix);

/* Sets `lua_read_fields` in the findings from `first_index` on, if their definition has several
 * `sources`. An element of `sources` may be nullptr. */
void lua_record_read_fields(Findings *findings, size_t first_index, const Source *const *sources,
                            size_t source_count);

#endif
