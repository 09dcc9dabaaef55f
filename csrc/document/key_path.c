#include "document/key_path.h"

#include "base/limits.h"
#include "base/strings.h"

const char *key_path_format_child(Arena *arena, const char *parent_path, const char *key,
                                  size_t list_index) {
  const char *prefix = parent_path ? parent_path : "";
  if (!key) return string_format(arena, "%s[%zu]", prefix, list_index);
  const char *word_end = key;
  while (char_is_word(*word_end)) word_end++;
  if (*word_end || !*key || char_is_digit(*key))
    return string_format(arena, "%s[\"%s\"]", prefix, key);
  return string_format(arena, "%s%s%s", prefix, parent_path ? "." : "", key);
}

/* The current item of an open list or map. */
typedef struct {
  const char *key;   /* In a map, the opening quote of the key. nullptr in a list. */
  size_t item_index; /* In a list. */
} Segment;

struct KeyPathScanner {
  const char *json;
  const char *cursor;
  size_t previous_offset;
  size_t depth;
  Segment segments[MAX_NESTING_DEPTH + 1]; /* Index 0 represents the root. */
};

KeyPathScanner *key_path_scanner_new(Arena *arena, const char *json) {
  KeyPathScanner *scanner = ARENA_NEW(arena, KeyPathScanner);
  scanner->json = scanner->cursor = json;
  return scanner;
}

/* Returns the closing quote of the string whose opening quote is at `cursor`. */
static const char *find_closing_quote(const char *cursor) {
  for (cursor++; *cursor != '"'; cursor++) cursor += *cursor == '\\';
  return cursor;
}

static void advance_to_offset(KeyPathScanner *scanner, size_t offset) {
  if (offset < scanner->previous_offset) {
    scanner->cursor = scanner->json;
    scanner->depth = 0;
  }
  scanner->previous_offset = offset;
  for (; *scanner->cursor && scanner->cursor < scanner->json + offset; scanner->cursor++) {
    Segment *segment = &scanner->segments[scanner->depth];
    switch (*scanner->cursor) {
    case '"': scanner->cursor = find_closing_quote(scanner->cursor); break;
    case '{': scanner->segments[++scanner->depth] = (Segment){.key = scanner->cursor + 1}; break;
    case '[': scanner->segments[++scanner->depth] = (Segment){.item_index = 1}; break;
    case ',':
      segment->item_index++;
      if (segment->key) segment->key = scanner->cursor + 1;
      break;
    case '}':
    case ']': scanner->depth--; break;
    default: break;
    }
  }
}

const char *key_path_scanner_format(Arena *arena, KeyPathScanner *scanner, size_t offset) {
  advance_to_offset(scanner, offset);
  const char *path = nullptr;
  for (size_t i = 1; i <= scanner->depth; i++) {
    const char *quote = scanner->segments[i].key;
    if (quote && *quote != '"') continue; /* An empty map has no key. */
    const char *key =
        quote ? string_copy_slice(arena, quote + 1, (size_t)(find_closing_quote(quote) - quote - 1))
              : nullptr;
    path = key_path_format_child(arena, path, key, scanner->segments[i].item_index);
  }
  return path;
}
