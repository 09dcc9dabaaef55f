/* Source text, and locations in it. */
#ifndef ACCEL_DOCUMENT_SOURCE_H
#define ACCEL_DOCUMENT_SOURCE_H

#include "base/buffer.h"
#include "document/key_path.h"

/* Findings quote a non-public source only where a pool uses it. */
typedef enum : uint8_t {
  SOURCE_PUBLIC,
  SOURCE_PARTLY_SENSITIVE, /* Some of its values may be declared sensitive. */
  SOURCE_PRIVATE_DATA,     /* Variables or data, in which any key may contain a secret. */
} SourcePrivacy;

typedef struct Source Source;
typedef struct SourceMap SourceMap;

/* The text of a file or, if `map` is set, a derived source: a document that a file embeds. */
struct Source {
  const char *name;
  const char
      *text; /* NUL-terminated, without a byte order mark. nullptr if only the name is known. */
  size_t length;
  /* Set if `text` is invalid UTF-8 or contains a NUL: the message, and the offset of the first
   * invalid byte. */
  const char *encoding_error;
  size_t encoding_error_offset;
  SourcePrivacy privacy; /* Unused in a derived source, which has the privacy of its `file`. */
  bool is_table; /* `text` was generated from a Lua table, so it has key paths instead of lines. */
  bool is_in_store;   /* `text` is in the arena of the operation's SourceStore. */
  const Source *file; /* For a derived source, the one that embeds it, which is not derived. */
  SourceMap *map;
};

static inline const Source *source_get_file(const Source *source) {
  return source->file ? source->file : source;
}

/* Sets `source->privacy` to `privacy` if that is stricter. No other member may change after the
 * source is read. */
static inline void source_increase_privacy(const Source *source, SourcePrivacy privacy) {
  source = source_get_file(source);
  if (privacy > source->privacy) ((Source *)source)->privacy = privacy;
}

static inline bool source_is_private(const Source *source) {
  return source && source_get_file(source)->privacy != SOURCE_PUBLIC;
}

/* The syntax of a literal that a fix may replace. A computed value has LITERAL_NONE. */
typedef uint8_t LiteralSyntax;
enum : LiteralSyntax {
  LITERAL_NONE,
  LITERAL_JSON,
  LITERAL_YAML,
  LITERAL_YAML_BLOCK, /* A block scalar. Only the document that it embeds is editable. */
  LITERAL_HCL,
  LITERAL_HCL_JSON, /* A JSON string that HCL reads as a template. */
  LITERAL_SHELL,    /* Part of a word, without its quotes. */
  LITERAL_LUA,
  /* A flag on any of the others. The literal is reached through a variable, an alias or a function,
   * so other values may depend on it. */
  LITERAL_SHARED = 1 << 3,
};

static inline LiteralSyntax literal_mark_shared(LiteralSyntax syntax) {
  return syntax ? syntax | LITERAL_SHARED : LITERAL_NONE;
}
static inline bool literal_is_shared(LiteralSyntax syntax) { return syntax & LITERAL_SHARED; }
/* Returns `syntax` without LITERAL_SHARED. */
static inline LiteralSyntax literal_get_syntax(LiteralSyntax syntax) {
  return syntax & (LITERAL_SHARED - 1);
}

/* A range of bytes or, if `line` is not 0, only a line number. Zero-initialised means no location.
 */
typedef struct {
  const Source *source;
  uint32_t offset;
  uint32_t length; /* 0 if only the start is known. */
  uint32_t line;
  LiteralSyntax literal_syntax;
  bool is_scalar; /* The range is one key or scalar, so it contains no other value. */
  /* The value at this location must not be shown. Each node and finding that takes its location
   * from the value inherits the flag. */
  bool is_sensitive;
  /* Orders the calls that stated the values of a Lua pool or workload: 0 is the call that created
   * it, and a higher number is an earlier template. It is 0 in any other input. */
  uint8_t inheritance_depth;
} SourceLocation;

/* Returns the location of the value that was stated later, or `a` if neither was. */
static inline SourceLocation location_get_later(SourceLocation a, SourceLocation b) {
  return b.source && b.inheritance_depth < a.inheritance_depth ? b : a;
}

