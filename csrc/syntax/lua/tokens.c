#include "syntax/lua/tokens.h"

#include "base/strings.h"
#include "syntax/lua/scanner.h"

static void add_padding(Arena *arena, LuaTokens *tokens, uint32_t line) {
  for (int i = 0; i < LUA_TOKEN_PADDING; i++)
    *ARRAY_PUSH(arena, tokens) = (LuaToken){.text = "", .line = line};
}

LuaTokens lua_tokenize(Arena *arena, const Source *source) {
  LuaTokens tokens = {};
  add_padding(arena, &tokens, 0);
  const LineIndex *lines = line_index_new(arena, source);
  /* Lua skips a first line that starts with '#'. */
  const char *start = *source->text == '#' ? strchrnul(source->text, '\n') : source->text;
  uint32_t bracket_index = 0;
  while (*(start = lua_scanner_skip_space(start))) {
    const uint32_t index = (uint32_t)tokens.count;
    LuaToken *token = ARRAY_PUSH(arena, &tokens);
    *token = (LuaToken){start, (uint32_t)(lua_scanner_skip_token(start) - start),
                        line_index_find_line(lines, (size_t)(start - source->text)),
                        .bracket_index = bracket_index};
    start += token->length;
    if (lua_token_is_symbol(token, "({[")) bracket_index = index;
    if (lua_token_is_symbol(token, ")}]") && bracket_index) {
      tokens.items[bracket_index].closing_index = index;
      bracket_index = tokens.items[bracket_index].bracket_index;
    }
  }
  add_padding(arena, &tokens, UINT32_MAX);
  return tokens;
}

const LuaToken *lua_tokens_find_line(const LuaTokens *tokens, uint32_t line) {
  size_t low = LUA_TOKEN_PADDING, high = tokens->count - LUA_TOKEN_PADDING;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (tokens->items[middle].line < line)
      low = middle + 1;
    else
      high = middle;
  }
  return &tokens->items[low];
}

bool lua_token_equals(const LuaToken *token, const char *text) {
  return strlen(text) == token->length && !memcmp(token->text, text, token->length);
}

bool lua_token_is_symbol(const LuaToken *token, const char *symbols) {
  return token->length == 1 && strchr(symbols, *token->text);
}

bool lua_token_is_name(const LuaToken *token) {
  return lua_is_identifier_slice(token->text, token->length);
}
