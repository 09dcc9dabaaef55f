#include "providers/deadline/tags.h"

#include "base/strings.h"

static const char *check_length(Arena *arena, const Node *member, int min_length, int max_length) {
  const char *text = node_as_string(member);
  if (!text) return nullptr;
  const size_t length = utf8_count_chars(text, strlen(text));
  if (length >= (size_t)min_length && length <= (size_t)max_length) return nullptr;
  return string_format(arena, "has a %s of %zu characters; expected %d to %d", member->key, length,
                       min_length, max_length);
}

const char *deadline_find_tag_length_error(Arena *arena, const DeadlineTagLimits *limits,
                                           const Node *tag, const Node **invalid_member) {
  const Node *key = node_get(tag, "key");
  const char *error = check_length(arena, *invalid_member = key, 1, limits->max_key_length);
  if (!error)
    error = check_length(arena, *invalid_member = node_get(tag, "value"), limits->min_value_length,
                         limits->max_value_length);
  if (!error) return nullptr;
  return node_as_string(key) && !node_is_sensitive(key)
             ? string_format(arena, "the tag %s %s", string_quote(arena, key->text), error)
             : string_format(arena, "a tag %s", error);
}
