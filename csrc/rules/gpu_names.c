#include "rules/gpu_names.h"

#define SEPARATORS "-_ "

static bool is_separator(char c) { return c && strchr(SEPARATORS, c); }

/* Returns the part of `name` after `prefix` and a separator, ignoring case; nullptr if `name` does
 * not start with those whole words. */
static const char *skip_word_prefix(const char *name, const char *prefix) {
  for (; *prefix; name++, prefix++)
    if (*name != *prefix && char_to_lower(*name) != char_to_lower(*prefix) &&
        !(is_separator(*name) && is_separator(*prefix)))
      return nullptr;
  return is_separator(*name) ? name + 1 : *name ? nullptr : name;
}

/* Returns "a100" for nvidia-tesla-a100. */
static const char *strip_vendor_prefixes(const char *name) {
  static const char *const vendor_prefixes[] = {"nvidia", "tesla"};
  for (size_t i = 0; i < COUNT_OF(vendor_prefixes); i++) {
    const char *rest = skip_word_prefix(name, vendor_prefixes[i]);
    if (rest && *rest) name = rest;
  }
  return name;
}

void gpu_name_matcher_add_candidate(Arena *arena, GpuNameMatcher *matcher, const char *name,
                                    const char *chip_id) {
  if (!matcher->query_without_vendor)
    matcher->query_without_vendor = strip_vendor_prefixes(matcher->query);
  const char *model = matcher->query_without_vendor;
  *ARRAY_PUSH(arena, &matcher->candidates) = name;
  const char *name_suffix = skip_word_prefix(strip_vendor_prefixes(name), model);
  const char *chip_suffix = skip_word_prefix(chip_id, model);
  if (name_suffix || chip_suffix) *ARRAY_PUSH(arena, &matcher->model_matches) = name;
  if (string_equal(name_suffix, "") || string_equal(chip_suffix, ""))
    matcher->has_same_model_match = true;
}

/* Different models can differ by one digit, so a name counts as a typo only if its digits match. */
static bool has_same_digits(const char *a, const char *b) {
  for (;; a++, b++) {
    while (*a && !char_is_digit(*a)) a++;
    while (*b && !char_is_digit(*b)) b++;
    if (*a != *b || !*a) return *a == *b;
  }
}

static const char *find_nearest_candidate(const GpuNameMatcher *matcher) {
  FuzzyMatcher fuzzy_matcher = {.query = matcher->query};
  for (size_t i = 0; i < matcher->candidates.count; i++)
    if (has_same_digits(matcher->query, matcher->candidates.items[i]))
      fuzzy_matcher_add_candidate(&fuzzy_matcher, matcher->candidates.items[i]);
  return fuzzy_matcher_get_match(&fuzzy_matcher);
}

static bool is_same_word_or_typo(const char *query_word, const char *word) {
  /* Short words and words with a digit distinguish chips: "ada" and "pro", "vr200" and "b200". */
  enum { MAX_MODEL_WORD_LENGTH = 3 };
  if (strlen(word) <= MAX_MODEL_WORD_LENGTH || strpbrk(word, "0123456789"))
    return string_equal_ignoring_case(query_word, word);
  FuzzyMatcher matcher = {.query = query_word};
  fuzzy_matcher_add_candidate(&matcher, word);
  return fuzzy_matcher_get_match(&matcher);
}

/* Returns whether `query` differs from `name` only in case, separators, or typos in words such as
 * "nvidia". */
static bool names_same_model(Arena *arena, const char *query, const char *name) {
  FuzzyMatcher matcher = {.query = query};
  fuzzy_matcher_add_candidate(&matcher, name);
  if (!matcher.best_distance) return true;
  StringList query_words = string_split(arena, query, SEPARATORS),
             words = string_split(arena, name, SEPARATORS);
  if (query_words.count != words.count) return false;
  for (size_t i = 0; i < words.count; i++)
    if (!is_same_word_or_typo(query_words.items[i], words.items[i])) return false;
  return true;
}

GpuNameSuggestion gpu_name_matcher_get_suggestion(Arena *arena, const GpuNameMatcher *matcher,
                                                  const char *provider_name) {
  for (size_t i = 0; i < matcher->candidates.count; i++) {
    const char *name = matcher->candidates.items[i];
    if (string_equal_ignoring_case(name, matcher->query) && !string_equal(name, matcher->query))
      return (GpuNameSuggestion){string_format(arena, "use %s", name), name, FIX_SAFE};
  }
  const StringList *matches = &matcher->model_matches;
  if (matches->count)
    return (GpuNameSuggestion){
        .hint = string_format(arena, "use %s", string_list_format_series(arena, matches, "or")),
        .replacement = matches->count == 1 ? matches->items[0] : nullptr,
        .safety = matcher->has_same_model_match ? FIX_SAFE : FIX_UNSAFE};
  const char *nearest_name = find_nearest_candidate(matcher);
  if (nearest_name)
    return (GpuNameSuggestion){
        string_format(arena, "the closest match is %s", nearest_name),
        names_same_model(arena, matcher->query, nearest_name) ? nearest_name : nullptr, FIX_UNSAFE};
  return (GpuNameSuggestion){
      .hint = string_format(arena, "%s has %s", provider_name,
                            string_list_format_series(arena, &matcher->candidates, "and"))};
}
