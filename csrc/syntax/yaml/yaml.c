#include "syntax/yaml/yaml.h"

#include "base/strings.h"
#include "syntax/yaml/stream.h"
#include "syntax/yaml/tree.h"

/* libyaml compares each %TAG directive with all previous ones, which takes quadratic time. */
enum { MAX_TAG_DIRECTIVES = 100 };

static bool check_tag_directive_count(const Source *source, Findings *findings) {
  int directive_count = 0;
  for (const char *position = source->text; (position = strchr(position, '%')); position++) {
    bool is_line_start = position == source->text || position[-1] == '\n' || position[-1] == '\r' ||
                         position[-1] & 0x80;
    if (!is_line_start || !string_strip_prefix(position, "%TAG") ||
        ++directive_count <= MAX_TAG_DIRECTIVES)
      continue;
    findings_add(findings, &rule_limit, location_make(source, (size_t)(position - source->text)),
                 "the file has more than %d %%TAG directives", MAX_TAG_DIRECTIVES);
    return false;
  }
  return true;
}

static YamlStatus visit_documents(Arena *arena, YamlEventReader *events, YamlVisitor visitor) {
  YamlTreeBuilder builder = {.events = events, .anchor_arena = arena};
  yaml_events_advance(events);
  while (yaml_events_advance_and_match(events, YAML_DOCUMENT_START_EVENT) &&
         yaml_events_advance(events)) {
    ArenaMark mark = arena_get_mark(arena);
    builder.anchors = (HashMap){};
    const Node *document = yaml_tree_build_node(&builder, arena, 0);
    if (yaml_events_advance(events) && document->kind != NODE_NULL)
      visitor.visit(document, visitor.data);
    if (!visitor.retain_memory) arena_release(arena, mark);
  }
  return events->status;
}

YamlStatus yaml_visit_documents(Arena *arena, const Source *source, Findings *findings,
                                YamlVisitor visitor) {
  if (!findings_check_encoding(findings, source) || !check_tag_directive_count(source, findings))
    return YAML_STATUS_INVALID;
  YamlStream *stream = yaml_stream_open(arena, source, findings);
  if (stream) {
    visitor.visit(yaml_stream_get_document(stream), visitor.data);
    return yaml_stream_finish(stream, arena);
  }
  YamlExcerpt excerpt = {.text = source->text, .length = source->length};
  return visit_documents(arena, yaml_events_open(arena, source, findings, excerpt), visitor);
}
