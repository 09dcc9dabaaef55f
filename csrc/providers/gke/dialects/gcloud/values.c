#include "providers/gke/dialects/gcloud/values.h"

#include "base/number.h"
#include "providers/gke/dialects/gcloud/expression.h"
#include "providers/gke/fields.h"

typedef ARRAY(ShellText) ShellTextList;

static Node *make_located_node(Arena *arena, NodeKind kind, ShellText text) {
  Node *node = node_new(arena, kind);
  node->location = shell_text_get_location(text);
  return node;
}

static bool is_text_known(ShellText text) { return shell_text_find_unknown(text) == text.length; }

static Node *attach_reference(PoolReader *reader, Node *value, ShellText text) {
  ReadContext *context = reader->context;
  if (value && read_context_reads_all_settings(context))
    value->source_expression_ref = gcloud_make_reference(context->arena, text);
  return value;
}

Node *gcloud_parse_string(PoolReader *reader, ShellText text) {
  return attach_reference(reader, shell_text_to_node(reader->context->arena, text), text);
}

/* Splits one occurrence of a repeated flag into items. A list of one item is written verbatim. */
static Node *split_flag_occurrence(Arena *arena, const Node *value) {
  Node *items = node_new(arena, NODE_LIST);
  const char *text = value->source_expression_ref ? nullptr : node_as_string(value);
  if (!text || strchr(text, '^')) {
    node_append(items, node_shallow_copy(arena, value));
    return items;
  }
  for (const char *end; true; text = end + 1) {
    end = strchrnul(text, ',');
    node_append(items,
                node_new_string(arena, string_copy_slice(arena, text, (size_t)(end - text))));
    if (!*end) return items;
  }
}

void gcloud_append_repeated_flag(Arena *arena, Node *previous, const Node *value) {
  if (previous->kind != NODE_LIST) {
    Node *first_occurrence = split_flag_occurrence(arena, previous);
    node_replace(previous, (Node){NODE_LIST, .location = previous->location});
    node_append(previous, first_occurrence);
  }
  node_append(previous, split_flag_occurrence(arena, value));
}

/* Returns the part of `*text` before the first `separator`, and advances `*text` past the
 * separator. */
static ShellText consume_until(ShellText *text, const char *separator) {
  size_t separator_index = shell_text_find(*text, separator),
         rest_index = separator_index + strlen(separator);
  ShellText prefix = shell_text_slice(*text, 0, separator_index);
  *text =
      shell_text_slice(*text, rest_index < text->length ? rest_index : text->length, text->length);
  return prefix;
}

/* Splits `text` at commas, or at DELIMITER if it starts with ^DELIMITER^. */
static ShellTextList split_list(Arena *arena, ShellText text) {
  const char *delimiter = ",";
  if (shell_text_starts_with(text, "^")) {
    ShellText rest = shell_text_slice(text, 1, text.length);
    size_t delimiter_length = shell_text_find(rest, "^");
    if (delimiter_length > 0 && delimiter_length < rest.length) {
      delimiter = string_copy_slice(arena, consume_until(&rest, "^").bytes, delimiter_length);
      text = rest;
    }
  }
  ShellTextList items = {};
  while (text.length) *ARRAY_PUSH(arena, &items) = consume_until(&text, delimiter);
  return items;
}

static Node *parse_list(Arena *arena, ShellText text) {
  Node *list = make_located_node(arena, NODE_LIST, text);
  ShellTextList items = split_list(arena, text);
  for (size_t i = 0; i < items.count; i++) {
    Node *item = node_append(list, shell_text_to_node(arena, items.items[i]));
    if (item->kind == NODE_UNKNOWN) return item; /* It may expand to several items. */
  }
  return list;
}

static Node *reject_item(PoolReader *reader, const FieldMapping *mapping, ShellText item,
                         const char *expected_syntax) {
  ReadContext *context = reader->context;
  const Node *item_node = shell_text_to_node(context->arena, item);
  findings_add(context->findings, &rule_bad_value, item_node->location,
               "%s cannot have the item %s", mapping->key,
               string_quote(context->arena, item_node->text));
  findings_set_hint(context->findings, "separate %s items with commas and no spaces",
                    expected_syntax);
  reader_set_field_states(reader, mapping, STATE_INVALID, item_node);
  return nullptr;
}

