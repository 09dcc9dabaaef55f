#include "base/strings.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/search.h"

enum { MAX_QUOTED_LENGTH = 80, MAX_COMPARED_LENGTH = 64 };

int char_parse_hex_digit(int c) {
  if (char_is_digit(c)) return c - '0';
  char letter = char_to_lower((char)c);
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

bool string_equal_ignoring_case(const char *a, const char *b) {
  if (!a || !b) return false;
  while (*a && (*a == *b || char_to_lower(*a) == char_to_lower(*b))) a++, b++;
  return *a == *b;
}

const char *string_strip_prefix(const char *string, const char *prefix) {
  size_t length = strlen(prefix);
  return string && strncmp(string, prefix, length) == 0 ? string + length : nullptr;
}

bool string_ends_with(const char *string, const char *suffix) {
  size_t length = strlen(string), suffix_length = strlen(suffix);
  return length >= suffix_length &&
         memcmp(string + length - suffix_length, suffix, suffix_length) == 0;
}

bool string_equals_any(const char *string, const char *const *candidates) {
  while (*candidates && !string_equal(string, *candidates)) candidates++;
  return *candidates;
}

bool string_starts_with_any(const char *string, const char *const *candidates) {
  while (*candidates && !string_strip_prefix(string, *candidates)) candidates++;
  return *candidates;
}

bool string_contains_any(const char *string, const char *const *keywords) {
  return text_contains_any(string, string + strlen(string), keywords);
}

char *string_copy_lower_case(Arena *arena, const char *string) {
  char *copy = string_copy_slice(arena, string, strlen(string));
  for (char *cursor = copy; *cursor; cursor++) *cursor = char_to_lower(*cursor);
  return copy;
}

char *string_copy_slice(Arena *arena, const char *start, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  if (length) memcpy(copy, start, length);
  copy[length] = '\0';
  return copy;
}

char *string_copy(Arena *arena, const char *string) {
  return string ? string_copy_slice(arena, string, strlen(string)) : nullptr;
}

char *string_vformat(Arena *arena, const char *format, va_list arguments) {
  char stack_buffer[256];
  Buffer text = {.arena = arena, .data = stack_buffer, .capacity = sizeof stack_buffer};
  buffer_append_vformat(&text, format, arguments);
  return text.data == stack_buffer ? string_copy_slice(arena, text.data, text.length)
                                   : buffer_get_string(&text);
}

char *string_concatenate(Arena *arena, const char *const *parts) {
  size_t length = 0;
  for (const char *const *part = parts; *part; part++) length += strlen(*part);
  char *string = arena_alloc(arena, length + 1), *end = string;
  for (*end = '\0'; *parts; parts++) end = stpcpy(end, *parts);
  return string;
}

char *string_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = string_vformat(arena, format, arguments);
  va_end(arguments);
  return string;
}

const char *string_quote(Arena *arena, const char *string) {
  size_t length = strnlen(string, MAX_QUOTED_LENGTH);
  if (!string[length]) return string_format(arena, "\"%s\"", string);
  return string_format(arena, "\"%.*s...\"", (int)utf8_get_valid_length(string, length), string);
}

bool string_list_contains(const StringList *list, const char *string) {
  for (size_t i = 0; i < list->count; i++)
    if (string_equal(list->items[i], string)) return true;
  return false;
}

const char *string_trim_whitespace(Arena *arena, const char *string) {
  while (char_is_space(*string)) string++;
  size_t length = strlen(string);
  while (length && char_is_space(string[length - 1])) length--;
  return string[length] ? string_copy_slice(arena, string, length) : string;
}

StringList string_list_from_array(Arena *arena, const char *const *strings) {
  StringList list = {};
  for (; *strings; strings++) *ARRAY_PUSH(arena, &list) = *strings;
  return list;
}

void string_list_add_unique(Arena *arena, StringList *list, const char *string) {
  if (!string_list_contains(list, string)) *ARRAY_PUSH(arena, list) = string;
}

void string_list_add_all_unique(Arena *arena, StringList *list, const char *const *strings) {
  for (; strings && *strings; strings++) string_list_add_unique(arena, list, *strings);
}

