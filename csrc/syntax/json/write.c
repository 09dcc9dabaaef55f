#include <cjson/cJSON.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "base/number.h"
#include "base/strings.h"
#include "syntax/json/json.h"

/* Appends `text` with DEL and non-ASCII control characters escaped. cJSON leaves them unescaped,
 * and a terminal would interpret them. */
static void append_escaping_controls(Buffer *out, const char *text) {
  for (const char *end = text + strlen(text); text < end;) {
    size_t length = utf8_get_char_length(text, end);
    uint32_t control_code = *text == 0x7F ? 0x7F : utf8_decode_non_ascii_control(text, length);
    if (!length)
      buffer_append_string(out, "\\ufffd");
    else if (control_code)
      buffer_append_format(out, "\\u%04x", control_code);
    else
      buffer_append_bytes(out, text, length);
    text += length ? length : 1;
  }
}

static void write_string(Buffer *out, const char *text) {
  size_t length = 0;
  bool is_ascii = true;
  for (; text[length]; length++) is_ascii &= (unsigned char)text[length] < 0x7F;
  size_t capacity = length * strlen("\\u0000") + 8;
  cJSON value = {.type = cJSON_String, .valuestring = (char *)text};
  char *quoted_text = is_ascii ? buffer_reserve(out, capacity) : arena_alloc(out->arena, capacity);
  if (capacity > INT_MAX || !cJSON_PrintPreallocated(&value, quoted_text, (int)capacity, false))
    RAISE_ERROR(out->arena, ACCEL_ERROR_MEMORY, "a string is too long for JSON");
  if (is_ascii)
    out->length += strlen(quoted_text);
  else
    append_escaping_controls(out, quoted_text);
}

/* A string that was already written. Keys, and many values, repeat at one address. */
typedef struct {
  const char *text;
  size_t offset, length; /* Of its quoted form in the output. */
} WrittenString;

enum { WRITTEN_STRING_COUNT = 251 }; /* A prime, since the addresses are aligned. */

typedef struct {
  Buffer *out;
  WrittenString *strings_by_address; /* nullptr for compact output, which is usually short. */
  const BufferSink *sink;            /* May be nullptr. */
} JsonWriter;

static void write_cached_string(JsonWriter *writer, const char *text) {
  Buffer *out = writer->out;
  if (!writer->strings_by_address) {
    write_string(out, text);
    return;
  }
  WrittenString *written = &writer->strings_by_address[(uintptr_t)text % WRITTEN_STRING_COUNT];
  if (written->text == text) {
    char *end = buffer_reserve(out, written->length);
    memcpy(end, out->data + written->offset, written->length);
    out->length += written->length;
    return;
  }
  const size_t offset = out->length;
  write_string(out, text);
  *written = (WrittenString){.text = text, .offset = offset, .length = out->length - offset};
}

static void write_line_break(Buffer *out, int depth) {
  if (depth < 0) return;
  buffer_append_char(out, '\n');
  buffer_append_repeated(out, ' ', 2 * (size_t)depth);
}

/* Writes `node`, on one line if `depth` is negative. Uses cJSON only for strings, because cJSON
 * rounds numbers and indents with tabs. */
static void write_value(JsonWriter *writer, const Node *node, int depth) {
  Buffer *out = writer->out;
  bool is_map = node->kind == NODE_MAP;
  int child_depth = depth < 0 ? depth : depth + 1;
  switch (node->kind) {
  case NODE_STRING: write_cached_string(writer, node->text); break;
  case NODE_BOOLEAN: buffer_append_string(out, node->boolean ? "true" : "false"); break;
  case NODE_INTEGER: buffer_append_format(out, "%" PRId64, node->integer); break;
  case NODE_FLOAT:
    buffer_append_string(
        out, isfinite(node->float_value) ? float_format(out->arena, node->float_value) : "null");
    break;
  case NODE_LIST:
  case NODE_MAP:
    buffer_append_char(out, is_map ? '{' : '[');
    NODE_FOREACH (item, node) {
      write_line_break(out, child_depth);
      if (is_map) write_cached_string(writer, item->key);
      if (is_map) buffer_append_string(out, depth < 0 ? ":" : ": ");
      write_value(writer, item, child_depth);
      if (item->next) buffer_append_char(out, ',');
      if (!is_map && buffer_flush_if_full(out, writer->sink))
        memset(writer->strings_by_address, 0, WRITTEN_STRING_COUNT * sizeof(WrittenString));
    }
    if (node->first) write_line_break(out, depth);
    buffer_append_char(out, is_map ? '}' : ']');
    break;
  default:
    buffer_append_string(out, string_equal(node->tag, TAG_NUL_STRING) ? "\"\\u0000\"" : "null");
  }
}

void json_write_document(Buffer *out, const Node *node, const BufferSink *sink) {
  write_value(&(JsonWriter){out, (WrittenString[WRITTEN_STRING_COUNT]){}, sink}, node, 0);
}

void json_write(Buffer *out, const Node *node, bool is_indented) {
  if (is_indented)
    json_write_document(out, node, nullptr);
  else
    write_value(&(JsonWriter){.out = out}, node, -1);
}
