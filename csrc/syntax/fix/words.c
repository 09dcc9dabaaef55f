#include "syntax/fix/words.h"

void word_counts_add_text(Arena *arena, WordCounts *words, const char *text) {
  while (*text) {
    size_t length = 0;
    while (char_is_word(text[length])) length++;
    if (length) {
      const char *word = string_copy_slice(arena, text, length);
      size_t *count = (size_t *)hash_map_get(&words->counts, word);
      if (!count) {
        count = ARENA_NEW(arena, size_t);
        hash_map_put(arena, &words->counts, word, count);
      }
      ++*count;
    }
    text += length ? length : 1;
  }
}

size_t word_counts_get(const WordCounts *words, const char *word) {
  const size_t *count = hash_map_get(&words->counts, word);
  return count ? *count : 0;
}
