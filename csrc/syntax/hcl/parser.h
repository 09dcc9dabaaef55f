/* Internal interface of the HCL parser, a recursive descent parser with no separate lexer. */
#ifndef ACCEL_SYNTAX_HCL_PARSER_H
#define ACCEL_SYNTAX_HCL_PARSER_H

#include "base/strings.h"
#include "syntax/hcl/hcl.h"

typedef struct {
  Arena *arena;
  Findings *findings;
  const char *text;
  const char *cursor; /* Moves to the end of `text` on an error, which terminates every loop. */
  SourceLocation base_location;
  bool
      uses_base_location; /* `text` is not the source text, so every location is `base_location`. */
  bool ignores_newlines;  /* True inside brackets, where newlines are whitespace. */
  bool has_failed;
  bool accepts_placeholders;
  int depth;
  CommentList *comments; /* May be nullptr. */
  /* The range of whitespace and comments that was skipped most recently. */
  const char *whitespace_start;
  const char *whitespace_end;
} HclParser;

static inline SourceLocation hcl_get_location(const HclParser *parser, const char *position) {
  return parser->uses_base_location
             ? parser->base_location
             : location_make(parser->base_location.source, (size_t)(position - parser->text));
}

/* Makes `location` end after the last token that was consumed. */
static inline void hcl_set_location_end(const HclParser *parser, SourceLocation *location) {
  const char *end =
      parser->cursor == parser->whitespace_end ? parser->whitespace_start : parser->cursor;
  if (!parser->uses_base_location) location_set_end(location, (size_t)(end - parser->text));
}

/* Returns the location of the name, number or string from `start` to the cursor. */
static inline SourceLocation hcl_get_scalar_location(const HclParser *parser, const char *start,
                                                     LiteralSyntax literal) {
  SourceLocation location = hcl_get_location(parser, start);
  if (!parser->uses_base_location)
    location_set_scalar_end(&location, (size_t)(parser->cursor - parser->text), literal);
  return location;
}

/* Both report only the first error. `hint` may be nullptr. */
void hcl_report_error(HclParser *parser, const Rule *rule, const char *position,
                      const char *message, const char *hint);
void hcl_report_expected(HclParser *parser, const char *expected);

/* Skips whitespace and comments, and returns the next byte. A line comment counts as a newline. */
char hcl_skip_whitespace(HclParser *parser, bool skips_newlines);

/* Like hcl_skip_whitespace, and skips newlines inside brackets. The parser peeks several times at
 * each token, so the case with nothing to skip is inline. */
static inline char hcl_peek_char(HclParser *parser) {
  const char c = *parser->cursor;
  const bool is_token =
      c == '\n' ? !parser->ignores_newlines : (unsigned char)c > ' ' && c != '#' && c != '/';
  if (is_token) return c;
  return hcl_skip_whitespace(parser, parser->ignores_newlines);
}

static inline char hcl_peek_past_newlines(HclParser *parser) {
  return hcl_skip_whitespace(parser, true);
}

static inline bool hcl_accept_symbol(HclParser *parser, const char *symbol) {
  if (hcl_peek_char(parser) != *symbol || strncmp(parser->cursor, symbol, strlen(symbol)) != 0)
    return false;
  parser->cursor += strlen(symbol);
  return true;
}

bool hcl_accept_keyword(HclParser *parser, const char *keyword);
void hcl_expect_symbol(HclParser *parser, const char *symbol);
/* Returns the code point at `position`, or U+FFFD for an invalid byte. */
uint32_t hcl_decode_code_point(const char *position, size_t *length);
/* Returns the number of ASCII letters, digits, underscores and hyphens at `position`. */
size_t hcl_measure_ascii_word(const char *position);
/* Reads an identifier. If there is none, reports an error that names `expected`. */
const char *hcl_read_identifier(HclParser *parser, const char *expected);

typedef struct {
  const char *opening_bracket;
  bool outer_ignores_newlines;
} HclNestingLevel;

/* Consumes the opening bracket at the cursor. */
HclNestingLevel hcl_open_bracket(HclParser *parser, bool ignores_newlines);
void hcl_close_bracket(HclParser *parser, HclNestingLevel level, const char *closing_bracket);
/* Enters a nesting level that has no bracket. Leave it with `parser->depth--`. */
void hcl_increment_depth(HclParser *parser);

/* These never return nullptr, even after an error. */
HclExpression *hcl_read_expression(HclParser *parser);
HclExpression *hcl_read_quoted_template(HclParser *parser);
HclExpression *hcl_read_heredoc(HclParser *parser);
/* Parses the entire text as a template, such as the content of a JSON string. */
HclExpression *hcl_read_unquoted_template(HclParser *parser);
/* Parses `NAME [, NAME] in COLLECTION`, after the keyword "for". */
HclExpression *hcl_read_loop_header(HclParser *parser, const char *start, HclLoop *loop);

/* Adds `item`. Reports an error and returns false if it duplicates an attribute. */
bool hcl_add_unique_item(Arena *arena, HclBody *body, const HclItem *item, Findings *findings);

#endif
