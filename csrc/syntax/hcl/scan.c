/* Scanning primitives of the HCL parser: whitespace, comments, identifiers, brackets and errors. */
#include <limits.h>

#include "base/limits.h"
#include "syntax/hcl/parser.h"

void hcl_report_error(HclParser *parser, const Rule *rule, const char *position,
                      const char *message, const char *hint) {
  if (!parser->has_failed) {
    findings_add(parser->findings, rule, hcl_get_location(parser, position), "%s", message);
    if (hint) findings_set_hint(parser->findings, "%s", hint);
  }
  parser->has_failed = true;
  parser->cursor += strlen(parser->cursor);
}

uint32_t hcl_decode_code_point(const char *position, size_t *length) {
  *length = utf8_get_char_length(position, position + strnlen(position, 4));
  if (*length <= 1) {
    *length = 1;
    return (unsigned char)*position < 0x80 ? (uint32_t)*position : 0xFFFD;
  }
  uint32_t code_point = (unsigned char)*position & (0x7FU >> *length);
  for (size_t i = 1; i < *length; i++)
    code_point = code_point << 6 | ((unsigned char)position[i] & 0x3FU);
  return code_point;
}

static bool is_newline_or_line_comment(const char *position) {
  return *position == '\n' || *position == '#' || (position[0] == '/' && position[1] == '/');
}

/* Returns whether `code_point` can be a letter. Excludes the Unicode blocks of punctuation, spaces
 * and symbols, which word processors and web pages insert into pasted code. */
static bool is_non_ascii_letter(uint32_t code_point) {
  if (code_point < 0xC0) return code_point == 0xAA || code_point == 0xB5 || code_point == 0xBA;
  return code_point != 0xD7 && code_point != 0xF7 &&
         !(code_point >= 0x2000 && code_point <= 0x2BFF) &&
         !(code_point >= 0x3000 && code_point <= 0x3004) &&
         !(code_point >= 0xFE00 && code_point <= 0xFF0F) && code_point != 0xFFFD &&
         code_point < 0x1F000;
}

/* Describes the token at `position`. If `is_private`, omits letters and digits, which may be part
 * of a secret. */
static const char *describe_token(Arena *arena, const char *position, bool is_private,
                                  const char **hint) {
  if (!*position) return "the end of the text";
  if (is_newline_or_line_comment(position)) return "the end of the line";
  size_t length = hcl_measure_identifier(position);
  if (is_private && (length || char_is_digit(*position))) return "a word";
  if (length) return string_quote(arena, string_copy_slice(arena, position, length));
  uint32_t code_point = hcl_decode_code_point(position, &length);
  if (code_point == '"') return "a string";
  if (code_point == '\'') *hint = "strings require double quotes";
  if (code_point == ';' || code_point == ',') *hint = "put each argument on a line of its own";
  if (code_point > ' ' && code_point < 0x7F)
    return string_format(arena, "\"%c\"", (char)code_point);
  if (code_point >= 0x2018 && code_point <= 0x201F) {
    *hint = "use the straight quote \"";
    return "a curly quote";
  }
  *hint = "retype it in plain ASCII";
  return code_point == 0xA0 ? "a no-break space"
                            : string_format(arena, "the character U+%04X", code_point);
}

void hcl_report_expected(HclParser *parser, const char *expected) {
  if (parser->has_failed) return;
  bool is_private = source_is_private(parser->base_location.source);
  const char *hint = nullptr,
             *actual = describe_token(parser->arena, parser->cursor, is_private, &hint);
  hcl_report_error(parser, &rule_syntax, parser->cursor,
                   string_format(parser->arena, "expected %s, but found %s", expected, actual),
                   hint);
}

char hcl_skip_whitespace(HclParser *parser, bool skips_newlines) {
  if (parser->cursor != parser->whitespace_end) parser->whitespace_start = parser->cursor;
  for (;;) {
    const char *position = parser->cursor;
    while (*position == ' ' || *position == '\t' || *position == '\r' ||
           (skips_newlines && *position == '\n'))
      position++;
    parser->cursor = position;
    if (position[0] == '/' && position[1] == '*') {
      const char *end = strstr(position + 2, "*/");
      if (end)
        comments_add_block(parser->comments, (Comment){position, end + 2, position + 2, end});
      if (end)
        parser->cursor = end + 2;
      else
        hcl_report_error(parser, &rule_syntax, position, "this comment is never closed", nullptr);
    } else if (*position != '\n' && is_newline_or_line_comment(position)) {
      comments_add_line(parser->comments, position, *position == '#' ? 1 : 2);
      parser->cursor = strchrnul(position, '\n');
    } else {
      parser->whitespace_end = position;
      return *position;
    }
  }
}

bool hcl_accept_keyword(HclParser *parser, const char *keyword) {
  return hcl_peek_char(parser) == *keyword &&
         hcl_measure_identifier(parser->cursor) == strlen(keyword) &&
         hcl_accept_symbol(parser, keyword);
}

void hcl_expect_symbol(HclParser *parser, const char *symbol) {
  if (!hcl_accept_symbol(parser, symbol))
    hcl_report_expected(parser, string_quote(parser->arena, symbol));
}

size_t hcl_measure_ascii_word(const char *position) {
  __extension__ static const bool is_word_byte[UCHAR_MAX + 1] = {
      ['-'] = true, ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};
  size_t length = 0;
  while (is_word_byte[(unsigned char)position[length]]) length++;
  return length;
}

size_t hcl_measure_identifier(const char *position) {
  if (char_is_digit(*position) || *position == '-') return 0;
  for (const char *end = position;;) {
    end += hcl_measure_ascii_word(end);
    size_t length;
    if ((unsigned char)*end < 0x80 || !is_non_ascii_letter(hcl_decode_code_point(end, &length)))
      return (size_t)(end - position);
    end += length;
  }
}

const char *hcl_read_identifier(HclParser *parser, const char *expected) {
  hcl_peek_char(parser);
  size_t length = hcl_measure_identifier(parser->cursor);
  const char *name = string_copy_slice(parser->arena, parser->cursor, length);
  parser->cursor += length;
  if (!length) hcl_report_expected(parser, expected);
  return name;
}

void hcl_increment_depth(HclParser *parser) {
  if (++parser->depth <= MAX_NESTING_DEPTH) return;
  hcl_report_error(parser, &rule_limit, parser->cursor,
                   string_format(parser->arena, "nesting is deeper than the limit of %d levels",
                                 MAX_NESTING_DEPTH),
                   nullptr);
}

HclNestingLevel hcl_open_bracket(HclParser *parser, bool ignores_newlines) {
  HclNestingLevel level = {parser->cursor++, parser->ignores_newlines};
  parser->ignores_newlines = ignores_newlines;
  hcl_increment_depth(parser);
  return level;
}

void hcl_close_bracket(HclParser *parser, HclNestingLevel level, const char *closing_bracket) {
  if (!hcl_peek_char(parser) && !parser->has_failed)
    hcl_report_error(
        parser, &rule_syntax, level.opening_bracket,
        string_format(parser->arena, "this \"%c\" is never closed", *level.opening_bracket),
        nullptr);
  hcl_expect_symbol(parser, closing_bracket);
  parser->ignores_newlines = level.outer_ignores_newlines;
  parser->depth--;
}
