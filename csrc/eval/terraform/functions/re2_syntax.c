#include "eval/terraform/functions/re2_syntax.h"

#include "base/buffer.h"
#include "base/number.h"
#include "base/strings.h"

enum {
  MAX_REPEAT_COUNT = 1000, /* RE2's limit. */
  MAX_GROUP_DEPTH = 100,
};

#define HEX_DIGITS "0123456789ABCDEFabcdef"

typedef struct {
  const char *cursor;
  Buffer output;
  bool ignores_case; /* A flag group has mentioned `i`. */
  bool is_unsupported;
} Translator;

static void copy_bytes(Translator *translator, size_t length) {
  buffer_append_bytes(&translator->output, translator->cursor, length);
  translator->cursor += length;
}

static bool copy_prefix(Translator *translator, const char *prefix) {
  bool is_present = string_strip_prefix(translator->cursor, prefix);
  if (is_present) copy_bytes(translator, strlen(prefix));
  return is_present;
}

/* Copies the longest run of `characters`, and returns its length. */
static size_t copy_span(Translator *translator, const char *characters) {
  size_t length = strspn(translator->cursor, characters);
  copy_bytes(translator, length);
  return length;
}

/* Ends the translation unless `condition` holds. */
static void require_supported(Translator *translator, bool condition) {
  if (condition) return;
  translator->is_unsupported = true;
  translator->cursor = "";
}

/* Accepts only general categories, with case: the two engines differ on scripts, on unassigned
 * characters (C), and on whether `(?i)` folds a category. */
static void translate_unicode_class(Translator *translator) {
  bool is_braced = copy_prefix(translator, "{");
  const char *name = translator->cursor;
  size_t length = is_braced && *name && char_is_lower(name[1]) ? 2 : 1;
  require_supported(translator, *name && strchr("LMNPSZ", *name) && !translator->ignores_case);
  if (translator->is_unsupported) return;
  copy_bytes(translator, length);
  require_supported(translator, !is_braced || copy_prefix(translator, "}"));
}

typedef enum { ESCAPE_CHARACTER, ESCAPE_CLASS, ESCAPE_ASSERTION } EscapeKind;

/* The cursor follows the backslash. */
static EscapeKind translate_escape(Translator *translator) {
  const char c = *translator->cursor;
  require_supported(translator, c >= ' ' && c <= '~');
  if (translator->is_unsupported) return ESCAPE_CHARACTER;
  copy_bytes(translator, 1);
  if (strchr("ABbz", c)) return ESCAPE_ASSERTION;
  if (c == 'p' || c == 'P') translate_unicode_class(translator);
  if (strchr("DPSWdpsw", c)) return ESCAPE_CLASS;
  if (c != 'x')
    require_supported(translator, strchr("afnrt_", c) || !char_is_word(c));
  else if (copy_prefix(translator, "{"))
    require_supported(translator,
                      copy_span(translator, HEX_DIGITS) && copy_prefix(translator, "}"));
  else
    require_supported(translator, copy_span(translator, HEX_DIGITS) >= 2);
  return ESCAPE_CHARACTER;
}

/* The cursor follows '['. */
static void translate_class(Translator *translator) {
  copy_prefix(translator, "^");
  do {
    EscapeKind kind = ESCAPE_CHARACTER;
    if (copy_prefix(translator, "\\")) {
      kind = translate_escape(translator);
    } else if (copy_prefix(translator, "[:")) {
      copy_prefix(translator, "^");
      copy_span(translator, "abcdefghijklmnopqrstuvwxyz");
      require_supported(translator, copy_prefix(translator, ":]"));
      kind = ESCAPE_CLASS;
    } else {
      require_supported(translator, *translator->cursor);
      copy_bytes(translator, !translator->is_unsupported);
    }
    require_supported(translator, kind != ESCAPE_ASSERTION);
    /* RE2 reads the hyphen of [\w-.] literally, and PCRE2 rejects it. */
    if (kind == ESCAPE_CLASS && *translator->cursor == '-')
      buffer_append_char(&translator->output, '\\');
  } while (!translator->is_unsupported && !copy_prefix(translator, "]"));
}

