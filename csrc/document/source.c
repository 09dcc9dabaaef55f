#include "document/source.h"

#include <iconv.h>

#include "base/files.h"
#include "base/simd.h"
#include "base/strings.h"

static bool has_prefix(const Source *source, const char *prefix, size_t length) {
  return source->length >= length && memcmp(source->text, prefix, length) == 0;
}

typedef struct {
  char *bytes; /* NUL-terminated. */
  size_t length;
  bool is_complete; /* False if the conversion stopped at an invalid sequence. */
} ConvertedText;

/* Between UTF-8 and UTF-16, no character grows to more than twice its size. */
static ConvertedText convert_encoding(Arena *arena, const Source *source, const char *from,
                                      const char *to) {
  size_t input_remaining = source->length, output_remaining = input_remaining * 2;
  char *input = (char *)source->text, *bytes = arena_alloc(arena, output_remaining + 1),
       *end = bytes;
  iconv_t converter = iconv_open(to, from);
  if ((intptr_t)converter == -1)
    RAISE_ERROR(arena, ACCEL_ERROR_IO, "%s: this system cannot convert UTF-16", source->name);
  iconv(converter, &input, &input_remaining, &end, &output_remaining);
  iconv_close(converter);
  *end = '\0';
  return (ConvertedText){bytes, (size_t)(end - bytes), !input_remaining};
}

static void convert_from_utf16(Arena *arena, Source *source) {
  const ConvertedText text = convert_encoding(arena, source, "UTF-16", "UTF-8");
  source->text = text.bytes;
  source->length = source->encoding_error_offset = text.length;
  if (!text.is_complete)
    source->encoding_error = "the text starts as UTF-16 but is invalid or truncated here";
}

/* Returns the length of a prefix that has only ASCII characters other than NUL. */
static size_t measure_ascii_text(const Source *source) {
  const char *cursor = source->text, *end = cursor + source->length;
  while (!BYTE_VECTOR_BITMASK((ByteVector)(byte_vector_load(cursor, end) - 1) >= 0x7F))
    cursor += BYTE_VECTOR_SIZE;
  return (size_t)(cursor - source->text);
}

static void detect_encoding_error(Source *source) {
  const size_t ascii_length = measure_ascii_text(source),
               rest_length = source->length - ascii_length;
  const char *rest = source->text + ascii_length;
  const size_t valid_length = utf8_get_valid_length(rest, rest_length);
  const char *nul = memchr(rest, '\0', valid_length);
  source->encoding_error_offset = ascii_length + (nul ? (size_t)(nul - rest) : valid_length);
  if (nul)
    source->encoding_error =
        "the text contains a NUL byte: it is binary, or UTF-16 without a byte order mark";
  else if (valid_length < rest_length)
    source->encoding_error = "the text is not UTF-8: it may be saved as Windows-1252 or Latin-1";
}

Source *source_decode(Arena *arena, const char *name, const char *text, size_t length) {
  Source *source = ARENA_NEW(arena, Source);
  *source = (Source){.name = string_copy(arena, name), .text = text, .length = length};
  if (has_prefix(source, "\xFF\xFE\0\0", 4) || has_prefix(source, "\0\0\xFE\xFF", 4)) {
    source->encoding_error = "the text is UTF-32";
  } else if (has_prefix(source, "\xFF\xFE", 2) || has_prefix(source, "\xFE\xFF", 2)) {
    convert_from_utf16(arena, source);
  } else if (has_prefix(source, "\xEF\xBB\xBF", 3)) {
    source->text += 3;
    source->length -= 3;
  }
  if (!source->encoding_error) detect_encoding_error(source);
  return source;
}

