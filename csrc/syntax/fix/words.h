/* Counts the occurrences of names in text, which are an upper bound of their references. */
#ifndef ACCEL_SYNTAX_FIX_WORDS_H
#define ACCEL_SYNTAX_FIX_WORDS_H

#include "base/hash_map.h"
#include "base/strings.h"

/* A word is a run of letters, digits and underscores. Zero-initialise it before use. */
typedef struct {
  HashMap counts;
} WordCounts;

void word_counts_add_text(Arena *arena, WordCounts *words, const char *text);
size_t word_counts_get(const WordCounts *words, const char *word);

#endif
