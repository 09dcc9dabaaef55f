#include "loader/suppression_comments.h"

#include <stdlib.h>

#include "loader/detect.h"

#define DIRECTIVE_PREFIX "accel-ignore:"

/* One line of code, and the ids of the rules that are suppressed on it. */
typedef struct {
  uint32_t line_number;
  size_t start_offset;
  size_t end_offset;
  size_t first_directive_index;
  size_t directive_count;
  HashMap directives_by_rule_id;
} SuppressedLine;

struct SuppressionComments {
  ARRAY(SuppressedLine) lines;
  ARRAY(SuppressionDirective *) directives;
};

typedef struct {
  Arena *arena;
  const Source *source;
  SuppressionComments *result;
  SuppressedLine pending_line; /* The directives since the last line with code. */
} DirectiveReader;

/* A rule that a line names twice keeps its first directive, so the second is never used. */
static void add_directive(DirectiveReader *reader, const char *rule_id, size_t offset,
                          size_t length) {
  Arena *arena = reader->arena;
  SuppressionDirective *directive = ARENA_NEW(arena, SuppressionDirective);
  *directive = (SuppressionDirective){rule_id, (uint32_t)offset, (uint32_t)length,
                                      .code_offset = (uint32_t)reader->source->length};
  *ARRAY_PUSH(arena, &reader->result->directives) = directive;
  SuppressedLine *line = &reader->pending_line;
  line->directive_count++;
  if (!hash_map_get(&line->directives_by_rule_id, rule_id))
    hash_map_put(arena, &line->directives_by_rule_id, rule_id, directive);
}

/* Reads the comma-separated ids of `text`, a directive at `offset` in the source:
 * "accel-ignore: a, b the reason" gives a and b. */
static void read_rule_ids(DirectiveReader *reader, const char *text, size_t offset) {
  const size_t previous_count = reader->result->directives.count;
  const char *cursor = text + strlen(DIRECTIVE_PREFIX);
  do {
    cursor += strspn(cursor, ", \t");
    size_t length = strcspn(cursor, ",:; \t\r\n");
    if (length)
      add_directive(reader, string_copy_slice(reader->arena, cursor, length),
                    offset + (size_t)(cursor - text), length);
    cursor += length + strspn(cursor + length, " \t");
  } while (*cursor == ',');
  if (reader->result->directives.count == previous_count)
    add_directive(reader, "", offset, strlen(DIRECTIVE_PREFIX));
}

/* Returns whether `directive` begins a line of the comment `body`, after any decoration. In a line
 * comment it may also follow a second delimiter, as it does after another tool's directive. */
static bool is_directive(const char *body, const char *directive, bool is_block_comment) {
  const char *cursor = directive;
  while (cursor > body && strchr(is_block_comment ? " \t*" : " \t", cursor[-1])) cursor--;
  if (cursor == body || cursor[-1] == '\n') return true;
  if (is_block_comment || !strchr("#/-", cursor[-1])) return false;
  const char *delimiter_end = cursor;
  while (cursor > body && cursor[-1] == delimiter_end[-1]) cursor--;
  return cursor == body ||
         (char_is_space(cursor[-1]) && (*cursor == '#' || delimiter_end - cursor > 1));
}

static void read_directives(DirectiveReader *reader, const Comment *comment) {
  const size_t length = (size_t)(comment->body_end - comment->body);
  if (!memmem(comment->body, length, DIRECTIVE_PREFIX, strlen(DIRECTIVE_PREFIX))) return;
  const char *body = string_copy_slice(reader->arena, comment->body, length);
  for (const char *directive = body; (directive = strstr(directive, DIRECTIVE_PREFIX));
       directive += strlen(DIRECTIVE_PREFIX))
    if (is_directive(body, directive, comment->body_end != comment->end))
      read_rule_ids(reader, directive,
                    (size_t)((comment->body - reader->source->text) + (directive - body)));
}

/* Returns whether [start, end) contains code. Ignores a shell line continuation and YAML's "---"
 * and "-", since a preceding comment does not refer to them. */
