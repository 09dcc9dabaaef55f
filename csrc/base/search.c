#include "base/search.h"

#include <stdint.h>

#include "base/simd.h"

enum { BLOCK_VECTOR_COUNT = 4, BLOCK_SIZE = BLOCK_VECTOR_COUNT * BYTE_VECTOR_SIZE };

/* Marks the positions, among the 16 from `start`, where the first and last bytes of `keyword`
 * match. */
static inline ByteVector find_candidates(const char *start, const char *keyword, size_t length) {
  ByteVector first_bytes, last_bytes;
  memcpy(&first_bytes, start, sizeof first_bytes);
  memcpy(&last_bytes, start + length - 1, sizeof last_bytes);
  return (ByteVector)((first_bytes == (unsigned char)keyword[0]) &
                      (last_bytes == (unsigned char)keyword[length - 1]));
}

/* Advances by whole blocks while they have no candidate. */
static const char *skip_blocks(const char *start, const char *end, const char *keyword,
                               size_t length) {
  for (; (size_t)(end - start) >= length - 1 + BLOCK_SIZE; start += BLOCK_SIZE) {
    ByteVector candidates = {};
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_VECTOR_COUNT; i++)
      candidates |= find_candidates(start + i * BYTE_VECTOR_SIZE, keyword, length);
    if (BYTE_VECTOR_BITMASK(candidates)) break;
  }
  return start;
}

const char *text_find(const char *start, const char *end, const char *keyword) {
  const size_t length = strlen(keyword);
  for (size_t i = 0;; i++, start += BYTE_VECTOR_SIZE) {
    if (i % BLOCK_VECTOR_COUNT == 0) start = skip_blocks(start, end, keyword, length);
    if ((size_t)(end - start) < length - 1 + BYTE_VECTOR_SIZE) break;
    for (unsigned mask = BYTE_VECTOR_BITMASK(find_candidates(start, keyword, length)); mask;
         mask &= mask - 1)
      if (memcmp(start + __builtin_ctz(mask), keyword, length) == 0)
        return start + __builtin_ctz(mask);
  }
  for (; (size_t)(end - start) >= length; start++)
    if (*start == *keyword && memcmp(start, keyword, length) == 0) return start;
  return nullptr;
}

enum { MAX_GRAM_LENGTH = sizeof(uint32_t), FILTER_INDEX_BITS = 13 };

/* A keyword of `gram_length + stride - 1` bytes or more contains one of the grams that start at
 * every `stride`th byte of the text. So one pass that looks up only those finds all the keywords.
 */
struct GramFilter {
  const char *const *keywords;
  size_t gram_length;
  size_t stride;
  uint32_t gram_mask;
  bool has_gram[1 << FILTER_INDEX_BITS]; /* Indexed by hash_gram. */
  bool is_first_byte[UINT8_MAX + 1];     /* Of a keyword. */
};

static uint32_t hash_gram(uint32_t gram) { return gram * 0x9E3779B1U >> (32 - FILTER_INDEX_BITS); }

static void filter_init(GramFilter *filter) {
  size_t min_length = SIZE_MAX;
  for (const char *const *keyword = filter->keywords; *keyword; keyword++)
    if (strlen(*keyword) < min_length) min_length = strlen(*keyword);
  filter->gram_length = min_length < MAX_GRAM_LENGTH ? min_length : MAX_GRAM_LENGTH;
  filter->stride = min_length - filter->gram_length + 1;
  memset(&filter->gram_mask, 0xFF, filter->gram_length);
  for (const char *const *keyword = filter->keywords; *keyword; keyword++) {
    filter->is_first_byte[(unsigned char)**keyword] = true;
    for (size_t offset = 0; offset < filter->stride; offset++) {
      uint32_t gram = 0;
      memcpy(&gram, *keyword + offset, filter->gram_length);
      filter->has_gram[hash_gram(gram)] = true;
    }
  }
}

/* Returns the first keyword that starts less than one stride before index `sample`, or at it. */
static const char *find_near_sample(const GramFilter *filter, const char *text, size_t length,
                                    size_t sample) {
  for (size_t i = sample < filter->stride ? 0 : sample - filter->stride + 1; i <= sample; i++) {
    if (!filter->is_first_byte[(unsigned char)text[i]]) continue;
    for (const char *const *keyword = filter->keywords; *keyword; keyword++)
      if (text[i] == **keyword && strlen(*keyword) <= length - i &&
          memcmp(text + i, *keyword, strlen(*keyword)) == 0)
        return text + i;
  }
  return nullptr;
}

static const char *find_each_keyword(const char *start, const char *end,
                                     const char *const *keywords) {
  const char *first_match = nullptr;
  for (; *keywords; keywords++) {
    const char *match = text_find(start, end, *keywords);
    if (match && (!first_match || match < first_match)) first_match = match;
  }
  return first_match;
}

const GramFilter *gram_filter_new(Arena *arena, const char *const *keywords) {
  GramFilter *filter = ARENA_NEW(arena, GramFilter);
  filter->keywords = keywords;
  filter_init(filter);
  return filter;
}

const char *gram_filter_find(const GramFilter *filter, const char *start, const char *end) {
  const size_t length = (size_t)(end - start), stride = filter->stride;
  const uint32_t gram_mask = filter->gram_mask;
  const char *match = nullptr;
  size_t sample = 0;
  for (; sample + MAX_GRAM_LENGTH <= length; sample += stride) {
    uint32_t gram;
    memcpy(&gram, start + sample, sizeof gram);
    if (__builtin_expect(filter->has_gram[hash_gram(gram & gram_mask)], 0) &&
        (match = find_near_sample(filter, start, length, sample)))
      return match;
  }
  for (; !match && sample < length; sample += stride)
    match = find_near_sample(filter, start, length, sample);
  return match;
}

const char *text_find_any(const char *start, const char *end, const char *const *keywords) {
  enum { MIN_FILTERED_LENGTH = 256 }; /* Below it, building the filter costs more than it saves. */
  if (!*keywords || !keywords[1] || end - start < MIN_FILTERED_LENGTH)
    return find_each_keyword(start, end, keywords);
  GramFilter filter = {.keywords = keywords};
  filter_init(&filter);
  return gram_filter_find(&filter, start, end);
}
