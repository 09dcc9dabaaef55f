#include "syntax/lua/keys.h"

#include "base/strings.h"
#include "syntax/lua/scanner.h"

static const char *get_next_token(const char *token) {
  return lua_scanner_skip_space(lua_scanner_skip_token(token));
}

/* Returns the separator or brace that ends the field at `token`. */
static const char *skip_field(const char *token) {
  for (size_t depth = 0; *token && (depth || !strchr(",;}", *token));
       token = get_next_token(token)) {
    if (lua_scanner_skip_token(token) != token + 1) continue;
    if (strchr("({[", *token)) depth++;
    if (strchr(")}]", *token) && depth) depth--;
  }
  return token;
}

typedef struct {
  const char *name; /* nullptr for a list item. A computed key has the length 0. */
  size_t name_length;
  const char *value;
} TableField;

/* Parses `name = value`, `["name"] = value` or `value`. */
static TableField parse_field(const char *start) {
  const bool is_bracketed = *start == '[' && lua_scanner_skip_token(start) == start + 1;
  const char *name = is_bracketed ? get_next_token(start) : start;
  const char *equals_sign = get_next_token(is_bracketed ? get_next_token(name) : name);
  if (!is_bracketed && (!char_is_word(*name) || equals_sign[0] != '=' || equals_sign[1] == '='))
    return (TableField){.value = start};
  const size_t length = (size_t)(lua_scanner_skip_token(name) - name);
  if (!is_bracketed) return (TableField){name, length, get_next_token(equals_sign)};
  const bool is_quoted = length >= 2 && (*name == '"' || *name == '\'') && *equals_sign == '=';
  return is_quoted ? (TableField){name + 1, length - 2, get_next_token(equals_sign)}
                   : (TableField){start, 0, start};
}

/* Returns the field of the last step of `path` in the table that opens at `brace`, or nullptr.
 * As in Lua, the last of several fields with one key applies. */
static const char *find_field(const char *brace, const LuaKey *path) {
  size_t item_count = 0;
  const char *separator = brace, *match = nullptr;
  do {
    const char *start = get_next_token(separator);
    if (*start == '}') break;
    const TableField field = parse_field(start);
    item_count += !field.name;
    if (field.name ? path->name && strlen(path->name) == field.name_length &&
                         !memcmp(path->name, field.name, field.name_length)
                   : !path->name && path->list_index == item_count) {
      const char *inner_field =
          path->next && *field.value == '{' ? find_field(field.value, path->next) : nullptr;
      match = inner_field ? inner_field : start;
    }
    separator = skip_field(start);
  } while (*separator == ',' || *separator == ';');
  return match;
}

SourceLocation lua_locate_key(SourceLocation call, const LuaKey *path) {
  if (!call.line || !call.source || !call.source->text) return call;
  Locator locator = {};
  locator_seek(&locator, call);
  const char *line = call.source->text + locator.offset, *line_end = strchrnul(line, '\n'),
             *match = nullptr;
  for (const char *token = line; token < line_end; token = get_next_token(token)) {
    const char *field = *token == '{' ? find_field(token, path) : nullptr;
    if (field && match) return call;
    if (field) match = field;
  }
  if (!match) return call;
  locator_seek(&locator, location_from_range(call.source, match, match));
  call.line = locator.line;
  return call;
}
