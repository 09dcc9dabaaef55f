#include "providers/deadline/dialects/lua_entries.h"

#include "dialects/lua/mapping.h"
#include "mapping/expression.h"
#include "providers/deadline/dialects/entries.h"
#include "providers/deadline/fields.h"

/* A single value is the minimum. */
static void read_amount(PoolReader *reader, Node *entry, const Node *value) {
  static const FieldMapping bounds[] = {
      {"min", MAPPING_UNMODELED, .flags = MAPPING_REQUIRED}, UNMODELED("max"), {}};
  if (value->kind != NODE_MAP || node_is_unknown(value)) {
    deadline_read_entry_member(reader, entry, "min", value);
    return;
  }
  const FieldMapping group = GROUP(value->key, bounds, .flags = MAPPING_REJECT_UNKNOWN_KEYS);
  if (value->source_expression_ref)
    reader_report_wrong_type(reader, &group, value, "a table with an accel.ref for each bound");
  reader_read_nested_map(reader, &group, bounds, value);
  for (const FieldMapping *bound = bounds; bound->key; bound++)
    deadline_read_entry_member(reader, entry, bound->key, node_get(value, bound->key));
}

/* A single string is the only value. */
static void read_attribute(PoolReader *reader, Node *entry, const Node *value) {
  if (node_as_string(value)) {
    Node *list = node_new(reader->context->arena, NODE_LIST);
    node_append(list, node_shallow_copy(reader->context->arena, value));
    value = list;
  }
  deadline_read_entry_member(reader, entry, "values", value);
}

static void read_capabilities(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Arena *arena = reader->context->arena;
  Node *amounts = node_new(arena, NODE_MAP), *attributes = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, reader_expect_collection(reader, mapping, NODE_MAP, value)) {
    if (member->kind == NODE_NULL) continue;
    /* The value's type classifies an invalid name, which the rules then report. */
    const bool has_strings = member->kind == NODE_STRING || member->kind == NODE_LIST;
    const FieldId field_id = deadline_get_capability_field(
        member->key, has_strings ? FIELD_CUSTOM_ATTRIBUTES : FIELD_CUSTOM_AMOUNTS);
    if (field_id == FIELD_CUSTOM_AMOUNTS)
      read_amount(reader, deadline_add_named_entry(arena, amounts, field_id, member), member);
    else
      read_attribute(reader, deadline_add_named_entry(arena, attributes, field_id, member), member);
  }
  if (amounts->count)
    reader_set_field(reader, FIELD_CUSTOM_AMOUNTS, field_make_collection(amounts, value));
  if (attributes->count)
    reader_set_field(reader, FIELD_CUSTOM_ATTRIBUTES, field_make_collection(attributes, value));
}

/* Returns the Lua value of `entry`, or nullptr if it lacks a required member. */
static Node *build_entry_value(Arena *arena, FieldId field_id, const Node *entry) {
  if (field_id != FIELD_CUSTOM_AMOUNTS)
    return node_get(entry, field_id == FIELD_TAGS ? "value" : "values");
  Node *min = node_get(entry, "min"), *max = node_get(entry, "max");
  if (!min || !max) return min;
  return lua_make_bounds(arena, node_shallow_copy(arena, min), node_shallow_copy(arena, max));
}

/* Returns a table with the entries of `field_id`. Returns nullptr unless their names are distinct
 * literals that read back as that field; the source's list then goes to `extra`. */
static Node *build_table(PoolWriter *writer, FieldId field_id) {
  Arena *arena = writer->context->arena;
  HashMap values_by_name = {};
  StringList names = {};
  NODE_FOREACH (entry, deadline_build_entries(writer, field_id)) {
    const Node *value = build_entry_value(arena, field_id, entry);
    if (entry->tag || !value || !node_get_string(entry, field_id == FIELD_TAGS ? "key" : "name") ||
        hash_map_put(arena, &values_by_name, entry->key, value) ||
        (field_id != FIELD_TAGS && deadline_get_capability_field(entry->key, field_id) != field_id))
      return nullptr;
    *ARRAY_PUSH(arena, &names) = entry->key;
  }
  /* A definition is read in this order. Terraform would plan an update for reordered capabilities,
   * so `extra` then keeps the source's list too. Tags are a set. */
  if (field_id != FIELD_TAGS) string_list_sort(&names);
  writer->written_fields |= FIELD_BIT(field_id);
  Node *table = node_new(arena, NODE_MAP);
  for (size_t i = 0; i < names.count; i++)
    node_add(table, names.items[i],
             node_shallow_copy(arena, hash_map_get(&values_by_name, names.items[i])));
  return table->count ? table : nullptr;
}

/* Returns the accel.ref that computes all of `field`, or nullptr. */
static Node *find_reference(PoolWriter *writer, const Field *field) {
  return field->has_own_expression ? expression_resolve_for_output(writer, field->origin) : nullptr;
}

static Node *write_tags(PoolWriter *writer, const FieldMapping *) {
  const Field *field = &writer->pool->fields[FIELD_TAGS];
  if (!field_is_set(field)) return writer_build_field(writer, FIELD_TAGS);
  Node *reference = find_reference(writer, field);
  if (!reference) return build_table(writer, FIELD_TAGS);
  /* The reference's value has the source's form, which may be a list. */
  Node *table =
      node_remove(reference, REFERENCE_VALUE_KEY) ? build_table(writer, FIELD_TAGS) : nullptr;
  if (table) node_add(reference, REFERENCE_VALUE_KEY, table);
  writer->written_fields |= FIELD(TAGS);
  return reference;
}

/* One key has both fields, so an expression for a whole list goes to `extra`. */
static Node *write_capabilities(PoolWriter *writer, const FieldMapping *mapping) {
  Arena *arena = writer->context->arena;
  Node *capabilities = node_new(arena, NODE_MAP);
  FIELD_SET_FOREACH (field_id, mapping_get_fields(mapping)) {
    const Field *field = &writer->pool->fields[field_id];
    if (!field_is_set(field) || find_reference(writer, field)) continue;
    NODE_FOREACH (member, build_table(writer, field_id))
      node_add(capabilities, member->key, node_shallow_copy(arena, member));
  }
  return capabilities->count ? capabilities : nullptr;
}

const Codec deadline_lua_tags_codec = {deadline_read_tag_map, write_tags, 0},
            deadline_lua_capabilities_codec = {read_capabilities, write_capabilities,
                                               FIELD(CUSTOM_AMOUNTS) | FIELD(CUSTOM_ATTRIBUTES)};