const char *string_list_format_series(Arena *arena, const StringList *list,
                                      const char *conjunction) {
  Buffer joined = buffer_make(arena);
  for (size_t i = 0; i < list->count; i++) {
    if (i > 0 && i + 1 < list->count) buffer_append_string(&joined, ", ");
    if (i > 0 && i + 1 == list->count)
      buffer_append_string(&joined, STRING_CONCATENATE(arena, " ", conjunction, " "));
    buffer_append_string(&joined, list->items[i]);
  }
  return buffer_get_string(&joined);
}

const char *string_list_format_summary(Arena *arena, const StringList *list, size_t shown_count,
                                       size_t total_count) {
  StringList items = {};
  for (size_t i = 0; i < list->count && i < shown_count; i++)
    *ARRAY_PUSH(arena, &items) = list->items[i];
  if (total_count > items.count) {
    const char *remainder = string_format(arena, "%zu more", total_count - items.count);
    *ARRAY_PUSH(arena, &items) = remainder;
  }
  return string_list_format_series(arena, &items, "and");
}

StringList string_split(Arena *arena, const char *string, const char *separators) {
  StringList list = {};
  for (string += strspn(string, separators); *string; string += strspn(string, separators)) {
    size_t length = strcspn(string, separators);
    const char *token = string_copy_slice(arena, string, length);
    *ARRAY_PUSH(arena, &list) = token;
    string += length;
  }
  return list;
}

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void string_list_sort(StringList *list) {
  if (list->count > 1) qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

static size_t normalize_name(const char *name, char normalized[MAX_COMPARED_LENGTH]) {
  size_t length = 0;
  for (; *name && length < MAX_COMPARED_LENGTH; name++)
    if (*name != '-' && *name != '_') normalized[length++] = char_to_lower(*name);
  return length;
}

static unsigned min_unsigned(unsigned a, unsigned b) { return a < b ? a : b; }

/* Counts a transposition of adjacent characters as one edit, since it is a single typo. Returns
 * `limit` as soon as the distance is known to be at least that. */
static size_t compute_edit_distance(const char *query, const char *candidate, size_t limit) {
  char normalized_query[MAX_COMPARED_LENGTH], normalized_candidate[MAX_COMPARED_LENGTH];
  const char *a = normalized_query, *b = normalized_candidate;
  size_t a_length = normalize_name(query, normalized_query),
         b_length = normalize_name(candidate, normalized_candidate);
  if ((a_length > b_length ? a_length - b_length : b_length - a_length) >= limit) return limit;
  for (; a_length && b_length && *a == *b; a_length--, b_length--) a++, b++;
  unsigned rows[3][MAX_COMPARED_LENGTH + 1] = {{}};
  for (unsigned j = 0; j <= b_length; j++) rows[0][j] = j;
  for (unsigned i = 1; i <= a_length; i++) {
    unsigned *row = rows[i % 3], *previous_row = rows[(i + 2) % 3],
             *second_previous_row = rows[(i + 1) % 3];
    unsigned row_minimum = row[0] = i;
    for (size_t j = 1; j <= b_length; j++) {
      row[j] = min_unsigned(min_unsigned(previous_row[j], row[j - 1]) + 1,
                            previous_row[j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = min_unsigned(row[j], second_previous_row[j - 2] + 1);
      row_minimum = min_unsigned(row_minimum, row[j]);
    }
    if (row_minimum >= limit) return limit;
  }
  return rows[a_length % 3][b_length];
}

void fuzzy_matcher_add_candidate(FuzzyMatcher *matcher, const char *candidate) {
  const size_t limit = matcher->best_candidate ? matcher->best_distance
                       : matcher->max_distance ? matcher->max_distance + 1
                                               : SIZE_MAX;
  const size_t distance = compute_edit_distance(matcher->query, candidate, limit);
  if (distance >= limit) return;
  matcher->best_candidate = candidate;
  matcher->best_distance = distance;
}

static size_t get_max_typo_distance(const char *query) {
  const size_t length = strnlen(query, MAX_COMPARED_LENGTH);
  return length < 6 ? 1 : length < 14 ? 2 : 3;
}

const char *fuzzy_matcher_get_match(const FuzzyMatcher *matcher) {
  return matcher->best_distance <= get_max_typo_distance(matcher->query) ? matcher->best_candidate
                                                                         : nullptr;
}

const char *string_find_similar(const char *query, const char *const *candidates) {
  FuzzyMatcher matcher = {.query = query, .max_distance = get_max_typo_distance(query)};
  for (; *candidates; candidates++) fuzzy_matcher_add_candidate(&matcher, *candidates);
  return matcher.best_candidate;
}
