#include "report/diff/values.h"

#include "base/hash_map.h"
#include "base/strings.h"
#include "syntax/json/json.h"

enum { MAX_LISTED_SHARED_COUNT = 3 };

static const char *format_item(Arena *arena, const Node *item) {
  if (node_is_container(item) || item->kind == NODE_NULL) {
    Buffer json = buffer_make(arena);
    json_write(&json, item, false);
    return buffer_get_string(&json);
  }
  const char *text = node_format_scalar(arena, item);
  return !text ? UNKNOWN_TEXT : *text ? text : "\"\"";
}

static StringList format_items(Arena *arena, const Node *collection) {
  StringList texts = {};
  NODE_FOREACH (item, collection) {
    const char *text = format_item(arena, item);
    if (collection->kind == NODE_MAP) text = STRING_CONCATENATE(arena, item->key, "=", text);
    *ARRAY_PUSH(arena, &texts) = text;
  }
  return texts;
}

const char *diff_format_value(Arena *arena, const Node *value, const Node *other_value,
                              const char *absent_text) {
  if (!value || value->kind == NODE_NULL) return absent_text;
  if (!node_is_container(value)) return format_item(arena, value);
  const StringList items = format_items(arena, value),
                   other_items = format_items(arena, other_value);
  HashMap other_item_set = {};
  for (size_t i = 0; i < other_items.count; i++)
    hash_map_add_key(arena, &other_item_set, other_items.items[i]);
  size_t shared_count = 0;
  for (size_t i = 0; i < items.count; i++)
    shared_count += hash_map_get(&other_item_set, items.items[i]) != nullptr;
  const bool omits_shared_items = shared_count > MAX_LISTED_SHARED_COUNT;
  Buffer text = buffer_make(arena);
  for (size_t i = 0; i < items.count; i++)
    if (!omits_shared_items || !hash_map_get(&other_item_set, items.items[i]))
      buffer_append_format(&text, "%s%s", text.length ? ", " : "", items.items[i]);
  if (omits_shared_items)
    buffer_append_format(&text, "%s%zu unchanged", text.length ? ", " : "", shared_count);
  return STRING_CONCATENATE(arena, "[", buffer_get_string(&text), "]");
}
