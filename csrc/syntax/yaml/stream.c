#include "syntax/yaml/stream.h"

#include "base/strings.h"
#include "syntax/yaml/tree.h"

/* Replaces the list in the enclosing document. */
#define LIST_PLACEHOLDER " []\n"

typedef struct {
  const char *start;
  const char *end;
} LineRange;

struct YamlStream {
  NodeStream node_stream;
  Arena *arena; /* Separate from the caller's arena, which is released between items. */
  Findings *findings;
  LineRange list_lines;
  YamlTreeBuilder document_builder;
  const Node *document;
  Node *list;
  YamlTreeBuilder item_builder;
  size_t parsed_item_count;
  bool is_finished;
};

static const char *find_next_line(const char *line) {
  const char *end = strchrnul(line, '\n');
  return end + (*end != '\0');
}

static bool is_item_start(const char *position) {
  return position[0] == '-' && char_is_space(position[1]);
}

static bool is_space_or_comment(const char *position) {
  return *position == '#' || char_is_space(*position);
}

/* Returns the lines, starting at `line`, that form the value of one top-level key. */
static LineRange find_indented_lines(const char *line) {
  LineRange range = {line, line};
  while (is_space_or_comment(range.end) || is_item_start(range.end))
    range.end = find_next_line(range.end);
  return range;
}

static bool contains_list(LineRange range) {
  const char *line = range.start;
  while (line < range.end && is_space_or_comment(line + strspn(line, " ")))
    line = find_next_line(line);
  return line < range.end && is_item_start(line + strspn(line, " "));
}

static bool is_document_start(const char *line) { return line[0] == '-' && line[1] == '-'; }

static LineRange find_longest_list(const Source *source) {
  LineRange longest = {source->text, source->text};
  bool is_past_first_line = false;
  for (const char *line = source->text; *line;) {
    LineRange range = find_indented_lines(line);
    if (range.end - range.start > longest.end - longest.start && contains_list(range))
      longest = range;
    if (is_document_start(range.end) && is_past_first_line) return (LineRange){line, line};
    is_past_first_line = true;
    line = find_next_line(range.end);
  }
  return longest;
}

/* Parses the document with LIST_PLACEHOLDER instead of the list. Returns nullptr on an error, or if
 * the source has more than one document. */
static Node *parse_outer_document(YamlStream *stream, const Source *source) {
  Arena *arena = stream->arena;
  Buffer text = buffer_make(arena);
  size_t prefix_length = (size_t)(stream->list_lines.start - source->text);
  buffer_append_bytes(&text, source->text, prefix_length);
  buffer_append_string(&text, LIST_PLACEHOLDER);
  buffer_append_string(&text, stream->list_lines.end);
  YamlExcerpt excerpt = {text.data, text.length, prefix_length + strlen(LIST_PLACEHOLDER),
                         source->length - text.length};
  Findings *discarded_findings = ARENA_NEW(arena, Findings);
  discarded_findings->arena = arena;
  YamlEventReader *events = yaml_events_open(arena, source, discarded_findings, excerpt);
  stream->document_builder = (YamlTreeBuilder){.events = events, .anchor_arena = arena};
  if (!yaml_events_advance_and_match(events, YAML_STREAM_START_EVENT) ||
      !yaml_events_advance_and_match(events, YAML_DOCUMENT_START_EVENT) ||
      !yaml_events_advance(events))
    return nullptr;
  Node *root = yaml_tree_build_node(&stream->document_builder, arena, 0);
  bool is_only_document = yaml_events_advance_and_match(events, YAML_DOCUMENT_END_EVENT) &&
                          yaml_events_advance_and_match(events, YAML_STREAM_END_EVENT);
  return is_only_document ? root : nullptr;
}

/* Returns the empty list at `offset`, or nullptr if the replaced lines were not a list but, for
 * example, part of a quoted string. */
static Node *find_placeholder(Node *root, size_t offset) {
  if (root->kind == NODE_LIST) return root->location.offset == offset ? root : nullptr;
  for (Node *member = node_get_first_child(root); member; member = member->next)
    if (member->kind == NODE_LIST && member->location.offset == offset) return member;
  return nullptr;
}

