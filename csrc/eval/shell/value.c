#include "eval/shell/value.h"

#include "base/hash_map.h"

bool shell_value_is_known(const ShellValue *value) {
  for (size_t i = 0; i < value->count; i++)
    if (!shell_text_is_known(value->items[i])) return false;
  return true;
}

/* Borrows the items of `suffix`. */
static ShellStoredValue *new_link(ShellValueStore *store, ShellStoredValue *prefix,
                                  ShellValue suffix, bool is_suffix_known) {
  ShellStoredValue *link = ARENA_NEW(store->arena, ShellStoredValue);
  *link = (ShellStoredValue){.suffix = suffix,
                             .prefix = prefix,
                             .root = prefix ? prefix->root : link,
                             .prefix_count = prefix ? prefix->prefix_count + 1 : 0,
                             .concatenation = prefix ? nullptr : &link->suffix,
                             .is_known = is_suffix_known && (!prefix || prefix->is_known)};
  link->suffix.capacity = 0;
  return link;
}

static ShellText *copy_texts(Arena *arena, const ShellText *texts, size_t count) {
  ShellText *copies = ARENA_ARRAY(arena, ShellText, count);
  for (size_t i = 0; i < count; i++) copies[i] = shell_text_copy(arena, texts[i]);
  return copies;
}

ShellStoredValue *shell_value_store(ShellValueStore *store, ShellStoredValue *prefix,
                                    const ShellValue *suffix) {
  if (prefix && !suffix->count) return prefix;
  ShellValue copy = *suffix;
  copy.items = copy_texts(store->arena, suffix->items, suffix->count);
  if (suffix->keys) copy.keys = copy_texts(store->arena, suffix->keys, suffix->count);
  return new_link(store, prefix, copy, shell_value_is_known(suffix));
}

ShellStoredValue *shell_value_store_items(ShellValueStore *store, const ShellValue *value,
                                          size_t index) {
  const ShellValue rest = {value->items + index, value->count - index, .is_array = true};
  return new_link(store, nullptr, rest, false);
}

/* Each key keeps the index of its first item and the text of its last. */
static void remove_duplicate_keys(Arena *arena, ShellValue *array) {
  HashMap items_by_key = {};
  size_t count = 0;
  for (size_t i = 0; i < array->count; i++) {
    ShellText *item = (ShellText *)hash_map_get(&items_by_key, array->keys[i].bytes);
    if (!item) {
      array->keys[count] = array->keys[i];
      item = &array->items[count++];
      hash_map_put(arena, &items_by_key, array->keys[i].bytes, item);
    }
    *item = array->items[i];
  }
  array->count = count;
}

/* Without a `base`, the traversal of a chain ends at the first link that was already read. */
static const ShellValue *get_segment(const ShellStoredValue *link, const ShellStoredValue *base) {
  return !base && link->concatenation ? link->concatenation : &link->suffix;
}

static const ShellStoredValue *get_previous_link(const ShellStoredValue *link,
                                                 const ShellStoredValue *base) {
  return !base && link->concatenation ? nullptr : link->prefix;
}

/* Returns what `last` adds to `base`, which is one of its prefixes, itself or nullptr. */
static ShellValue concatenate_links(ShellValueStore *store, const ShellStoredValue *last,
                                    const ShellStoredValue *base) {
  ShellValue value = {.is_array = last->suffix.is_array,
                      .is_associative = last->suffix.is_associative};
  for (const ShellStoredValue *link = last; link != base; link = get_previous_link(link, base))
    value.count += get_segment(link, base)->count;
  store->concatenated_byte_count += value.count * SHELL_ITEM_OVERHEAD_BYTES;
  value.items = ARENA_ARRAY(store->arena, ShellText, value.count);
  if (value.is_associative) value.keys = ARENA_ARRAY(store->arena, ShellText, value.count);
  size_t index = value.count;
  for (const ShellStoredValue *link = last; link != base; link = get_previous_link(link, base)) {
    const ShellValue *segment = get_segment(link, base);
    for (size_t i = segment->count; i--;) {
      value.items[--index] = segment->items[i];
      if (value.keys) value.keys[index] = segment->keys[i];
    }
  }
  if (value.is_associative) remove_duplicate_keys(store->arena, &value);
  if (value.is_array || value.is_associative) return value;
  ShellText *text = ARENA_NEW(store->arena, ShellText);
  *text = shell_text_concatenate(store->arena, value.items, value.count);
  store->concatenated_byte_count += text->length;
  return (ShellValue){text, .count = 1};
}

