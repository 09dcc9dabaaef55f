#include "document/source_map.h"

#include "base/strings.h"

size_t source_map_find_segment(const SourceMap *map, size_t offset) {
  size_t low = 0, high = map->segments.count;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(map->segments.items[middle].offset <= offset ? &low : &high) = middle;
  }
  return low;
}

static bool is_copy(const SourceSegment *segment) {
  return segment->kind == SEGMENT_COPY || segment->kind == SEGMENT_SHARED_COPY;
}

/* Returns the file offset that corresponds to the derived `end_offset`, or the end of the origin of
 * `segment` if that comes first. */
static size_t get_origin_end(const SourceSegment *segment, size_t end_offset) {
  size_t length = segment->origin.length;
  if (is_copy(segment) && end_offset - segment->offset < length)
    length = end_offset - segment->offset;
  return segment->origin.offset + length;
}

SourceLocation location_resolve(SourceLocation location) {
  const SourceMap *map = location.source ? location.source->map : nullptr;
  if (!map) return location;
  const SourceSegment *first = &map->segments.items[source_map_find_segment(map, location.offset)],
                      *segments_end = map->segments.items + map->segments.count;
  const size_t end_offset = (size_t)location.offset + location.length;
  SourceLocation resolved = first->origin;
  if (is_copy(first)) resolved.offset += location.offset - first->offset;
  size_t origin_end = get_origin_end(first, end_offset);
  const SourceSegment *next = first + 1;
  const bool is_one_segment = next == segments_end || next->offset >= end_offset;
  /* The range ends before a value that is written elsewhere. */
  for (; next < segments_end && next->offset < end_offset; next++) {
    if (next->origin.source != resolved.source || next->origin.offset < origin_end ||
        first->kind == SEGMENT_SHARED_COPY || next->kind == SEGMENT_SHARED_COPY)
      break;
    origin_end = get_origin_end(next, end_offset);
  }
  location_set_end(&resolved, origin_end);
  resolved.literal_syntax =
      is_one_segment && is_copy(first) ? location.literal_syntax : LITERAL_NONE;
  if (first->kind == SEGMENT_SHARED_COPY)
    resolved.literal_syntax = literal_mark_shared(resolved.literal_syntax);
  resolved.is_scalar = location.is_scalar && is_one_segment && is_copy(first);
  resolved.is_sensitive |= location.is_sensitive;
  return resolved;
}

Node *location_find_unknown(Arena *arena, SourceLocation location) {
  const SourceMap *map = location.source ? location.source->map : nullptr;
  if (!map || !map->has_unknown_segment) return nullptr;
  for (size_t i = source_map_find_segment(map, location.offset); i < map->segments.count; i++) {
    const SourceSegment *segment = &map->segments.items[i];
    if (segment->offset >= (size_t)location.offset + location.length) break;
    if (segment->kind != SEGMENT_UNKNOWN) continue;
    Node *unknown = node_new_unknown(arena, segment->description, segment->hint);
    unknown->location = location_make(location.source, segment->offset);
    location_set_scalar_end(&unknown->location, segment->offset + 1, LITERAL_NONE);
    return unknown;
  }
  return nullptr;
}

Source *source_clone_derived(Arena *arena, const Source *source, char unknown_marker) {
  char *text = string_copy_slice(arena, source->text, source->length);
  SourceMap *map = ARENA_NEW(arena, SourceMap);
  map->has_unknown_segment = source->map->has_unknown_segment;
  map->segments.count = map->segments.capacity = source->map->segments.count;
  map->segments.items = ARENA_ARRAY(arena, SourceSegment, map->segments.count);
  for (size_t i = 0; i < map->segments.count; i++) {
    SourceSegment *segment = &map->segments.items[i];
    *segment = source->map->segments.items[i];
    segment->description = string_copy(arena, segment->description);
    segment->hint = string_copy(arena, segment->hint);
    if (segment->kind == SEGMENT_UNKNOWN) text[segment->offset] = unknown_marker;
  }
  Source *clone = ARENA_NEW(arena, Source);
  *clone = *source;
  clone->text = text;
  clone->map = map;
  return clone;
}

void node_mark_unknown_values(Arena *arena, Node *node) {
  if (node->kind == NODE_STREAM) node_replace(node, *node_materialize_stream(arena, node));
  const Node *unknown =
      node_is_container(node) ? nullptr : location_find_unknown(arena, node->location);
  for (Node *item = node_get_first_child(node); item && !unknown; item = item->next) {
    if (item->key_offset) unknown = location_find_unknown(arena, node_get_key_location(item));
    node_mark_unknown_values(arena, item);
  }
  if (unknown) node_replace(node, *unknown);
}
