#include "dialects/lua/literal.h"

#include "base/number.h"
#include "base/strings.h"
#include "syntax/lua/scanner.h"

/* Returns whether `code_point` is a control character, a line separator or a bidirectional control,
 * which could change how a line is displayed. */
static bool is_nonprintable(uint32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7F && code_point < 0xA0) ||
         (code_point >= 0x2028 && code_point <= 0x202E) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

void literal_write_string(Buffer *out, const char *text, size_t length) {
  const char *end = text + length;
  buffer_append_char(out, '"');
  for (size_t char_length; text < end; text += char_length ? char_length : 1) {
    char_length = utf8_get_char_length(text, end);
    uint32_t code_point =
        (unsigned char)*text & (char_length > 1 ? 0xFFU >> (char_length + 1) : 0xFFU);
    for (size_t i = 1; i < char_length; i++)
      code_point = code_point << 6 | ((unsigned char)text[i] & 0x3FU);
    if (code_point == '"' || code_point == '\\' || code_point == '\n')
      buffer_append_format(out, "\\%c", code_point == '\n' ? 'n' : *text);
    else if (!char_length || is_nonprintable(code_point))
      buffer_append_format(out, char_length > 1 ? "\\u{%X}" : "\\x%02X", code_point);
    else
      buffer_append_bytes(out, text, char_length);
  }
  buffer_append_char(out, '"');
}

void literal_write_scalar(Buffer *out, const Node *value) {
  if (value->kind == NODE_STRING) {
    literal_write_string(out, value->text, strlen(value->text));
  } else if (value->kind == NODE_BOOLEAN) {
    buffer_append_string(out, value->boolean ? "true" : "false");
  } else if (value->kind ==
             NODE_INTEGER) { /* Lua would parse the digits of INT64_MIN as a float. */
    buffer_append_string(out, value->integer == INT64_MIN
                                  ? "math.mininteger"
                                  : integer_format(out->arena, value->integer));
  } else if (value->kind == NODE_FLOAT) {
    const char *text = float_format(out->arena, value->float_value);
    buffer_append_format(out, "%s%s", text, strpbrk(text, ".eE") ? "" : ".0");
  } else {
    buffer_append_string(out, "accel.none");
  }
}

void literal_write_key(Buffer *out, const char *key, size_t length) {
  if (strlen(key) == length && lua_is_identifier(key)) {
    buffer_append_string(out, key);
    return;
  }
  buffer_append_char(out, '[');
  literal_write_string(out, key, length);
  buffer_append_char(out, ']');
}
