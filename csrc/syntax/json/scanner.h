/* Scans JSON text for what cJSON does not report: value locations, the source text of numbers,
 * invalid JSON that cJSON accepts, and the cause of a parse error. */
#ifndef ACCEL_SYNTAX_JSON_SCANNER_H
#define ACCEL_SYNTAX_JSON_SCANNER_H

#include "base/simd.h"
#include "document/findings.h"

typedef struct {
  const Source *source;
  Findings *findings;
  const char *cursor; /* The text is NUL-terminated, so no bounds check is needed. */
  const char *text_end;
  bool has_failed;
  bool allows_nul;             /* A string may contain \u0000. */
  const char *last_nul_escape; /* The last one that was scanned, or nullptr. */
} JsonScanner;

static inline JsonScanner json_scanner_make(const Source *source, Findings *findings,
                                            bool allows_nul) {
  return (JsonScanner){source, findings, source->text, source->text + source->length,
                       .allows_nul = allows_nul};
}

static inline SourceLocation json_get_location(const JsonScanner *scanner) {
  return location_make(scanner->source, (size_t)(scanner->cursor - scanner->source->text));
}

/* Returns the first character at or after `position` that is not whitespace. */
static inline const char *json_find_token(const JsonScanner *scanner, const char *position) {
  if ((unsigned char)*position > ' ') return position;
  if (*position == ' ') position++; /* Fast path: one space after a colon. */
  while ((unsigned char)*position <= ' ') {
    ByteVector bytes = byte_vector_load(position, scanner->text_end);
    unsigned whitespace_mask =
        BYTE_VECTOR_BITMASK((bytes == ' ') | (bytes == '\n') | (bytes == '\t') | (bytes == '\r'));
    if (!(whitespace_mask & 1)) break;
    position += __builtin_ctz(~whitespace_mask);
  }
  return position;
}

static inline void json_skip_whitespace(JsonScanner *scanner) {
  scanner->cursor = json_find_token(scanner, scanner->cursor);
}

/* Returns the first quote, backslash or control character at or after `position`. */
static inline const char *json_find_string_special_char(const JsonScanner *scanner,
                                                        const char *position) {
  for (;; position += BYTE_VECTOR_SIZE) {
    ByteVector bytes = byte_vector_load(position, scanner->text_end);
    unsigned special_mask = BYTE_VECTOR_BITMASK((bytes == '"') | (bytes == '\\') | (bytes < ' '));
    if (special_mask) return position + __builtin_ctz(special_mask);
  }
}

/* Reports an error at the cursor, unless one was already reported. Returns false. */
bool json_report_error(JsonScanner *scanner, const Rule *rule, const char *message,
                       const char *hint);

/* Each returns the end of a token that cJSON accepted. If it is invalid JSON, reports an error and
 * returns nullptr. They may move the cursor. */
const char *json_find_number_end(JsonScanner *scanner, const char *start);
const char *json_find_escaped_string_end(JsonScanner *scanner, const char *position);
static inline const char *json_find_string_end(JsonScanner *scanner, const char *start) {
  const char *special = json_find_string_special_char(scanner, start + 1);
  return *special == '"' ? special + 1 : json_find_escaped_string_end(scanner, special);
}

/* Returns the position after the ']' that matches the '[' at `start`, or nullptr. The content is
 * not validated. */
const char *json_find_list_end(const char *start, const char *text_end);

/* Reports why parsing failed at or just before the cursor. `parse_start` is where parsing began. */
void json_diagnose_error(JsonScanner *scanner, const char *parse_start);

#endif
