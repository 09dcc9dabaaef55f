#include "syntax/fix/generated.h"

#include "base/search.h"
#include "base/strings.h"

enum { HEADER_LINE_COUNT = 5 };

/* Returns whether `key` is at `start` in `text` as a key of JSON or YAML, outside a line comment.
 */
static bool is_key(const char *text, const char *start, const char *key) {
  const char *end = string_strip_prefix(start, key);
  if (!end) return false;
  if (*end == '"') end += 1 + strspn(end + 1, " ");
  while (start > text && strchr("\" \t-", start[-1])) start--;
  return *end == ':' && (start == text || strchr("\n{,", start[-1]));
}

static bool has_key(const char *text, const char *end, const char *key) {
  for (const char *match = text; (match = text_find(match, end, key)); match++)
    if (is_key(text, match, key)) return true;
  return false;
}

bool generated_has_output_keys(Arena *arena, const char *text, size_t length) {
  /* One pass finds the first key of each pair. It is faster the longer those are. */
  static const char *const key_pairs[][2] = {
      {"terraform_version", "format_version"}, /* A plan, or `terraform show -json`. */
      {"terraform_version", "lineage"},        /* A state file. */
      {"selfLink", "status"},                  /* A response of GKE. */
      {"createdAt", "fleetId"},                /* A response of Deadline Cloud. */
      {"resourceVersion", "uid"},              /* An object from a Kubernetes API server. */
  };
  const char *first_keys[COUNT_OF(key_pairs) + 1] = {}, *end = text + length;
  for (size_t i = 0; i < COUNT_OF(key_pairs); i++) first_keys[i] = key_pairs[i][0];
  const GramFilter *filter = gram_filter_new(arena, first_keys);
  bool lacks_second_key[COUNT_OF(key_pairs)] = {};
  for (const char *match = text; (match = gram_filter_find(filter, match, end)); match++) {
    for (size_t i = 0; i < COUNT_OF(key_pairs); i++) {
      if (lacks_second_key[i] || !is_key(text, match, key_pairs[i][0])) continue;
      if (has_key(text, end, key_pairs[i][1])) return true;
      lacks_second_key[i] = true;
    }
  }
  return false;
}

bool generated_has_header(const char *text) {
  const char *end = text;
  for (int i = 0; i < HEADER_LINE_COUNT && *end; i++) end = strchrnul(end + 1, '\n');
  const size_t length = (size_t)(end - text);
  return memmem(text, length, "DO NOT EDIT", strlen("DO NOT EDIT")) ||
         memmem(text, length, "@generated", strlen("@generated"));
}