static bool contains_code(const char *start, const char *end) {
  for (const char *cursor = start; cursor < end; cursor++)
    if (!char_is_space(*cursor) && *cursor != '\\' && *cursor != '-') return true;
  return false;
}

static void assign_pending_directives(DirectiveReader *reader, uint32_t line_number,
                                      const char *start, const char *end) {
  SuppressionComments *result = reader->result;
  SuppressedLine *line = ARRAY_PUSH(reader->arena, &result->lines);
  *line = reader->pending_line;
  line->line_number = line_number;
  line->start_offset = (size_t)(start - reader->source->text);
  line->end_offset = (size_t)(end - reader->source->text);
  for (size_t i = line->first_directive_index; i < result->directives.count; i++)
    result->directives.items[i]->code_offset = (uint32_t)line->start_offset;
  reader->pending_line = (SuppressedLine){.first_directive_index = result->directives.count};
}

/* Assigns each directive to the line on which its comment starts or, if that line has no code, to
 * the next line with code. */
static void collect_suppressed_lines(DirectiveReader *reader, const CommentList *comments) {
  const Source *source = reader->source;
  size_t next_comment_index = 0;
  const char *cursor = source->text; /* Past the end of a comment that spans lines. */
  uint32_t line_number = 1;
  for (const char *line = source->text, *line_end; *line;
       line = line_end + (*line_end != '\0'), line_number++) {
    line_end = strchrnul(line, '\n');
    if (cursor < line) cursor = line;
    bool has_code = false;
    for (; next_comment_index < comments->count &&
           comments->items[next_comment_index].start < line_end;
         next_comment_index++) {
      const Comment *comment = &comments->items[next_comment_index];
      has_code |= contains_code(cursor, comment->start);
      read_directives(reader, comment);
      cursor = comment->end;
    }
    if (reader->pending_line.directive_count && (has_code || contains_code(cursor, line_end)))
      assign_pending_directives(reader, line_number, line, line_end);
  }
}

const SuppressionComments *suppression_comments_read(Arena *arena, const Source *source,
                                                     const InputFormat *format) {
  SuppressionComments *suppression_comments = ARENA_NEW(arena, SuppressionComments);
  if (!format) format = detect_source_format(source);
  if (!format->scan_comments || !strstr(source->text, DIRECTIVE_PREFIX))
    return suppression_comments;
  CommentList comments = {.arena = arena_new_child(arena)};
  format->scan_comments(&comments, source);
  collect_suppressed_lines(&(DirectiveReader){arena, source, .result = suppression_comments},
                           &comments);
  arena_free(comments.arena);
  return suppression_comments;
}

static int compare_location_with_line(const void *key, const void *item) {
  const SourceLocation *location = key;
  const SuppressedLine *line = item;
  if (location->line)
    return (location->line > line->line_number) - (location->line < line->line_number);
  return (location->offset > line->end_offset) - (location->offset < line->start_offset);
}

static const SuppressedLine *find_line(const SuppressionComments *comments,
                                       SourceLocation location) {
  if (!comments->lines.count) return nullptr;
  return bsearch(&location, comments->lines.items, comments->lines.count, sizeof(SuppressedLine),
                 compare_location_with_line);
}

SuppressionDirective *suppression_comments_find_directive(const SuppressionComments *comments,
                                                          SourceLocation location,
                                                          const char *rule_id) {
  const SuppressedLine *line = find_line(comments, location);
  return line ? (SuppressionDirective *)hash_map_get(&line->directives_by_rule_id, rule_id)
              : nullptr;
}

DirectiveList suppression_comments_list_directives(const SuppressionComments *comments) {
  return (DirectiveList){comments->directives.items, comments->directives.count};
}

DirectiveList suppression_comments_list_line_directives(const SuppressionComments *comments,
                                                        SourceLocation location) {
  const SuppressedLine *line = find_line(comments, location);
  if (!line) return (DirectiveList){};
  return (DirectiveList){comments->directives.items + line->first_directive_index,
                         line->directive_count};
}
