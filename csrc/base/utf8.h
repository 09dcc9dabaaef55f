/* UTF-8 validation, and the escaping of characters that a terminal would interpret. */
#ifndef ACCEL_BASE_UTF8_H
#define ACCEL_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* Returns the byte length of the UTF-8 character at `start`, or 0 if it is invalid. */
size_t utf8_get_char_length(const char *start, const char *end);
/* Returns the byte length of the longest prefix that is valid UTF-8. */
size_t utf8_get_valid_length(const char *text, size_t length);
size_t utf8_count_chars(const char *text, size_t length);

/* Returns the code point of the `length`-byte character at `text` if it is a C1 control, a line or
 * paragraph separator, or a bidirectional control. Otherwise returns 0. */
uint32_t utf8_decode_non_ascii_control(const char *text, size_t length);
/* Returns whether `text` contains a character that utf8_decode_non_ascii_control decodes, or an
 * ASCII control other than tab and newline. Accepts nullptr. */
bool string_has_control_chars(const char *text);

enum { MAX_ESCAPED_BYTE_LENGTH = 4 }; /* Maximum output bytes per input byte. */
/* Copies `text` to `out`, escaping control characters and invalid bytes. Returns a pointer to the
 * terminating NUL. */
char *utf8_escape(char *out, const char *text);

#endif
