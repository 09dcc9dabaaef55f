#include "syntax/json/scanner.h"

#include "base/limits.h"
#include "base/strings.h"

bool json_report_error(JsonScanner *scanner, const Rule *rule, const char *message,
                       const char *hint) {
  if (scanner->has_failed) return false;
  scanner->has_failed = true;
  findings_add(scanner->findings, rule, json_get_location(scanner), "%s", message);
  if (hint) findings_set_hint(scanner->findings, "%s", hint);
  return false;
}

static bool report_invalid_json(JsonScanner *scanner, const char *cause, const char *hint) {
  return json_report_error(scanner, &rule_syntax,
                           string_format(scanner->findings->arena, "invalid JSON: %s", cause),
                           hint);
}

static bool skip_escape(JsonScanner *scanner) {
  const char *escape = scanner->cursor;
  if (escape[1] && strchr("\"\\/bfnrt", escape[1])) {
    scanner->cursor += 2;
    return true;
  }
  if (escape[1] != 'u')
    return report_invalid_json(scanner, "invalid escape sequence", "write a backslash as \\\\");
  if (strspn(escape + 2, "0123456789abcdefABCDEF") < 4)
    return report_invalid_json(scanner, "\\u needs four hexadecimal digits",
                               "write a backslash as \\\\");
  const bool is_nul = string_strip_prefix(escape, "\\u0000");
  if (is_nul) scanner->last_nul_escape = escape;
  if (is_nul && !scanner->allows_nul)
    return json_report_error(scanner, &rule_syntax, "a string contains a NUL character",
                             "remove the \\u0000");
  scanner->cursor += 6;
  return true;
}

static bool skip_string_remainder(JsonScanner *scanner, const char *position) {
  for (;; position = json_find_string_special_char(scanner, scanner->cursor)) {
    scanner->cursor = position + (*position == '"');
    if (*position == '"') return true;
    if (*position == '\n' || *position == '\r' || !*position)
      return report_invalid_json(scanner, "a string is not closed on its line",
                                 "close it, or write \\n");
    if (*position != '\\')
      return report_invalid_json(scanner, "a string contains an unescaped control character",
                                 "write a tab as \\t");
    if (!skip_escape(scanner)) return false;
  }
}

const char *json_find_escaped_string_end(JsonScanner *scanner, const char *position) {
  return skip_string_remainder(scanner, position) ? scanner->cursor : nullptr;
}

static const char *skip_digits(const char *position) {
  if (!position || !char_is_digit(*position)) return nullptr;
  while (char_is_digit(*position)) position++;
  return position;
}

const char *json_find_number_end(JsonScanner *scanner, const char *start) {
  scanner->cursor = start;
  const char *position = start + (*start == '-');
  if (position[0] == '0' && char_is_digit(position[1])) {
    report_invalid_json(scanner, "a number starts with a zero",
                        "remove the zero, or quote the value");
    return nullptr;
  }
  position = skip_digits(position);
  if (position && *position == '.') position = skip_digits(position + 1);
  if (position && (*position == 'e' || *position == 'E'))
    position = skip_digits(position + 1 + (position[1] == '+' || position[1] == '-'));
  if (!position) report_invalid_json(scanner, "a number is incomplete", nullptr);
  return position;
}

const char *json_find_list_end(const char *start, const char *text_end) {
  size_t depth = 0;
  unsigned quote_bits = 0; /* Has odd parity while `position` is inside a string. */
  for (const char *position = start; position < text_end;) {
    ByteVector bytes = byte_vector_load(position, text_end);
    unsigned quote_mask = BYTE_VECTOR_BITMASK(bytes == '"');
    unsigned bracket_mask = BYTE_VECTOR_BITMASK((ByteVector)(bytes - '[') <=
                                                ']' - '['); /* Also matches the backslash. */
    if (!bracket_mask) {
      quote_bits ^= quote_mask;
      position += BYTE_VECTOR_SIZE;
      continue;
    }
    quote_bits ^= quote_mask & (bracket_mask ^ (bracket_mask - 1));
    position += __builtin_ctz(bracket_mask);
    char c = *position++;
    if (c == '\\')
      position += position < text_end;
    else if (!__builtin_parity(quote_bits) && (c == '[' ? ++depth : --depth) == 0)
      return position;
  }
  return nullptr;
}

