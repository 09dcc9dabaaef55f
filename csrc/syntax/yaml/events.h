/* Wraps libyaml's event parser: locations are byte offsets, and errors become findings. */
#ifndef ACCEL_SYNTAX_YAML_EVENTS_H
#define ACCEL_SYNTAX_YAML_EVENTS_H

#include <yaml.h>

#include "document/findings.h"
#include "syntax/yaml/yaml.h"

/* The text to parse: the source, or an excerpt that omits `omitted_length` source bytes at
 * `omitted_offset`. */
typedef struct {
  const char *text;
  size_t length;
  size_t omitted_offset;
  size_t omitted_length;
} YamlExcerpt;

typedef struct {
  yaml_parser_t parser;
  yaml_event_t event; /* The current event. */
  const Source *source;
  Findings *findings;
  YamlExcerpt excerpt;
  YamlStatus status;
  /* libyaml counts characters. Unless `is_ascii`, the next two members cache the last conversion to
   * bytes. */
  bool is_ascii;
  size_t cached_character_index;
  size_t cached_byte_offset;
} YamlEventReader;

/* The parser is closed when `arena` is released. */
YamlEventReader *yaml_events_open(Arena *arena, const Source *source, Findings *findings,
                                  YamlExcerpt excerpt);
/* Reads the next event. Returns false on an error, and on every call after one. */
bool yaml_events_advance(YamlEventReader *events);
/* Reads the next event, and returns whether it has `type`. */
static inline bool yaml_events_advance_and_match(YamlEventReader *events, yaml_event_type_t type) {
  return yaml_events_advance(events) && events->event.type == type;
}

SourceLocation yaml_events_get_location(YamlEventReader *events, yaml_mark_t mark);
/* Reports an error at the current event and stops parsing. `hint` may be nullptr. */
void yaml_events_report_error(YamlEventReader *events, const Rule *rule, const char *message,
                              const char *hint);

#endif
