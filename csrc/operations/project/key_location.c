#include "operations/project/key_location.h"

#include "base/strings.h"

/* Bounds the search for each of a large table's members. */
enum { MAX_SEARCHED_BYTES = 16 * 1024 };

typedef bool (*MatchPredicate)(const char *before, const char *after);

static bool is_key(const char *before, const char *after) {
  after += strspn(after, "\"'] \t");
  return !char_is_word(*before) && *after == '=' && after[1] != '=';
}

static bool is_string(const char *before, const char *after) {
  return (*before == '"' || *before == '\'') && *after == *before;
}

/* Returns the first match in the text from `offset` on that is not in a line comment. */
static const char *find_match(const Source *source, size_t offset, const char *word,
                              MatchPredicate is_match) {
  const size_t word_length = strlen(word), remaining_length = source->length - offset;
  const char *cursor = source->text + offset,
             *end = cursor +
                    (remaining_length < MAX_SEARCHED_BYTES ? remaining_length : MAX_SEARCHED_BYTES);
  for (; cursor < end; cursor++) {
    if (*cursor == '-' && cursor[1] == '-') {
      while (cursor < end && *cursor != '\n') cursor++;
    } else if (*cursor == *word && strncmp(cursor, word, word_length) == 0 &&
               is_match(cursor > source->text ? cursor - 1 : "", cursor + word_length)) {
      return cursor;
    }
  }
  return nullptr;
}

static SourceLocation find_location(SourceLocation start, const char *word,
                                    MatchPredicate is_match) {
  const char *match = find_match(start.source, start.offset, word, is_match);
  if (!match) match = find_match(start.source, 0, word, is_match);
  return match ? location_from_range(start.source, match, match + strlen(word)) : start;
}

SourceLocation key_location_find_key(SourceLocation start, const char *key) {
  return find_location(start, key, is_key);
}

SourceLocation key_location_find_string(SourceLocation start, const char *string) {
  return find_location(start, string, is_string);
}