/* Validates the strings and the nesting depth before `end`. Returns the position of the last
 * non-whitespace character. */
static const char *validate_text_until(JsonScanner *scanner, const char *end) {
  const char *last_non_space = nullptr;
  for (int depth = 0; scanner->cursor < end && !scanner->has_failed;) {
    char c = *scanner->cursor;
    depth += (c == '[' || c == '{') - (c == ']' || c == '}');
    if (depth > MAX_NESTING_DEPTH)
      json_report_error(scanner, &rule_limit,
                        string_format(scanner->findings->arena,
                                      "nesting is deeper than the limit of %d levels",
                                      MAX_NESTING_DEPTH),
                        nullptr);
    if (c == '"')
      skip_string_remainder(scanner, json_find_string_special_char(scanner, scanner->cursor + 1));
    else
      scanner->cursor++;
    if (!char_is_space(c)) last_non_space = scanner->cursor - 1;
  }
  return last_non_space;
}

void json_diagnose_error(JsonScanner *scanner, const char *parse_start) {
  const char *error_position = scanner->cursor;
  scanner->cursor = parse_start;
  const char *last_non_space = validate_text_until(scanner, error_position);
  if (scanner->cursor > error_position) {
    scanner->cursor = error_position;
    report_invalid_json(scanner, "a string contains an unpaired surrogate", nullptr);
  }
  json_skip_whitespace(scanner);
  /* After '{' or ',', cJSON advances past the character that should have opened a key. At the end
   * of the text, it moves back by one. */
  if (last_non_space && *scanner->cursor && last_non_space == error_position - 1 &&
      !strchr("{[,:\"]}", *last_non_space)) {
    const char *previous_token_end = last_non_space;
    while (previous_token_end > parse_start && char_is_space(previous_token_end[-1]))
      previous_token_end--;
    if (previous_token_end > parse_start && strchr("{,", previous_token_end[-1]))
      scanner->cursor = last_non_space, last_non_space = previous_token_end - 1;
  } else if (last_non_space && *last_non_space == '}' && last_non_space == error_position - 1) {
    const char *previous_token_end = last_non_space;
    while (previous_token_end > parse_start && char_is_space(previous_token_end[-1]))
      previous_token_end--;
    if (previous_token_end > parse_start && previous_token_end[-1] == ',')
      scanner->cursor = last_non_space, last_non_space = previous_token_end - 1;
  }
  char c = *scanner->cursor, previous_char = (char)(last_non_space ? *last_non_space : '\0');
  if (!c && !previous_char && parse_start == scanner->source->text) {
    report_invalid_json(scanner, "the file is empty", nullptr);
  } else if (!c) {
    report_invalid_json(scanner, "the text ends before the value is complete",
                        "look for a missing } or ]");
  } else if (previous_char == ',' && (c == '}' || c == ']')) {
    scanner->cursor = last_non_space;
    report_invalid_json(scanner, "a comma follows the last item", "remove it");
  } else if (string_strip_prefix(scanner->cursor, "```")) {
    report_invalid_json(scanner, "this is a Markdown fence",
                        "remove the lines that start with ```");
  } else if (c == '/' || c == '#') {
    report_invalid_json(scanner, "JSON has no comments", "remove the comment");
  } else if (c == '\'' || string_strip_prefix(scanner->cursor, "\u201C") ||
             string_strip_prefix(scanner->cursor, "\u201D")) {
    report_invalid_json(scanner, "strings require straight double quotes", "write \"");
  } else if (previous_char && !strchr("{[,:", previous_char)) {
    report_invalid_json(scanner, "a comma, a colon or a closing bracket is missing before this",
                        nullptr);
  } else if (char_is_letter(c)) {
    report_invalid_json(scanner, "unquoted string",
                        "quote it; true, false and null are lower case");
  } else {
    report_invalid_json(scanner, "unexpected character", nullptr);
  }
}
