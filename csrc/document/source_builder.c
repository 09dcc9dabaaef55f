#include "document/source_builder.h"

#include "base/strings.h"

SourceBuilder source_builder_make(Arena *arena, SourceLocation location) {
  return (SourceBuilder){.location = location_resolve(location), .text = buffer_make(arena)};
}

/* Returns whether the copy `segment` starts in its file where `previous` ends. */
static bool is_continuation(const SourceSegment *previous, const SourceSegment *segment) {
  return previous->kind == segment->kind && previous->origin.source == segment->origin.source &&
         (segment->kind == SEGMENT_COPY || segment->kind == SEGMENT_SHARED_COPY) &&
         previous->origin.offset + previous->origin.length == segment->origin.offset;
}

static void append_segment(SourceBuilder *builder, SourceSegment segment, const char *text,
                           size_t length) {
  if (!length) return;
  SourceMap *map = &builder->map;
  SourceSegment *last =
      map->segments.count ? &map->segments.items[map->segments.count - 1] : nullptr;
  segment.offset = (uint32_t)builder->text.length;
  if (last && is_continuation(last, &segment))
    last->origin.length += segment.origin.length;
  else
    *ARRAY_PUSH(builder->text.arena, &map->segments) = segment;
  map->has_unknown_segment |= segment.kind == SEGMENT_UNKNOWN;
  if (segment.kind == SEGMENT_UNKNOWN)
    buffer_append_char(&builder->text, SOURCE_UNKNOWN_MARKER);
  else
    buffer_append_bytes(&builder->text, text, length);
}

static void append_range(SourceBuilder *builder, SegmentKind kind, const Source *source,
                         size_t offset, size_t length) {
  const size_t end_offset = offset + length;
  if (!source->map) {
    SourceSegment segment = {.kind = kind, .origin = location_make(source, offset)};
    location_set_end(&segment.origin, end_offset);
    append_segment(builder, segment, source->text + offset, length);
    return;
  }
  const SourceMap *map = source->map;
  for (size_t i = source_map_find_segment(map, offset); offset < end_offset; i++) {
    SourceSegment segment = map->segments.items[i];
    size_t next_offset =
        i + 1 < map->segments.count ? map->segments.items[i + 1].offset : end_offset;
    if (next_offset > end_offset) next_offset = end_offset;
    if (segment.kind == SEGMENT_COPY) segment.kind = kind;
    if (segment.kind == SEGMENT_COPY || segment.kind == SEGMENT_SHARED_COPY) {
      segment.origin.offset += (uint32_t)offset - segment.offset;
      segment.origin.length = (uint32_t)(next_offset - offset);
    }
    append_segment(builder, segment, source->text + offset, next_offset - offset);
    offset = next_offset;
  }
}

void source_builder_append_copy(SourceBuilder *builder, const Source *source, size_t offset,
                                size_t length) {
  append_range(builder, SEGMENT_COPY, source, offset, length);
}

void source_builder_append_shared_copy(SourceBuilder *builder, const Source *source, size_t offset,
                                       size_t length) {
  append_range(builder, SEGMENT_SHARED_COPY, source, offset, length);
}

static SourceLocation resolve_origin(const SourceBuilder *builder, SourceLocation origin) {
  return origin.source ? location_resolve(origin) : builder->location;
}

void source_builder_append_unknown(SourceBuilder *builder, const char *description,
                                   const char *hint, SourceLocation origin) {
  Arena *arena = builder->text.arena;
  SourceSegment segment = {.kind = SEGMENT_UNKNOWN,
                           .origin = resolve_origin(builder, origin),
                           .description = string_copy(arena, description),
                           .hint = string_copy(arena, hint)};
  append_segment(builder, segment, nullptr, 1);
}