static inline SourceLocation location_make(const Source *source, size_t offset) {
  return (SourceLocation){.source = source, .offset = (uint32_t)offset};
}

/* Returns the location of [start, end), which is part of the text of `source`. */
static inline SourceLocation location_from_range(const Source *source, const char *start,
                                                 const char *end) {
  return (SourceLocation){.source = source,
                          .offset = (uint32_t)(start - source->text),
                          .length = (uint32_t)(end - start)};
}

static inline SourceLocation location_from_source(const Source *source) {
  return (SourceLocation){.source = source, .length = (uint32_t)source->length};
}

/* Returns the text of the source from `location` on. */
static inline const char *location_get_text(SourceLocation location) {
  return location.source->text + location.offset;
}

/* Makes `location` end before `end_offset`. */
static inline void location_set_end(SourceLocation *location, size_t end_offset) {
  location->length = end_offset > location->offset ? (uint32_t)end_offset - location->offset : 0;
}

/* Like location_set_end, for a key or a scalar. */
static inline void location_set_scalar_end(SourceLocation *location, size_t end_offset,
                                           LiteralSyntax literal_syntax) {
  location_set_end(location, end_offset);
  location->literal_syntax = literal_syntax;
  location->is_scalar = true;
}

/* Returns the location in a file that corresponds to `location`, which may be in a derived source.
 * It has a `literal_syntax` only if its range is a copy of that literal and nothing else. */
SourceLocation location_resolve(SourceLocation location);

static inline bool location_contains(SourceLocation outer, SourceLocation inner) {
  return outer.source == inner.source && outer.offset <= inner.offset &&
         inner.offset + inner.length <= outer.offset + outer.length;
}

/* Returns the location of a whole file or directory, which need not have been read. Copies `path`.
 */
SourceLocation location_from_path(Arena *arena, const char *path);

/* Copies `bytes`. UTF-16 with a byte order mark is converted to UTF-8. */
Source *source_from_bytes(Arena *arena, const char *name, const char *bytes, size_t length);
/* Like source_from_bytes, but borrows `text`, which must be NUL-terminated. */
Source *source_decode(Arena *arena, const char *name, const char *text, size_t length);
/* Reverses source_decode: appends the text of `source` in the encoding of `original_bytes`, with
 * their byte order mark. */
void source_encode(Buffer *out, const Source *source, const char *original_bytes);
/* Reads a file, or standard input for "-". Raises ACCEL_ERROR_IO. */
Source *source_read(Arena *arena, const char *path);

/* Converts locations to line and column numbers in their files. It caches its position, so
 * locations in source order take one pass in total. Zero-initialise it before use. */
typedef struct {
  const Source *source;
  size_t offset;
  size_t line_start_offset;
  uint32_t line;   /* 1-based; 0 for no location. */
  uint32_t column; /* 1-based, in characters. For a line-only location, the first non-blank one. */
  KeyPathScanner *key_path_scanner; /* For a table; created on demand. */
} Locator;

void locator_seek(Locator *locator, SourceLocation location);
/* Returns nullptr unless the locator is inside a table. `arena` must outlive `locator`. */
const char *locator_format_key_path(Arena *arena, Locator *locator);

/* Converts offsets in one source to line numbers, in constant time and in any order. */
typedef struct LineIndex LineIndex;

/* `source` must have text. */
const LineIndex *line_index_new(Arena *arena, const Source *source);
/* Returns the 1-based line that contains `offset`. */
uint32_t line_index_find_line(const LineIndex *index, size_t offset);

/* Returns the exclusive end of the range that a finding at `location` covers: all of a scalar, the
 * first line of any other range, the text of a line-only location, or else the word or character at
 * the start. `start` must be at `location`. The result's `line` is 0 if the range is empty. */
Locator locator_find_range_end(const Locator *start, SourceLocation location);

/* Returns the locator's line, or nullptr if it is blank or too long. For a private source, also
 * returns nullptr if the line has any value other than a scalar at the locator. */
const char *locator_get_excerpt(Arena *arena, const Locator *locator);

/* Returns "file:line:column" or "table: key path", for an error message. */
const char *location_format(Arena *arena, SourceLocation location);

#endif
