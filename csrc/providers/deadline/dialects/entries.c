#include "providers/deadline/dialects/entries.h"

#include "base/number.h"
#include "mapping/expression.h"
#include "providers/deadline/fields.h"
#include "providers/deadline/tags.h"

#define REQUIRED_MEMBER(key) {(key), MAPPING_UNMODELED, .flags = MAPPING_REQUIRED}

/* Returns the members of an entry of `field_id`. The first is its name. */
static const FieldMapping *get_entry_members(FieldId field_id) {
  static const FieldMapping tag[] = {REQUIRED_MEMBER("key"), REQUIRED_MEMBER("value"), {}};
  static const FieldMapping amount[] = {
      REQUIRED_MEMBER("name"), REQUIRED_MEMBER("min"), UNMODELED("max"), {}};
  static const FieldMapping attribute[] = {REQUIRED_MEMBER("name"), REQUIRED_MEMBER("values"), {}};
  return field_id == FIELD_TAGS ? tag : field_id == FIELD_CUSTOM_AMOUNTS ? amount : attribute;
}

/* Unlike node_is_fully_known, ignores an accel.ref, whose expression can be written. */
static bool has_unknown_node(const Node *node) {
  NODE_FOREACH (item, node)
    if (has_unknown_node(item)) return true;
  return node->kind == NODE_UNKNOWN;
}

static Node *convert_number(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Arena *arena = reader->context->arena;
  if (value->kind == NODE_INTEGER || value->kind == NODE_FLOAT)
    return node_shallow_copy(arena, value);
  double number;
  int64_t integer;
  if (!node_as_string(value) || !reader_allows_coercion(reader, value) ||
      !float_parse(arena, value->text, &number)) {
    reader_report_wrong_type(reader, mapping, value, "a number");
    return nullptr;
  }
  return float_to_integer(number, &integer) ? node_new_integer(arena, integer)
                                            : node_new_float(arena, number);
}

/* Returns nullptr after adding a finding. */
static Node *convert_member(PoolReader *reader, const char *key, const Node *value) {
  Arena *arena = reader->context->arena;
  const FieldMapping mapping = UNMODELED(key);
  if (node_is_unknown(value)) return node_shallow_copy(arena, value);
  if (string_equal(key, "min") || string_equal(key, "max"))
    return convert_number(reader, &mapping, value);
  const bool is_list = string_equal(key, "values");
  const Field field =
      reader_convert_value(reader, &mapping, is_list ? TYPE_STRING_LIST : TYPE_STRING, value);
  if (!field_is_set(&field)) return nullptr;
  return is_list ? node_shallow_copy(arena, field.collection)
                 : node_new_string(arena, field.string);
}

void deadline_read_entry_member(PoolReader *reader, Node *entry, const char *key,
                                const Node *value) {
  Node *member = value && value->kind != NODE_NULL ? convert_member(reader, key, value) : nullptr;
  if (!member) return;
  member->location = value->location;
  member->source_expression_ref = value->source_expression_ref;
  node_add(entry, key, member);
}

Node *deadline_add_named_entry(Arena *arena, Node *entries, FieldId field_id, const Node *member) {
  Node *entry = node_add_map(arena, entries, member->key);
  node_add(entry, get_entry_members(field_id)->key, node_new_string(arena, member->key))->location =
      node_get_key_location(member);
  return entry;
}

static void add_list_item(PoolReader *reader, const FieldMapping *mapping, Node *entries,
                          const Node *item) {
  Arena *arena = reader->context->arena;
  if (node_is_unknown(item)) {
    node_add(entries, "", node_shallow_copy(arena, item));
    return;
  }
  const FieldMapping *members = get_entry_members(mapping->field);
  const FieldMapping group = GROUP(mapping->key, members, .flags = MAPPING_REJECT_UNKNOWN_KEYS);
  Node *entry = node_add_map(arena, entries, "");
  entry->source_expression_ref = item->source_expression_ref;
  if (item->kind != NODE_MAP) {
    reader_report_wrong_type(reader, &group, item, "a list of maps");
    return;
  }
  reader_read_nested_map(reader, &group, members, item);
  for (const FieldMapping *member = members; member->key; member++)
    deadline_read_entry_member(reader, entry, member->key,
                               node_get(item, reader_get_styled_key(reader, member)));
  const char *name = node_get_string(entry, members->key);
  if (name) entry->key = name;
}

