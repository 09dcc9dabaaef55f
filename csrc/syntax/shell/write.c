#include "base/strings.h"
#include "syntax/shell/shell.h"

static bool is_safe_unquoted(const char *text) {
  for (const char *c = text; *c; c++)
    if (!char_is_word(*c) && !strchr("-+=,.:/@%", *c)) return false;
  return *text != '\0';
}

/* Appends `text` as $'...', which keeps terminal control characters out of the script. Single
 * quotes are escaped too, so a shell that lacks this syntax still reads one quoted word. */
static void quote_with_escapes(Buffer *out, const char *text) {
  buffer_append_string(out, "$'");
  for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
    if (*c < ' ' || *c > '~' || *c == '\'' || *c == '\\')
      buffer_append_format(out, "\\%03o", *c);
    else
      buffer_append_char(out, (char)*c);
  }
  buffer_append_char(out, '\'');
}

/* Returns whether `text` needs no escapes. Newlines and tabs need none, because every shell accepts
 * them inside quotes. */
static bool is_printable(Arena *arena, const char *text) {
  StringList lines = string_split(arena, text, "\n\t");
  for (size_t i = 0; i < lines.count; i++) {
    Buffer escaped = buffer_make(arena);
    buffer_append_escaped(&escaped, lines.items[i]);
    if (escaped.length != strlen(lines.items[i])) return false;
  }
  return true;
}

void shell_quote(Buffer *out, const char *text) {
  if (is_safe_unquoted(text)) {
    buffer_append_string(out, text);
  } else if (!is_printable(out->arena, text)) {
    quote_with_escapes(out, text);
  } else {
    buffer_append_char(out, '\'');
    for (const char *c = text; *c; c++) {
      if (*c == '\'') buffer_append_string(out, "'\\'");
      buffer_append_char(out, *c);
    }
    buffer_append_char(out, '\'');
  }
}
