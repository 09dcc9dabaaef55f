/* The tokens of a Lua file, with their lines and enclosing brackets. */
#ifndef ACCEL_SYNTAX_LUA_TOKENS_H
#define ACCEL_SYNTAX_LUA_TOKENS_H

#include "document/source.h"

/* A string, a word or one other character. */
typedef struct {
  const char *text; /* Not NUL-terminated. */
  uint32_t length;
  uint32_t line;
  uint32_t bracket_index; /* Of the innermost open bracket, or 0. */
  uint32_t closing_index; /* For an opening bracket, that of its counterpart; otherwise 0. */
} LuaToken;

typedef ARRAY(LuaToken) LuaTokens;

/* The number of empty tokens at each end of LuaTokens, so that a token always has neighbours. */
enum { LUA_TOKEN_PADDING = 3 };

LuaTokens lua_tokenize(Arena *arena, const Source *source);
/* Returns the first token on or after `line`, which may be the empty one after the last. */
const LuaToken *lua_tokens_find_line(const LuaTokens *tokens, uint32_t line);

bool lua_token_equals(const LuaToken *token, const char *text);
/* Returns whether `token` is one of the characters in `symbols`. */
bool lua_token_is_symbol(const LuaToken *token, const char *symbols);
/* Returns whether `token` is an identifier, and not a keyword. */
bool lua_token_is_name(const LuaToken *token);

#endif
