#include "syntax/yaml/events.h"

#include "base/strings.h"

static void close_events(void *data) {
  YamlEventReader *events = data;
  yaml_event_delete(&events->event);
  yaml_parser_delete(&events->parser);
}

static bool is_ascii(const char *text, size_t length) {
  uint64_t combined_bits = 0, word;
  size_t offset = 0;
  for (; offset + sizeof word <= length; offset += sizeof word) {
    memcpy(&word, text + offset, sizeof word);
    combined_bits |= word;
  }
  for (; offset < length; offset++) combined_bits |= (unsigned char)text[offset];
  return !(combined_bits & 0x8080808080808080U);
}

YamlEventReader *yaml_events_open(Arena *arena, const Source *source, Findings *findings,
                                  YamlExcerpt excerpt) {
  YamlEventReader *events = ARENA_NEW(arena, YamlEventReader);
  events->source = source;
  events->findings = findings;
  events->excerpt = excerpt;
  events->is_ascii = is_ascii(excerpt.text, excerpt.length);
  arena_defer(arena, close_events, events);
  if (!yaml_parser_initialize(&events->parser))
    RAISE_ERROR(arena, ACCEL_ERROR_MEMORY, "out of memory");
  yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&events->parser, (const unsigned char *)excerpt.text,
                               excerpt.length);
  return events;
}

static bool is_utf8_continuation(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

static size_t seek_byte_offset(YamlEventReader *events, size_t character_index) {
  const char *text = events->excerpt.text;
  size_t length = events->excerpt.length, offset = events->cached_byte_offset;
  for (; events->cached_character_index < character_index && offset < length;
       events->cached_character_index++) {
    do offset++;
    while (offset < length && is_utf8_continuation(text[offset]));
  }
  for (; events->cached_character_index > character_index; events->cached_character_index--) {
    do offset--;
    while (is_utf8_continuation(text[offset]));
  }
  return events->cached_byte_offset = offset;
}

static SourceLocation get_byte_location(const YamlEventReader *events, size_t offset) {
  if (offset > events->excerpt.length) offset = events->excerpt.length;
  if (offset >= events->excerpt.omitted_offset) offset += events->excerpt.omitted_length;
  return location_make(events->source, offset);
}

SourceLocation yaml_events_get_location(YamlEventReader *events, yaml_mark_t mark) {
  return get_byte_location(events,
                           events->is_ascii ? mark.index : seek_byte_offset(events, mark.index));
}

void yaml_events_report_error(YamlEventReader *events, const Rule *rule, const char *message,
                              const char *hint) {
  findings_add(events->findings, rule, yaml_events_get_location(events, events->event.start_mark),
               "%s", message);
  if (hint) findings_set_hint(events->findings, "%s", hint);
  events->status = YAML_STATUS_INVALID;
}

static bool is_template_start(const char *position) {
  return position[0] == '{' && (position[1] == '{' || position[1] == '%');
}

static const char *find_line_start(SourceLocation location) {
  const char *start = location.source->text + location.offset;
  while (start > location.source->text && start[-1] != '\n') start--;
  return start;
}

/* Returns whether template syntax occurs on the line of `error_location`, or starts an earlier
 * line. Elsewhere, braces may be literal text. */
static bool has_template_syntax(SourceLocation error_location) {
  const char *error_line = find_line_start(error_location);
  for (const char *line = error_location.source->text; line < error_line;
       line = strchr(line, '\n') + 1)
    if (is_template_start(line + strspn(line, " \t"))) return true;
  for (const char *position = error_line; *position && *position != '\n'; position++)
    if (is_template_start(position)) return true;
  return false;
}

static void add_cause_hint(YamlEventReader *events, SourceLocation location) {
  const yaml_parser_t *parser = &events->parser;
  const char *line = find_line_start(location);
  if (line[strspn(line, " ")] == '\t' || location.source->text[location.offset] == '\t') {
    findings_set_hint(events->findings, "YAML does not allow a tab here; indent with spaces");
  } else if (string_strip_prefix(line + strspn(line, " "), "```")) {
    findings_set_hint(events->findings,
                      "this is a Markdown fence; remove the lines that start with ```");
  } else if (strstr(location.source->text, ":\u00A0")) {
    findings_set_hint(events->findings, "a no-break space follows a colon; use a plain space");
  } else if (parser->context) {
    Locator context_start = {};
    locator_seek(&context_start, yaml_events_get_location(events, parser->context_mark));
    findings_set_hint(events->findings, "this is %s that starts on line %u", parser->context,
                      context_start.line);
  }
}

static void report_parser_error(YamlEventReader *events) {
  const yaml_parser_t *parser = &events->parser;
  if (!parser->problem) RAISE_ERROR(events->findings->arena, ACCEL_ERROR_MEMORY, "out of memory");
  SourceLocation location = parser->error == YAML_READER_ERROR
                                ? get_byte_location(events, parser->problem_offset)
                                : yaml_events_get_location(events, parser->problem_mark);
  events->status =
      has_template_syntax(location) ? YAML_STATUS_UNEXPANDED_TEMPLATE : YAML_STATUS_INVALID;
  if (events->status == YAML_STATUS_UNEXPANDED_TEMPLATE) return;
  findings_add(events->findings, &rule_syntax, location, "invalid YAML: %s", parser->problem);
  add_cause_hint(events, location);
}

bool yaml_events_advance(YamlEventReader *events) {
  if (events->status != YAML_STATUS_OK) return false;
  yaml_event_delete(&events->event);
  if (yaml_parser_parse(&events->parser, &events->event)) return true;
  report_parser_error(events);
  return false;
}
