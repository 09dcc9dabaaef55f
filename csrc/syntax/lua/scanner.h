/* Scans Lua's tokens and comments (Lua 5.4 manual, section 3.1). Lua's own lexer is private, and
 * discards comments and the positions of keys. */
#ifndef ACCEL_SYNTAX_LUA_SCANNER_H
#define ACCEL_SYNTAX_LUA_SCANNER_H

#include <stddef.h>

/* Returns whether the `length` bytes at `text` are a name, and not a keyword. */
bool lua_is_identifier_slice(const char *text, size_t length);
bool lua_is_identifier(const char *text);

/* Returns the end of the string, word or other single character at `start`. */
const char *lua_scanner_skip_token(const char *start);
/* Returns the first token at or after `position`, skipping whitespace and comments. */
const char *lua_scanner_skip_space(const char *position);

#endif