static void read_entry_list(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  const Node *list = reader_expect_collection(reader, mapping, NODE_LIST, value);
  if (!list) return;
  Node *entries = node_new(reader->context->arena, NODE_MAP);
  NODE_FOREACH (item, list) {
    add_list_item(reader, mapping, entries, item);
    if (!has_unknown_node(item)) reader_mark_consumed(reader, item);
  }
  /* An empty list of capabilities is an error, so it differs from an absent one. */
  if (entries->count || mapping->field != FIELD_TAGS)
    reader_set_field(reader, mapping->field, field_make_collection(entries, list));
}

void deadline_read_tag_map(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Arena *arena = reader->context->arena;
  Node *tags = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, reader_expect_collection(reader, mapping, NODE_MAP, value)) {
    if (member->kind == NODE_NULL) continue;
    deadline_read_entry_member(reader, deadline_add_named_entry(arena, tags, FIELD_TAGS, member),
                               "value", member);
    if (!has_unknown_node(member)) reader_mark_consumed(reader, member);
  }
  if (tags->count) reader_set_field(reader, FIELD_TAGS, field_make_collection(tags, value));
}

static bool has_tag_map(const Dialect *dialect) { return dialect->key_style == KEY_STYLE_VERBATIM; }

static void read_tags(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  (has_tag_map(reader->dialect) ? deadline_read_tag_map : read_entry_list)(reader, mapping, value);
}

Node *deadline_build_entries(PoolWriter *writer, FieldId field_id) {
  Node *entries = node_new(writer->context->arena, NODE_MAP);
  NODE_FOREACH (entry, writer->pool->fields[field_id].collection)
    if (writer_is_round_trip(writer) || !has_unknown_node(entry))
      node_add(entries, entry->key, expression_resolve_all_for_output(writer, entry));
  return entries;
}

/* Returns the field as a list of maps, as an expression or, if it is empty, as nullptr. */
static Node *write_entry_list(PoolWriter *writer, const FieldMapping *mapping) {
  Arena *arena = writer->context->arena;
  const Field *field = &writer->pool->fields[mapping->field];
  if (!field_is_set(field) ||
      (field->has_own_expression && expression_resolve_for_output(writer, field->origin)))
    return writer_build_field(writer, mapping->field);
  writer->written_fields |= FIELD_BIT(mapping->field);
  Node *list = deadline_build_entries(writer, mapping->field);
  list->kind = NODE_LIST;
  for (Node *entry = list->first; entry; entry = entry->next) {
    entry->key = nullptr;
    for (Node *member = entry->tag ? nullptr : node_get_first_child(entry); member;
         member = member->next)
      member->key = key_apply_style(arena, writer->dialect->key_style, member->key);
  }
  return list->count ? list : nullptr;
}

/* The rules applied the API's limits to tags from a map, and the resource schema's are stricter. */
static void reject_tags_outside_resource_limits(PoolWriter *writer) {
  WriteContext *context = writer->context;
  const Field *tags = &writer->pool->fields[FIELD_TAGS];
  if (deadline_tags_use_resource_schema(tags->origin)) return;
  NODE_FOREACH (tag, tags->collection) {
    const Node *invalid_member;
    const char *error = deadline_find_tag_length_error(
        context->arena, &catalog_get_deadline_limits(context->catalog)->resource_tags, tag,
        &invalid_member);
    if (!error) continue;
    writer_report_error(writer, invalid_member->location, "in %s, %s", writer->dialect->name,
                        error);
    findings_set_hint(context->findings, "change its %s, or render to api", invalid_member->key);
  }
}

static Node *write_tags(PoolWriter *writer, const FieldMapping *mapping) {
  if (!has_tag_map(writer->dialect)) reject_tags_outside_resource_limits(writer);
  Node *list = write_entry_list(writer, mapping);
  if (!has_tag_map(writer->dialect) || !list || list->tag) return list;
  Arena *arena = writer->context->arena;
  Node *map = node_new(arena, NODE_MAP);
  NODE_FOREACH (tag, list) {
    const char *key = node_get_string(tag, "key");
    const Node *value = node_get(tag, "value");
    if (key && value) node_add(map, key, node_shallow_copy(arena, value));
  }
  return map;
}

const Codec deadline_entry_list_codec = {read_entry_list, write_entry_list, 0},
            deadline_tags_codec = {read_tags, write_tags, 0};
