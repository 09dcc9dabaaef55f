#include "syntax/yaml/scalar.h"

#include "base/number.h"
#include "base/strings.h"

enum { MAX_KEYWORD_LENGTH = sizeof "false" - 1 };

/* Returns whether `text` is `keyword` in lower, title or upper case: "true", "True" or "TRUE". */
static bool matches_keyword(const char *text, const char *keyword) {
  if (char_to_lower(*text) != *keyword) return false;
  bool is_uppercase = char_is_upper(text[0]) && char_is_upper(text[1]);
  for (text++, keyword++; *keyword; text++, keyword++)
    if (*text != (is_uppercase ? char_to_upper(*keyword) : *keyword)) return false;
  return !*text;
}

static void resolve_keyword(Node *node) {
  static const struct {
    const char *word;
    NodeKind kind;
    bool value;
  } keywords[] = {
      {"true", NODE_BOOLEAN, true}, {"false", NODE_BOOLEAN, false}, {"yes", NODE_BOOLEAN, true},
      {"no", NODE_BOOLEAN, false},  {"on", NODE_BOOLEAN, true},     {"off", NODE_BOOLEAN, false},
      {"y", NODE_BOOLEAN, true},    {"n", NODE_BOOLEAN, false},     {"null", NODE_NULL, false},
      {"~", NODE_NULL, false},
  };
  for (size_t i = 0; i < COUNT_OF(keywords); i++) {
    if (!matches_keyword(node->text, keywords[i].word)) continue;
    node->kind = keywords[i].kind;
    node->boolean = keywords[i].value;
    return;
  }
}

static int read_base_prefix(const char **digits) {
  const char *position = *digits;
  if (position[0] != '0') return 10;
  int base = position[1] == 'x' ? 16 : position[1] == 'o' ? 8 : position[1] == 'b' ? 2 : 0;
  if (base) *digits += 2;
  return base ? base : 8;
}

static bool read_integer(const char *text, int64_t *out) {
  const char *position = text + (*text == '-' || *text == '+');
  if (!char_is_digit(*position)) return false;
  int base = read_base_prefix(&position);
  int64_t value = 0;
  if (!*position) return false;
  for (; *position; position++) {
    if (*position == '_') continue;
    int digit = char_parse_hex_digit(*position);
    if (digit < 0 || digit >= base || value > (INT64_MAX - digit) / base) return false;
    value = value * base + digit;
  }
  *out = *text == '-' ? -value : value;
  return true;
}

void yaml_resolve_scalar(Arena *arena, Node *node) {
  const char *text = node->text;
  double number;
  if (!*text) {
    node->kind = NODE_NULL;
  } else if (!char_is_digit(*text) && *text != '-' && *text != '+' && *text != '.') {
    if (strnlen(text, MAX_KEYWORD_LENGTH + 1) <= MAX_KEYWORD_LENGTH) resolve_keyword(node);
  } else if (read_integer(text, &node->integer)) {
    node->kind = NODE_INTEGER;
  } else if (float_parse(arena, text, &number)) {
    node->kind = NODE_FLOAT;
    node->float_value = number;
  }
}
