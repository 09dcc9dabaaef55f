/* Parses HCL bodies, which consist of attributes and blocks. */
#include "syntax/hcl/parser.h"

const HclExpression *hcl_get_attribute(const HclBody *body, const char *name) {
  return hash_map_get(&body->attributes, name);
}

const char *hcl_get_item_name(const HclItem *item) {
  return string_equal(item->name, "dynamic") && item->labels[0] ? item->labels[0] : item->name;
}

bool hcl_add_item(Arena *arena, HclBody *body, const HclItem *item) {
  HclItem *copy = arena_alloc(arena, sizeof *copy);
  *copy = *item;
  copy->next = nullptr;
  *(body->last_item ? &body->last_item->next : &body->first_item) = copy;
  body->last_item = copy;
  if (!body->lifecycle && string_equal(item->name, "lifecycle")) body->lifecycle = copy;
  return !item->value || !hash_map_put(arena, &body->attributes, item->name, item->value);
}

bool hcl_add_unique_item(Arena *arena, HclBody *body, const HclItem *item, Findings *findings) {
  if (hcl_add_item(arena, body, item)) return true;
  findings_add(findings, &rule_duplicate_key, item->location, "duplicate argument %s",
               string_quote(arena, item->name))
      ->private_source_message = "duplicate argument";
  return false;
}

static const char *parse_label(HclParser *parser) {
  if (hcl_peek_char(parser) != '"') return hcl_read_identifier(parser, "\"=\" or \"{\"");
  const char *start = parser->cursor;
  const HclExpression *label = hcl_read_quoted_template(parser);
  if (label->kind == HCL_STRING) return label->text;
  hcl_report_error(parser, &rule_syntax, start, "a block label must be a literal string", nullptr);
  return "";
}

static void parse_item(HclParser *parser, HclBody *body);

static void parse_body(HclParser *parser, HclBody *body, char closing_bracket) {
  for (char c; (c = hcl_peek_past_newlines(parser)) && c != closing_bracket;) {
    parse_item(parser, body);
    c = hcl_peek_char(parser);
    if (c && c != '\n') hcl_report_expected(parser, "the end of the line");
  }
}

static void parse_block(HclParser *parser, HclItem *block) {
  for (size_t label_count = 0; !parser->has_failed && hcl_peek_char(parser) != '{'; label_count++) {
    const char *label = parse_label(parser);
    if (label_count < HCL_MAX_LABELS) block->labels[label_count] = label;
    block->location.literal_syntax = LITERAL_NONE;
    hcl_set_location_end(parser, &block->location);
  }
  block->body = ARENA_NEW(parser->arena, HclBody);
  if (parser->has_failed) return;
  HclNestingLevel level = hcl_open_bracket(parser, false);
  char c = hcl_peek_char(parser);
  if (c == '\n')
    parse_body(parser, block->body, '}');
  else if (c && c != '}')
    parse_item(parser, block->body);
  hcl_close_bracket(parser, level, "}");
}

static void parse_item(HclParser *parser, HclBody *body) {
  const char *start = parser->cursor;
  HclItem item = {.name = hcl_read_identifier(parser, "an argument or a block")};
  item.location = hcl_get_scalar_location(parser, start, LITERAL_HCL);
  if (hcl_accept_symbol(parser, "="))
    item.value = hcl_read_expression(parser);
  else
    parse_block(parser, &item);
  if (parser->has_failed || hcl_add_unique_item(parser->arena, body, &item, parser->findings))
    return;
  parser->has_failed = true;
  parser->cursor += strlen(parser->cursor);
}

static HclBody *parse_file(Arena *arena, const Source *source, Findings *findings,
                           CommentList *comments, bool accepts_placeholders) {
  if (!findings_check_encoding(findings, source)) return nullptr;
  const char *text = source->text;
  HclParser parser = {arena,
                      findings,
                      text,
                      text,
                      .base_location = location_make(source, 0),
                      .comments = comments,
                      .accepts_placeholders = accepts_placeholders};
  if (source->length > HCL_MAX_SOURCE_BYTES)
    hcl_report_error(
        &parser, &rule_limit, text,
        string_format(arena, "the file is larger than %d MiB", HCL_MAX_SOURCE_BYTES >> 20),
        nullptr);
  if (!strchr(text, '\n') && strchr(text, '\r'))
    hcl_report_error(&parser, &rule_syntax, strchr(text, '\r'),
                     "lines end with a carriage return alone",
                     "save the file with LF or CRLF line endings");
  HclBody *body = ARENA_NEW(arena, HclBody);
  parse_body(&parser, body, '\0');
  return parser.has_failed ? nullptr : body;
}

HclExpression *hcl_parse_template(Arena *arena, const Source *source, Findings *findings) {
  HclParser parser = {arena, findings, source->text, source->text,
                      .base_location = location_make(source, 0)};
  HclExpression *template = hcl_read_unquoted_template(&parser);
  return parser.has_failed ? nullptr : template;
}

HclBody *hcl_parse(Arena *arena, const Source *source, Findings *findings) {
  return parse_file(arena, source, findings, nullptr, false);
}

HclBody *hcl_parse_with_placeholders(Arena *arena, const Source *source, Findings *findings) {
  return parse_file(arena, source, findings, nullptr, true);
}

HclBody *hcl_parse_with_comments(Arena *arena, const Source *source, Findings *findings,
                                 CommentList *comments) {
  return parse_file(arena, source, findings, comments, true);
}

HclExpression *hcl_parse_expression(Arena *arena, const char *text, SourceLocation location,
                                    Findings *findings) {
  HclParser parser = {
      arena, findings, text, text, location, .uses_base_location = true, .ignores_newlines = true};
  HclExpression *expression = hcl_read_expression(&parser);
  if (hcl_peek_char(&parser)) hcl_report_expected(&parser, "the end of the expression");
  return parser.has_failed ? nullptr : expression;
}
