#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

size_t utf8_get_char_length(const char *start, const char *end) {
  const unsigned char *bytes = (const unsigned char *)start;
  if (bytes[0] < 0x80) return 1;
  if (bytes[0] < 0xC2 || bytes[0] > 0xF4) return 0;
  size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
  if ((size_t)(end - start) < length) return 0;
  /* The range of the second byte excludes overlong forms, surrogates and code points above
   * U+10FFFF. */
  unsigned min_second_byte = bytes[0] == 0xE0 ? 0xA0 : bytes[0] == 0xF0 ? 0x90 : 0x80;
  unsigned max_second_byte = bytes[0] == 0xED ? 0x9F : bytes[0] == 0xF4 ? 0x8F : 0xBF;
  if (bytes[1] < min_second_byte || bytes[1] > max_second_byte) return 0;
  for (size_t i = 2; i < length; i++)
    if ((bytes[i] & 0xC0) != 0x80) return 0;
  return length;
}

static bool are_eight_bytes_ascii(const char *start) {
  uint64_t word;
  memcpy(&word, start, sizeof word);
  return !(word & 0x8080808080808080U);
}

size_t utf8_get_valid_length(const char *text, size_t length) {
  size_t offset = 0;
  while (offset < length) {
    while (length - offset > sizeof(uint64_t) && are_eight_bytes_ascii(text + offset))
      offset += sizeof(uint64_t);
    size_t char_length = utf8_get_char_length(text + offset, text + length);
    if (!char_length) break;
    offset += char_length;
  }
  return offset;
}

size_t utf8_count_chars(const char *text, size_t length) {
  size_t count = 0;
  for (size_t i = 0; i < length; i++) count += ((unsigned char)text[i] & 0xC0) != 0x80;
  return count;
}

uint32_t utf8_decode_non_ascii_control(const char *text, size_t length) {
  const unsigned char *bytes = (const unsigned char *)text;
  if (length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0) return bytes[1];
  if (length != 3 || bytes[0] != 0xE2) return 0;
  uint32_t code_point = 0x2000U | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
  return (code_point >= 0x2028 && code_point <= 0x202E) ||
                 (code_point >= 0x2066 && code_point <= 0x2069)
             ? code_point
             : 0;
}

bool string_has_control_chars(const char *text) {
  for (const char *end = text ? text + strlen(text) : nullptr; text != end; text++) {
    unsigned char byte = (unsigned char)*text;
    if (byte > 0x7F ? utf8_decode_non_ascii_control(text, utf8_get_char_length(text, end)) != 0
                    : byte == 0x7F || (byte < ' ' && byte != '\t' && byte != '\n'))
      return true;
  }
  return false;
}

char *utf8_escape(char *out, const char *text) {
  const char *end = text + strlen(text);
  for (;;) {
    while (*text >= ' ' && *text <= '~') *out++ = *text++;
    if (text == end) break;
    size_t length = utf8_get_char_length(text, end);
    uint32_t control_code_point = utf8_decode_non_ascii_control(text, length);
    if (*text == '\n')
      out = stpcpy(out, "\\n");
    else if (length <= 1)
      out += sprintf(out, "\\x%02X", (unsigned char)*text);
    else if (control_code_point)
      out += sprintf(out, "\\u%04X", control_code_point);
    else
      out = mempcpy(out, text, length);
    text += length ? length : 1;
  }
  *out = '\0';
  return out;
}