static bool translate_alternation(Translator *translator, int depth);

/* The cursor follows '('. Returns whether the group can match the empty string. */
static bool translate_group(Translator *translator, int depth) {
  require_supported(translator, depth < MAX_GROUP_DEPTH);
  if (copy_prefix(translator, "?P<") || copy_prefix(translator, "?<")) {
    while (char_is_word(*translator->cursor)) copy_bytes(translator, 1);
    require_supported(translator, copy_prefix(translator, ">"));
  } else if (copy_prefix(translator, "?")) {
    const char *flags = translator->cursor;
    translator->ignores_case |= memchr(flags, 'i', strspn(flags, "imsU-")) != nullptr;
    copy_span(translator, "imsU");
    require_supported(translator, !copy_prefix(translator, "-") || copy_span(translator, "imsU"));
    if (copy_prefix(translator, ")")) return true;
    require_supported(translator, copy_prefix(translator, ":"));
  }
  bool can_be_empty = translate_alternation(translator, depth + 1);
  require_supported(translator, copy_prefix(translator, ")"));
  return can_be_empty;
}

/* Returns whether the atom can match the empty string. */
static bool translate_atom(Translator *translator, int depth) {
  const char c = *translator->cursor;
  copy_bytes(translator, 1);
  if (c == '(') return translate_group(translator, depth);
  if (c == '\\') return translate_escape(translator) == ESCAPE_ASSERTION;
  if (c == '[') translate_class(translator);
  /* A repeat of a repeat is possessive in PCRE2, and an error in RE2. */
  require_supported(translator, !strchr("*+?", c));
  /* PCRE2 10.43 and later read "{,2}" and "{ 2}" as counts, and RE2 as text. */
  const char next = *translator->cursor;
  require_supported(translator,
                    c != '{' || !(char_is_digit(next) || char_is_space(next) || next == ','));
  return c == '^' || c == '$';
}

/* Returns the number, or -1 if there is none. RE2 reads a count with a leading zero as text. */
static int64_t translate_count(Translator *translator) {
  const char *digits = translator->cursor;
  size_t length = copy_span(translator, "0123456789");
  int64_t count = -1;
  require_supported(translator, length < 2 || *digits != '0');
  require_supported(translator,
                    !length || (integer_read_digits(&digits, &count) && count <= MAX_REPEAT_COUNT));
  return count;
}

/* Translates an atom and its repeat, if any. Returns whether they can match the empty string. */
static bool translate_repeat(Translator *translator, int depth) {
  bool can_be_empty = translate_atom(translator, depth);
  const char c = *translator->cursor;
  bool is_counted = c == '{' && char_is_digit(translator->cursor[1]);
  if (!is_counted && c != '*' && c != '+' && c != '?') return can_be_empty;
  copy_bytes(translator, 1);
  bool is_optional = c != '+';
  if (is_counted) {
    is_optional = translate_count(translator) == 0;
    if (copy_prefix(translator, ",")) translate_count(translator);
    require_supported(translator, copy_prefix(translator, "}"));
  }
  copy_prefix(translator, "?");
  /* PCRE2 accepts a last, empty iteration, and RE2 does not. */
  require_supported(translator, !can_be_empty || c == '?');
  return can_be_empty || is_optional;
}

/* Returns whether some branch can match the empty string. */
static bool translate_alternation(Translator *translator, int depth) {
  bool can_be_empty = false;
  do {
    bool can_branch_be_empty = true;
    while (!strchr("|)", *translator->cursor))
      can_branch_be_empty &= translate_repeat(translator, depth);
    can_be_empty |= can_branch_be_empty;
  } while (copy_prefix(translator, "|"));
  return can_be_empty;
}

const char *re2_translate_pattern(Arena *arena, const char *pattern) {
  Translator translator = {.cursor = pattern, .output = buffer_make(arena)};
  translate_alternation(&translator, 0);
  return translator.is_unsupported || *translator.cursor ? nullptr
                                                         : buffer_get_string(&translator.output);
}