void source_encode(Buffer *out, const Source *source, const char *original_bytes) {
  const bool is_big_endian = string_strip_prefix(original_bytes, "\xFE\xFF");
  if (is_big_endian || string_strip_prefix(original_bytes, "\xFF\xFE")) {
    const ConvertedText text =
        convert_encoding(out->arena, source, "UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
    buffer_append_bytes(out, original_bytes, 2);
    buffer_append_bytes(out, text.bytes, text.length);
    return;
  }
  if (string_strip_prefix(original_bytes, "\xEF\xBB\xBF"))
    buffer_append_bytes(out, original_bytes, 3);
  buffer_append_bytes(out, source->text, source->length);
}

Source *source_from_bytes(Arena *arena, const char *name, const char *bytes, size_t length) {
  file_check_size(arena, name, length);
  return source_decode(arena, name, string_copy_slice(arena, bytes, length), length);
}

Source *source_read(Arena *arena, const char *path) {
  size_t length;
  const char *bytes = file_read(arena, path, &length);
  return source_decode(arena, string_equal(path, "-") ? "<stdin>" : path, bytes, length);
}

SourceLocation location_from_path(Arena *arena, const char *path) {
  Source *source = ARENA_NEW(arena, Source);
  source->name = string_copy(arena, path);
  return (SourceLocation){.source = source};
}

static uint32_t count_newlines(const char *start, const char *end) {
  uint32_t newline_count = 0;
  while (start < end) {
    ByteVector counts = {};
    for (int i = 0; i < BYTE_VECTOR_MAX_SUMMED_VALUE && start < end; i++) {
      counts -= (ByteVector)(byte_vector_load(start, end) == '\n');
      start += end - start < BYTE_VECTOR_SIZE ? end - start : BYTE_VECTOR_SIZE;
    }
    newline_count += byte_vector_sum(counts);
  }
  return newline_count;
}

enum { LINE_INDEX_STRIDE = 256 };

struct LineIndex {
  const Source *source;
  const uint32_t *lines; /* The line at each offset that is a multiple of LINE_INDEX_STRIDE. */
};

const LineIndex *line_index_new(Arena *arena, const Source *source) {
  size_t entry_count = source->length / LINE_INDEX_STRIDE + 1;
  uint32_t *lines = ARENA_ARRAY(arena, uint32_t, entry_count);
  lines[0] = 1;
  for (size_t i = 1; i < entry_count; i++) {
    const char *end = source->text + i * LINE_INDEX_STRIDE;
    lines[i] = lines[i - 1] + count_newlines(end - LINE_INDEX_STRIDE, end);
  }
  LineIndex *index = ARENA_NEW(arena, LineIndex);
  *index = (LineIndex){source, lines};
  return index;
}

uint32_t line_index_find_line(const LineIndex *index, size_t offset) {
  if (offset > index->source->length) offset = index->source->length;
  const char *end = index->source->text + offset;
  return index->lines[offset / LINE_INDEX_STRIDE] +
         count_newlines(end - offset % LINE_INDEX_STRIDE, end);
}

static bool advance_line(Locator *locator) {
  const char *text = locator->source->text;
  const char *end = memchr(text + locator->offset, '\n', locator->source->length - locator->offset);
  if (!end) return false;
  locator->offset = locator->line_start_offset = (size_t)(end + 1 - text);
  locator->line++;
  locator->column = 1;
  return true;
}

/* Advances to the start of the line that contains `target_offset`. */
static void advance_to_line(Locator *locator, size_t target_offset) {
  const char *text = locator->source->text, *start = text + locator->offset;
  const char *last_newline = memrchr(start, '\n', target_offset - locator->offset);
  if (!last_newline) return;
  locator->line += count_newlines(start, last_newline + 1);
  locator->offset = locator->line_start_offset = (size_t)(last_newline + 1 - text);
  locator->column = 1;
}

void locator_seek(Locator *locator, SourceLocation location) {
  location = location_resolve(location);
  const Source *source = location.source;
  if (!source || !source->text) {
    *locator = (Locator){.line = location.line, .column = location.line > 0};
    return;
  }
  if (source->is_table) {
    if (source != locator->source) *locator = (Locator){.source = source};
    locator->offset = location.offset;
    return;
  }
  bool is_backward =
      location.line ? location.line < locator->line : location.offset < locator->offset;
  if (source != locator->source || is_backward)
    *locator = (Locator){.source = source, .line = 1, .column = 1};
  size_t target_offset = location.offset < source->length ? location.offset : source->length;
  if (location.line) {
    while (locator->line < location.line && advance_line(locator)) continue;
    locator->offset = locator->line_start_offset;
    locator->column = 1;
    target_offset = locator->offset + strspn(source->text + locator->offset, " \t");
  }
  advance_to_line(locator, target_offset);
  locator->column +=
      (uint32_t)utf8_count_chars(source->text + locator->offset, target_offset - locator->offset);
  locator->offset = target_offset;
}

const char *locator_format_key_path(Arena *arena, Locator *locator) {
  if (!locator->source || !locator->source->is_table) return nullptr;
  if (!locator->key_path_scanner)
    locator->key_path_scanner = key_path_scanner_new(arena, locator->source->text);
  return key_path_scanner_format(arena, locator->key_path_scanner, locator->offset);
}

static size_t measure_token(const char *start, size_t max_length) {
  size_t length = 0;
  while (char_is_word(start[length]) || start[length] == '-') length++;
  return length || !max_length ? length : utf8_get_char_length(start, start + max_length);
}

static size_t measure_range(const char *start, size_t max_length, SourceLocation location) {
  size_t length = location.line     ? max_length
                  : location.length ? location.length
                                    : measure_token(start, max_length);
  if (length > max_length) length = max_length;
  const LiteralSyntax syntax = literal_get_syntax(location.literal_syntax);
  if (syntax && syntax != LITERAL_YAML_BLOCK) return length;
  const char *newline = location.is_scalar ? nullptr : memchr(start, '\n', length);
  if (newline) length = (size_t)(newline - start);
  while (length && char_is_space(start[length - 1])) length--;
  return length;
}

Locator locator_find_range_end(const Locator *start, SourceLocation location) {
  const Source *source = start->source;
  if (!source || source->encoding_error || source->is_table) return (Locator){};
  size_t length =
      measure_range(source->text + start->offset, source->length - start->offset, location);
  if (!length) return (Locator){};
  Locator end = *start;
  locator_seek(&end, location_make(source, start->offset + length));
  return end;
}

/* Skips a quoted string or a bare word, as HCL, JSON and YAML write them. */
static const char *skip_scalar(const char *start) {
  const char *end = start;
  if (*start != '"' && *start != '\'') {
    while (char_is_word(*end) || (*end && strchr("-./", *end))) end++;
    return end;
  }
  for (end++; *end && *end != *start; end++) end += *end == '\\' && end[1];
  return *end ? end + 1 : start;
}

/* Returns whether `line` is `key = scalar`, `key: scalar` or only a scalar, with the scalar at
 * `value_start`. */
static bool is_only_value_on_line(const char *line, const char *value_start) {
  const char *cursor = line + strspn(line, " \t-");
  if (cursor < value_start) {
    cursor = skip_scalar(cursor);
    cursor += strspn(cursor, " \t");
    if (*cursor != '=' && *cursor != ':') return false;
    cursor += 1 + strspn(cursor + 1, " \t");
  }
  if (cursor != value_start) return false;
  cursor = skip_scalar(value_start);
  return !cursor[strspn(cursor, " \t,{[")];
}

const char *locator_get_excerpt(Arena *arena, const Locator *locator) {
  enum { MAX_EXCERPT_LENGTH = 200 };
  const Source *source = locator->source;
  if (!source || source->encoding_error || source->is_table) return nullptr;
  const char *start = source->text + locator->line_start_offset;
  size_t length = 0, value_offset = locator->offset - locator->line_start_offset;
  while (length <= MAX_EXCERPT_LENGTH && start[length] && start[length] != '\n') length++;
  if (length > MAX_EXCERPT_LENGTH) return nullptr;
  while (length && char_is_space(start[length - 1])) length--;
  if (!length) return nullptr;
  const char *line = string_copy_slice(arena, start, length);
  if (!source_is_private(source)) return line;
  return value_offset < length && is_only_value_on_line(line, line + value_offset) ? line : nullptr;
}

const char *location_format(Arena *arena, SourceLocation location) {
  Locator locator = {};
  locator_seek(&locator, location);
  const char *name = location.source ? location.source->name : "<input>";
  const char *key_path = locator_format_key_path(arena, &locator);
  if (key_path) return string_format(arena, "%s: %s", name, key_path);
  if (location.line) return string_format(arena, "%s:%u", name, location.line);
  return locator.line ? string_format(arena, "%s:%u:%u", name, locator.line, locator.column) : name;
}