void source_builder_append_text(SourceBuilder *builder, const char *text, size_t length,
                                SourceLocation origin) {
  /* The nodes that a parser makes of the text would not be marked as sensitive. */
  if (origin.is_sensitive)
    source_builder_append_unknown(builder, "a sensitive value", nullptr, origin);
  else
    append_segment(
        builder,
        (SourceSegment){.kind = SEGMENT_SUBSTITUTED, .origin = resolve_origin(builder, origin)},
        text, length);
}

/* Returns the length of the escape sequence at `escape`, in a double-quoted string. */
static size_t measure_escape(const char *escape) {
  return escape[1] == 'x' ? 4 : escape[1] == 'u' ? 6 : escape[1] == 'U' ? 10 : 2;
}

/* Skips the anchor and the tag of the YAML scalar in [start, end). */
static const char *skip_node_properties(const char *start, const char *end) {
  while (start < end && (*start == '&' || *start == '!')) {
    start += strcspn(start, " \t\r\n");
    start += strspn(start, " \t\r\n");
  }
  return start < end ? start : end;
}

/* Returns the first byte of the content of the literal in [start, end). */
static const char *skip_literal_opening(const char *start, const char *end) {
  if (*start == '"' || *start == '\'') return start + 1;
  const char *newline = memchr(start, '\n', (size_t)(end - start));
  const bool has_header = *start == '|' || *start == '>' || string_strip_prefix(start, "<<");
  return has_header && newline ? newline + 1 : start;
}

void source_builder_append_literal(SourceBuilder *builder, const char *text,
                                   SourceLocation origin) {
  const Source *source = origin.source;
  const char *text_end = text + strlen(text);
  if (source && source->text && origin.length && !origin.is_sensitive) {
    const char *end = location_get_text(origin) + origin.length;
    const char *start = skip_node_properties(location_get_text(origin), end);
    const SegmentKind kind = origin.literal_syntax && !literal_is_shared(origin.literal_syntax)
                                 ? SEGMENT_COPY
                                 : SEGMENT_SHARED_COPY;
    for (const char *cursor = skip_literal_opening(start, end); *text && cursor < end;) {
      SourceLocation here = location_make(source, (size_t)(cursor - source->text));
      const bool is_escape = *start == '"' && *cursor == '\\';
      size_t text_length = 0;
      if (is_escape) {
        here.length = (uint32_t)measure_escape(cursor);
        if (cursor[1] != '\n' && cursor[1] != '\r')
          text_length = utf8_get_char_length(text, text_end);
        /* JSON writes a character outside the Basic Multilingual Plane as two escapes. */
        if (text_length == 4 && cursor[1] == 'u') here.length *= 2;
      } else if (*cursor == *text) {
        append_range(builder, kind, source, here.offset, 1);
        cursor++;
        text++;
        continue;
      } else if (char_is_space(*cursor) || strchr("'$%", *cursor)) {
        here.length = 1; /* Indentation, or the second of a doubled character. */
      } else if (char_is_space(*text)) {
        text_length = 1; /* A folded line break. */
      } else {
        break;
      }
      if (here.length > end - cursor) break;
      source_builder_append_text(builder, text, text_length, here);
      cursor += here.length;
      text += text_length;
    }
  }
  if (*text) source_builder_append_text(builder, text, (size_t)(text_end - text), origin);
}

const Source *source_builder_finish(SourceBuilder *builder) {
  Arena *arena = builder->text.arena;
  /* Every location needs a segment, even in an empty text. */
  if (!builder->map.segments.count)
    *ARRAY_PUSH(arena, &builder->map.segments) =
        (SourceSegment){.kind = SEGMENT_SUBSTITUTED, .origin = builder->location};
  SourceMap *map = ARENA_NEW(arena, SourceMap);
  *map = builder->map;
  Source *source = ARENA_NEW(arena, Source);
  *source = (Source){.name = builder->location.source->name,
                     .text = buffer_get_string(&builder->text),
                     .length = builder->text.length,
                     .file = builder->location.source,
                     .map = map};
  return source;
}
