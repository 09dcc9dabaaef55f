/* Parses and writes JSON, using cJSON. */
#ifndef ACCEL_SYNTAX_JSON_JSON_H
#define ACCEL_SYNTAX_JSON_JSON_H

#include "base/buffer_sink.h"
#include "document/findings.h"
#include "document/node.h"

/* Parses the entire document, with exact numbers and source locations. Reports a syntax error as a
 * finding and returns nullptr. */
Node *json_parse(Arena *arena, const Source *source, Findings *findings);
/* Like json_parse, but an error raises ACCEL_ERROR_INVALID with its location. */
Node *json_parse_or_raise(Arena *arena, const Source *source);

/* Like json_parse, but a large list that is the root, or a member of the root, becomes a
 * NODE_STREAM. An error in a stream is reported when iteration reaches it, and ends the iteration.
 * Call json_finish_streams afterwards to validate the streams that were not fully iterated.
 * A string with a NUL, which a plan may have in any attribute, becomes a NODE_UNKNOWN. */
Node *json_parse_streaming(Arena *arena, const Source *source, Findings *findings);
void json_finish_streams(Arena *arena, const Node *root);

/* The tag of a NODE_UNKNOWN that represents a string with a NUL. It is written as "\u0000". */
#define TAG_NUL_STRING "json.nul_string"

/* Writes `node` with no trailing newline: indented by two spaces if `is_indented`, otherwise on one
 * line. */
void json_write(Buffer *out, const Node *node, bool is_indented);
/* Like json_write with indentation, but flushes `out` to `sink`, if any, whenever it is full. */
void json_write_document(Buffer *out, const Node *node, const BufferSink *sink);

#endif
