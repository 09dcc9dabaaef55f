/* Scans YAML comments. libyaml discards them, so the text between its tokens is searched. */
#include "base/limits.h"
#include "syntax/comments/comments.h"
#include "syntax/yaml/events.h"

static const char *const comment_delimiters[] = {"#", nullptr};

typedef struct {
  yaml_token_type_t type;
  const char *start;
  const char *end;
  bool is_block_scalar;
} Token;

/* Returns false at the end of the text or on a syntax error. */
static bool scan_token(YamlEventReader *events, Token *out) {
  yaml_token_t token;
  if (!yaml_parser_scan(&events->parser, &token)) {
    if (!events->parser.problem)
      RAISE_ERROR(events->findings->arena, ACCEL_ERROR_MEMORY, "out of memory");
    return false;
  }
  const char *text = events->source->text;
  *out = (Token){.type = token.type,
                 .start = text + yaml_events_get_location(events, token.start_mark).offset,
                 .end = text + yaml_events_get_location(events, token.end_mark).offset,
                 .is_block_scalar = token.type == YAML_SCALAR_TOKEN &&
                                    (token.data.scalar.style == YAML_LITERAL_SCALAR_STYLE ||
                                     token.data.scalar.style == YAML_FOLDED_SCALAR_STYLE)};
  yaml_token_delete(&token);
  return out->type != YAML_STREAM_END_TOKEN;
}

static int get_flow_depth_change(yaml_token_type_t type) {
  if (type == YAML_FLOW_SEQUENCE_START_TOKEN || type == YAML_FLOW_MAPPING_START_TOKEN) return 1;
  return type == YAML_FLOW_SEQUENCE_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN ? -1 : 0;
}

void comments_scan_yaml(CommentList *comments, const Source *source) {
  Findings errors = {.arena = arena_new_child(comments->arena)};
  YamlEventReader *events = yaml_events_open(
      errors.arena, source, &errors, (YamlExcerpt){.text = source->text, .length = source->length});
  const char *previous_token_end = source->text;
  Token token;
  /* libyaml's run time is quadratic in `flow_depth`. The parser also stops at MAX_NESTING_DEPTH. */
  for (int flow_depth = 0; !source->encoding_error && flow_depth >= 0 &&
                           flow_depth <= MAX_NESTING_DEPTH && scan_token(events, &token);
       flow_depth += get_flow_depth_change(token.type)) {
    comments_scan_line_comments(comments, previous_token_end, token.start, comment_delimiters);
    if (token.is_block_scalar) { /* The header line may end in a comment. */
      const char *header_end = memchr(token.start, '\n', (size_t)(token.end - token.start));
      comments_scan_line_comments(comments, token.start, header_end ? header_end : token.end,
                                  comment_delimiters);
    }
    if (token.end > previous_token_end) previous_token_end = token.end;
  }
  comments_scan_line_comments(comments, previous_token_end, source->text + source->length,
                              comment_delimiters);
  arena_free(errors.arena);
}
