/* The map from the text of a derived source, such as a here-document, to the files that it came
 * from. document/source_builder.h builds one. */
#ifndef ACCEL_DOCUMENT_SOURCE_MAP_H
#define ACCEL_DOCUMENT_SOURCE_MAP_H

#include "document/node.h"

/* The text of a SEGMENT_UNKNOWN. It is invalid in UTF-8, so no file contains it. */
constexpr char SOURCE_UNKNOWN_MARKER = '\xFF';

typedef enum : uint8_t {
  SEGMENT_COPY,        /* The bytes of `origin`, which only this text uses. */
  SEGMENT_SHARED_COPY, /* The bytes of `origin`, such as a variable's value. */
  SEGMENT_SUBSTITUTED, /* Other bytes, all of which are located at `origin`. */
  SEGMENT_UNKNOWN,
} SegmentKind;

/* A segment ends where the next one starts. */
typedef struct {
  uint32_t offset;
  SegmentKind kind;
  SourceLocation origin;   /* Never in a derived source. */
  const char *description; /* For SEGMENT_UNKNOWN, as in node_new_unknown; so is `hint`. */
  const char *hint;
} SourceSegment;

typedef struct SuppressionComments SuppressionComments;

struct SourceMap {
  ARRAY(SourceSegment) segments;
  bool has_unknown_segment;
  bool has_tracked_comments; /* `suppression_comments` was searched for unused directives. */
  /* The directives in the derived text, which need not be comments of the file. May be nullptr. */
  const SuppressionComments *suppression_comments;
};

/* Returns the index of the segment that contains `offset`. `map` must have a segment. */
size_t source_map_find_segment(const SourceMap *map, size_t offset);

/* Returns an unknown node for the first unknown segment in the range of `location`, or nullptr if
 * there is none. The node is located at that segment. Accepts a location in any source. */
Node *location_find_unknown(Arena *arena, SourceLocation location);

/* Makes each scalar unknown that contains an unknown segment of its derived source, and each map
 * that has such a key. */
void node_mark_unknown_values(Arena *arena, Node *node);

/* Returns a copy of the derived `source` that borrows only the files that it came from. Each
 * SOURCE_UNKNOWN_MARKER in its text is replaced with `unknown_marker`. */
Source *source_clone_derived(Arena *arena, const Source *source, char unknown_marker);

#endif