static const ShellValue *get_concatenation(ShellValueStore *store, ShellStoredValue *stored) {
  if (stored->concatenation) return stored->concatenation;
  ShellValue *value = ARENA_NEW(store->arena, ShellValue);
  *value = concatenate_links(store, stored, nullptr);
  return stored->concatenation = value;
}

/* A prefix that an earlier read traversed is shared, so it is concatenated once for all reads. */
const ShellValue *shell_value_read(ShellValueStore *store, ShellStoredValue *stored) {
  ShellStoredValue *link = stored;
  for (; !link->concatenation && !link->is_traversed; link = link->prefix)
    link->is_traversed = true;
  get_concatenation(store, link);
  return get_concatenation(store, stored);
}

/* Returns nullptr if they have none. */
static ShellStoredValue *find_common_prefix(ShellStoredValue *a, ShellStoredValue *b) {
  if (a->root != b->root) return nullptr;
  while (a != b) {
    if (a->prefix_count > b->prefix_count)
      a = a->prefix;
    else
      b = b->prefix;
  }
  return a;
}

/* Unknown bytes are equal only if they come from the same expansion. */
static bool are_texts_equal(ShellText a, ShellText b) {
  if (a.length != b.length || memcmp(a.bytes, b.bytes, a.length) != 0) return false;
  return shell_text_is_known(a) ||
         (a.offsets && b.offsets && !memcmp(a.offsets, b.offsets, a.length * sizeof *a.offsets));
}

/* Returns `prefix`, the first `count` of `items`, and then unknown words; or nullptr if no item
 * would precede those. */
static ShellStoredValue *append_unknown_words(ShellValueStore *store, ShellStoredValue *prefix,
                                              const ShellText *items, size_t count) {
  static const char unknown_words[] = {SHELL_UNKNOWN_WORDS_MARKER, '\0'};
  if (!count && (!prefix || !prefix->suffix.count)) return nullptr;
  const ShellText last = count ? items[count - 1] : prefix->suffix.items[prefix->suffix.count - 1];
  if (!count && last.bytes == unknown_words) return prefix;
  ShellValue suffix = {ARENA_ARRAY(store->arena, ShellText, count + 1), count, .is_array = true};
  for (size_t i = 0; i < count; i++) suffix.items[i] = items[i];
  if (last.bytes != unknown_words)
    suffix.items[suffix.count++] = (ShellText){.bytes = unknown_words, .length = 1};
  return new_link(store, prefix, suffix, false);
}

ShellStoredValue *shell_value_merge(ShellValueStore *store, ShellStoredValue *first,
                                    ShellStoredValue *second) {
  if (!first || !second || first->suffix.is_associative || second->suffix.is_associative)
    return nullptr;
  ShellStoredValue *prefix = find_common_prefix(first, second);
  const ShellValue a =
      prefix ? concatenate_links(store, first, prefix) : *shell_value_read(store, first);
  const ShellValue b =
      prefix ? concatenate_links(store, second, prefix) : *shell_value_read(store, second);
  size_t count = 0;
  while (count < a.count && count < b.count && are_texts_equal(a.items[count], b.items[count]))
    count++;
  if (count == a.count && count == b.count) return first;
  return a.is_array && b.is_array ? append_unknown_words(store, prefix, a.items, count) : nullptr;
}