/* Returns nullptr if `text` is not VALUE:EFFECT. */
static Node *parse_taint(PoolReader *reader, ShellText key, ShellText text) {
  Arena *arena = reader->context->arena;
  bool has_effect = shell_text_find(text, ":") < text.length;
  if (!has_effect) return is_text_known(text) ? nullptr : shell_text_to_node(arena, text);
  Node *taint = make_located_node(arena, NODE_MAP, key);
  node_add(taint, "key", shell_text_to_node(arena, key));
  ShellText value = consume_until(&text, ":");
  if (value.length) node_add(taint, "value", gcloud_parse_string(reader, value));
  node_add(taint, "effect", gcloud_parse_string(reader, text));
  return taint;
}

void gcloud_set_keyed_item(Arena *arena, HashMap *items_by_key, Node *items, const char *key,
                           Node *value) {
  Node *previous = (Node *)hash_map_get(items_by_key, key);
  value->key = items->kind == NODE_MAP ? key : nullptr;
  if (previous) {
    value->next = previous->next;
    *previous = *value;
  } else {
    hash_map_put(arena, items_by_key, key, node_append(items, value));
  }
}

static Node *parse_dictionary(PoolReader *reader, const FieldMapping *mapping, ShellText text) {
  Arena *arena = reader->context->arena;
  bool is_taint_list = mapping->field == FIELD_TAINTS;
  const char *expected_syntax = is_taint_list ? "KEY=VALUE:EFFECT" : "KEY=VALUE";
  Node *dictionary = make_located_node(arena, is_taint_list ? NODE_LIST : NODE_MAP, text);
  ShellTextList items = split_list(arena, text);
  HashMap items_by_key = {};
  for (size_t i = 0; i < items.count; i++) {
    ShellText item = items.items[i], rest = item, key = consume_until(&rest, "=");
    if (!is_text_known(key)) return shell_text_to_node(arena, key);
    Node *value =
        is_taint_list ? parse_taint(reader, key, rest) : gcloud_parse_string(reader, rest);
    if (!value || !key.length || key.length == item.length)
      return reject_item(reader, mapping, item, expected_syntax);
    node_set_key_location(value, shell_text_get_location(key));
    gcloud_set_keyed_item(arena, &items_by_key, dictionary,
                          string_copy_slice(arena, key.bytes, key.length), value);
  }
  return dictionary;
}

/* Returns the size in GB. gcloud's units are all binary, and a bare number is in GB. Invalid text
 * is returned as a string and rejected later. */
static Node *parse_disk_size(Arena *arena, ShellText text) {
  static const char unit_prefixes[] = "KMGTP";
  Node *size = shell_text_to_node(arena, text);
  const char *cursor = node_as_string(size);
  double amount;
  size_t digit_count = cursor ? strspn(cursor, "0123456789.") : 0;
  if (!digit_count || !float_parse(arena, string_copy_slice(arena, cursor, digit_count), &amount))
    return size;
  cursor += digit_count + strspn(cursor + digit_count, " ");
  const char *unit_prefix = *cursor ? strchr(unit_prefixes, char_to_upper(*cursor)) : nullptr;
  if (!unit_prefix || (cursor[1] && !string_equal_ignoring_case(cursor + 1, "B") &&
                       !string_equal_ignoring_case(cursor + 1, "iB")))
    return size;
  double gigabytes =
      amount * (double)((int64_t)1 << 10 * (unit_prefix - unit_prefixes)) / (double)MIB;
  if (gigabytes < INT32_MAX)
    *size = (Node){.kind = NODE_INTEGER, .location = size->location, .integer = (int64_t)gigabytes};
  return size;
}

Node *gcloud_parse_value(PoolReader *reader, const FieldMapping *mapping, ShellText text) {
  Arena *arena = reader->context->arena;
  const FieldType type = mapping->kind == MAPPING_UNMODELED
                             ? TYPE_STRING
                             : pool_get_field_info(reader->pool, mapping->field)->type;
  if (type == TYPE_STRING_LIST) return attach_reference(reader, parse_list(arena, text), text);
  if (type != TYPE_DATA)
    return mapping->field == FIELD_DISK_SIZE
               ? attach_reference(reader, parse_disk_size(arena, text), text)
               : gcloud_parse_string(reader, text);
  /* Each dictionary value has its own expression, unless one may expand to several items. */
  Node *dictionary = parse_dictionary(reader, mapping, text);
  bool has_unknown_item_count = node_is(dictionary, NODE_UNKNOWN);
  NODE_FOREACH (item, dictionary)
    has_unknown_item_count |= item->kind == NODE_UNKNOWN && !item->source_expression_ref;
  return has_unknown_item_count ? attach_reference(reader, dictionary, text) : dictionary;
}
