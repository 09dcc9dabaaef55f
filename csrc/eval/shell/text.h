/* The result of expanding shell words: bytes that may be unknown, each with its origin. */
#ifndef ACCEL_EVAL_SHELL_TEXT_H
#define ACCEL_EVAL_SHELL_TEXT_H

#include "document/node.h"
#include "eval/shell/origins.h"

/* Sentinel bytes, invalid in UTF-8, that represent unknown text. */
constexpr char SHELL_UNKNOWN_TEXT_MARKER = '\xFF';
constexpr char SHELL_UNKNOWN_WORDS_MARKER = '\xFE'; /* An unknown number of words, as in "$@". */

typedef struct ShellVariableDefault ShellVariableDefault;

/* A word, or a slice of one. */
typedef struct {
  const char *bytes;
  const uint32_t *offsets; /* The offset in `origins` of each byte, plus one entry for the end. */
  size_t length;
  const ShellOrigins *origins;
  /* For each byte, the default that produced it, or nullptr. Set only with the host's
   * `records_defaults`. */
  const ShellVariableDefault *const *default_per_byte;
  /* For each byte, whether a variable supplied it. If nullptr, any byte may be shared. */
  const bool *is_byte_from_variable;
} ShellText;

/* The value assumed for an environment variable, which may differ at run time. */
struct ShellVariableDefault {
  const char *variable_name;
  const char *operator_text; /* ":-", ":=", "-" or "="; or "" for a "~" that expands to HOME. */
  ShellText value;
};

static inline ShellText shell_text_slice(ShellText text, size_t start, size_t end) {
  return (ShellText){text.bytes + start,
                     text.offsets + start,
                     end - start,
                     text.origins,
                     text.default_per_byte ? text.default_per_byte + start : nullptr,
                     text.is_byte_from_variable ? text.is_byte_from_variable + start : nullptr};
}
/* Returns the source range from the first byte of `text` to its last byte that is written in the
 * same word. */
SourceLocation shell_text_get_location(ShellText text);
/* Returns the source text from which the byte at `index` came. */
const char *shell_text_get_origin_text(ShellText text, size_t index);
ShellText shell_text_copy(Arena *arena, ShellText text);
/* Each of `texts` must have offsets. The result is NUL-terminated. */
ShellText shell_text_concatenate(Arena *arena, const ShellText *texts, size_t count);
bool shell_text_equal(ShellText text, const char *string);
bool shell_text_starts_with(ShellText text, const char *prefix);
/* Returns whether `text` is `name`, or a path that ends with it. */
bool shell_text_names_program(ShellText text, const char *name);
/* Returns the index of the first occurrence of `substring`, or `text.length`. */
size_t shell_text_find(ShellText text, const char *substring);
/* Returns the index of the first unknown byte, or `text.length`. */
size_t shell_text_find_unknown(ShellText text);
static inline bool shell_text_is_known(ShellText text) {
  return shell_text_find_unknown(text) == text.length;
}
/* Returns a copy of the bytes, or nullptr if one is unknown. */
const char *shell_text_to_string(Arena *arena, ShellText text);
/* Like shell_text_to_string, but replaces an unknown byte that stands for a path with that path. */
const char *shell_text_to_path(Arena *arena, ShellText text);
/* Returns a derived source with the text, which borrows from `arena`. */
const Source *shell_text_to_source(Arena *arena, ShellText text);
/* Returns a string node, or an unknown node that names the unresolved expansion. Sets its location.
 */
Node *shell_text_to_node(Arena *arena, ShellText text);

/* Returns the variable name in `expansion_text`, which is $NAME, ${NAME...} or NAME+=, or nullptr
 * for any other expansion. */
const char *shell_find_variable_name(const char *expansion_text);

typedef struct {
  const ShellText *first;
  const ShellText *end;
} ShellWordRange;

/* Sets `*value` to the value of the last `option` in `words`, which follows "=" or is the next
 * word. Returns false if there is none. */
bool shell_words_find_option(ShellWordRange words, const char *option, ShellText *value);

#endif
