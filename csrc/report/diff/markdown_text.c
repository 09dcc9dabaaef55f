#include "report/diff/markdown_text.h"

#include "base/buffer.h"
#include "base/strings.h"

enum {
  MAX_CODE_BYTES = 300,
  MAX_SENTENCE_BYTES = 1000,
  MIN_COMMIT_ID_LENGTH = 7,
  /* A renderer need not recognize a longer delimiter; cmark-gfm's limit is 80. */
  MAX_BACKTICK_RUN_LENGTH = 16,
};

/* Returns `text` on one line, with control characters escaped. */
static const char *make_printable(Arena *arena, const char *text, size_t max_length) {
  size_t length = strnlen(text, max_length + 1);
  const bool is_truncated = length > max_length;
  if (is_truncated)
    for (length = max_length; length && (text[length] & 0xC0) == 0x80;) length--;
  Buffer printable = buffer_make(arena);
  buffer_append_escaped(&printable, string_copy_slice(arena, text, length));
  if (is_truncated) buffer_append_string(&printable, "…");
  return buffer_get_string(&printable);
}

static void append_code_span(Buffer *out, const char *text, size_t length) {
  Buffer content = buffer_make(out->arena);
  size_t run_length = 0, max_run_length = 0;
  for (size_t i = 0; i < length; i++) {
    run_length = text[i] == '`' ? run_length + 1 : 0;
    if (run_length > MAX_BACKTICK_RUN_LENGTH) {
      buffer_append_string(&content, "\\x60");
      continue;
    }
    buffer_append_char(&content, text[i]);
    if (run_length > max_run_length) max_run_length = run_length;
  }
  /* A renderer strips one space from each end. */
  const bool needs_padding = !length || strchr("` ", text[0]) || strchr("` ", text[length - 1]);
  const char *padding = needs_padding ? " " : "";
  buffer_append_repeated(out, '`', max_run_length + 1);
  buffer_append_format(out, "%s%s%s", padding, buffer_get_string(&content), padding);
  buffer_append_repeated(out, '`', max_run_length + 1);
}

const char *markdown_format_code(Arena *arena, const char *text) {
  const char *printable = make_printable(arena, text, MAX_CODE_BYTES);
  Buffer span = buffer_make(arena);
  append_code_span(&span, printable, strlen(printable));
  return buffer_get_string(&span);
}

/* A word of letters or a number is plain. One that mixes them may be a reference, such as GH-1. */
static bool is_plain_word(const char *word, size_t length) {
  size_t letter_count = 0, number_count = 0, hex_digit_count = 0;
  for (size_t i = 0; i < length; i++) {
    const bool is_inner = i && i + 1 < length;
    letter_count += char_is_letter(word[i]) || (is_inner && (word[i] == '-' || word[i] == '\''));
    number_count += char_is_digit(word[i]) || (is_inner && (word[i] == '-' || word[i] == '.'));
    hex_digit_count += char_parse_hex_digit(word[i]) >= 0;
  }
  return (letter_count == length || number_count == length) &&
         (hex_digit_count < length || length < MIN_COMMIT_ID_LENGTH);
}

static void append_word(Buffer *out, const char *word) {
  const size_t start = strspn(word, "(");
  size_t end = strlen(word);
  while (end > start && strchr(",;:.?)", word[end - 1])) end--;
  buffer_append_bytes(out, word, start);
  if (is_plain_word(word + start, end - start))
    buffer_append_bytes(out, word + start, end - start);
  else
    append_code_span(out, word + start, end - start);
  buffer_append_string(out, word + end);
}

const char *markdown_format_sentence(Arena *arena, const char *text) {
  const StringList words =
      string_split(arena, make_printable(arena, text, MAX_SENTENCE_BYTES), " ");
  Buffer sentence = buffer_make(arena);
  for (size_t i = 0; i < words.count; i++) {
    if (i) buffer_append_char(&sentence, ' ');
    append_word(&sentence, words.items[i]);
  }
  return buffer_get_string(&sentence);
}

/* A pipe ends a cell even inside a code span. */
const char *markdown_format_cell(Arena *arena, const char *markdown) {
  Buffer cell = buffer_make(arena);
  for (const char *c = markdown; *c; c++) {
    if (*c == '|') buffer_append_char(&cell, '\\');
    buffer_append_char(&cell, *c);
  }
  return buffer_get_string(&cell);
}
