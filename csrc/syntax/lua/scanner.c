#include "syntax/lua/scanner.h"

#include "base/strings.h"
#include "syntax/comments/comments.h"

/* Returns the length of the opening long bracket at `position`, such as "[==[", or 0. */
static size_t measure_long_bracket(const char *position) {
  if (*position != '[') return 0;
  const size_t level = strspn(position + 1, "=");
  return position[1 + level] == '[' ? level + 2 : 0;
}

/* Returns the next closing long bracket of `bracket_length` bytes or, if there is none, the end of
 * the text. */
static const char *find_closing_bracket(const char *position, size_t bracket_length) {
  for (; *(position = strchrnul(position, ']')); position++)
    if (strspn(position + 1, "=") == bracket_length - 2 && position[bracket_length - 1] == ']')
      break;
  return position;
}

/* The next three functions take the start of a token and return its end. */

static const char *skip_quoted_string(const char *start) {
  const char *position = start + 1;
  while (*position && *position != *start) position += *position == '\\' && position[1] ? 2 : 1;
  return *position ? position + 1 : position;
}

static const char *skip_long_string_or_bracket(const char *start) {
  const size_t bracket_length = measure_long_bracket(start);
  if (!bracket_length) return start + 1;
  const char *closing_bracket = find_closing_bracket(start + bracket_length, bracket_length);
  return *closing_bracket ? closing_bracket + bracket_length : closing_bracket;
}

static const char *scan_comment(CommentList *comments, const char *start) {
  const char *body = start + strlen("--");
  const size_t bracket_length = measure_long_bracket(body);
  if (!bracket_length) {
    comments_add_line(comments, start, strlen("--"));
    return strchrnul(body, '\n');
  }
  const char *closing_bracket = find_closing_bracket(body + bracket_length, bracket_length);
  const char *end = *closing_bracket ? closing_bracket + bracket_length : closing_bracket;
  comments_add_block(comments, (Comment){start, end, body + bracket_length, closing_bracket});
  return end;
}

void comments_scan_lua(CommentList *comments, const Source *source) {
  const char *position = source->text;
  if (*position == '#')
    position = strchrnul(position, '\n'); /* Lua skips a first line that starts with '#'. */
  while (*(position += strcspn(position, "\"'[-"))) {
    if (*position == '-')
      position = position[1] == '-' ? scan_comment(comments, position) : position + 1;
    else
      position =
          *position == '[' ? skip_long_string_or_bracket(position) : skip_quoted_string(position);
  }
}

bool lua_is_identifier_slice(const char *text, size_t length) {
  static const char *const keywords[] = {"and",   "break", "do",       "else", "elseif", "end",
                                         "false", "for",   "function", "goto", "if",     "in",
                                         "local", "nil",   "not",      "or",   "repeat", "return",
                                         "then",  "true",  "until",    "while"};
  for (size_t i = 0; i < length; i++)
    if (!char_is_word(text[i])) return false;
  if (!length || char_is_digit(*text)) return false;
  for (size_t i = 0; i < COUNT_OF(keywords); i++)
    if (*text == *keywords[i] && !strncmp(text, keywords[i], length) && !keywords[i][length])
      return false;
  return true;
}

bool lua_is_identifier(const char *text) { return lua_is_identifier_slice(text, strlen(text)); }

const char *lua_scanner_skip_token(const char *start) {
  if (*start == '[') return skip_long_string_or_bracket(start);
  if (*start == '"' || *start == '\'') return skip_quoted_string(start);
  const char *end = start;
  while (char_is_word(*end)) end++;
  return end == start && *end ? end + 1 : end;
}

const char *lua_scanner_skip_space(const char *position) {
  for (;; position = scan_comment(nullptr, position)) {
    while (char_is_space(*position)) position++;
    if (position[0] != '-' || position[1] != '-') return position;
  }
}