static bool restart_item_parser(YamlStream *stream) {
  const Source *source = stream->list->location.source;
  LineRange lines = stream->list_lines;
  YamlExcerpt excerpt = {lines.start, (size_t)(lines.end - lines.start), 0,
                         (size_t)(lines.start - source->text)};
  YamlEventReader *events = yaml_events_open(stream->arena, source, stream->findings, excerpt);
  stream->item_builder = (YamlTreeBuilder){.events = events,
                                           .anchor_arena = stream->arena,
                                           .document_builder = &stream->document_builder};
  stream->parsed_item_count = 0;
  return yaml_events_advance_and_match(events, YAML_STREAM_START_EVENT) &&
         yaml_events_advance_and_match(events, YAML_DOCUMENT_START_EVENT) &&
         yaml_events_advance_and_match(events, YAML_SEQUENCE_START_EVENT);
}

static const Node *parse_item(YamlStream *stream, Arena *arena) {
  YamlEventReader *events = stream->item_builder.events;
  if (events->event.type == YAML_STREAM_END_EVENT || !yaml_events_advance(events)) return nullptr;
  if (events->event.type != YAML_SEQUENCE_END_EVENT) {
    stream->parsed_item_count++;
    return yaml_tree_build_node(&stream->item_builder, arena,
                                stream->list == stream->document ? 1 : 2);
  }
  stream->is_finished = yaml_events_advance_and_match(events, YAML_DOCUMENT_END_EVENT) &&
                        yaml_events_advance_and_match(events, YAML_STREAM_END_EVENT);
  if (!stream->is_finished && events->status == YAML_STATUS_OK)
    yaml_events_report_error(events, &rule_syntax, "invalid YAML: more text follows the list",
                             nullptr);
  return nullptr;
}

static const Node *read_next_item(NodeCursor *cursor, Arena *arena) {
  YamlStream *stream = cursor->list->stream->state;
  if (stream->item_builder.events->status != YAML_STATUS_OK) return nullptr;
  if (cursor->offset < stream->parsed_item_count && !restart_item_parser(stream)) return nullptr;
  const Node *item = parse_item(stream, arena);
  while (item && stream->parsed_item_count <= cursor->offset) item = parse_item(stream, arena);
  cursor->offset = stream->parsed_item_count;
  return item;
}

YamlStream *yaml_stream_open(Arena *arena, const Source *source, Findings *findings) {
  if (source->length < MIN_STREAMED_LIST_BYTES) return nullptr;
  LineRange lines = find_longest_list(source);
  /* Anchors and aliases after the list would be parsed out of order. */
  if (lines.end - lines.start < MIN_STREAMED_LIST_BYTES || strpbrk(lines.end, "&*")) return nullptr;
  YamlStream *stream = ARENA_NEW(arena, YamlStream);
  *stream = (YamlStream){.node_stream = {read_next_item, stream},
                         .arena = arena_new_child(arena),
                         .findings = findings,
                         .list_lines = lines};
  Node *root = parse_outer_document(stream, source);
  size_t placeholder_offset = (size_t)(lines.start - source->text) + strcspn(LIST_PLACEHOLDER, "[");
  stream->list = root ? find_placeholder(root, placeholder_offset) : nullptr;
  if (!stream->list) return nullptr;
  stream->document = root;
  stream->list->kind = NODE_STREAM;
  stream->list->stream = &stream->node_stream;
  if (restart_item_parser(stream))
    stream->list->location = yaml_events_get_location(
        stream->item_builder.events, stream->item_builder.events->event.start_mark);
  return stream;
}

const Node *yaml_stream_get_document(const YamlStream *stream) { return stream->document; }

YamlStatus yaml_stream_finish(YamlStream *stream, Arena *arena) {
  ArenaMark mark = arena_get_mark(arena);
  while (!stream->is_finished && parse_item(stream, arena)) arena_release(arena, mark);
  return stream->item_builder.events->status;
}
