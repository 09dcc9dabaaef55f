#include "mapping/node_labels.h"

#include "mapping/expression.h"
#include "mapping/reader.h"

/* Adds `value` to `map` as a string or an unknown. Returns false if it added a finding. */
static bool add_string_member(PoolReader *reader, const FieldMapping *mapping, Node *map,
                              const Node *value) {
  Field field = reader_convert_value(reader, mapping, TYPE_STRING, value);
  if (field.state == STATE_INVALID) return false;
  reader_mark_consumed(reader, value);
  if (field.state == STATE_ABSENT && (mapping->enum_mappings || !node_as_string(value)) &&
      !(value && value->source_expression_ref))
    return true;
  Node *copy = node_add(map, value->key, node_shallow_copy(reader->context->arena, value));
  if (field.string) {
    copy->kind = NODE_STRING;
    copy->text = field.string;
  }
  return true;
}

static void set_collection_field(PoolReader *reader, const FieldMapping *mapping, const Node *items,
                                 const Node *origin, bool is_valid) {
  if (!is_valid)
    reader_set_field_states(reader, mapping, STATE_INVALID, origin);
  else if (items->count)
    reader_set_field(reader, mapping->field, field_make_collection(items, origin));
}

static void read_labels(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Node *labels = node_new(reader->context->arena, NODE_MAP);
  bool is_valid = true;
  NODE_FOREACH (label, reader_expect_collection(reader, mapping, NODE_MAP, value))
    is_valid &= add_string_member(reader, mapping, labels, label);
  set_collection_field(reader, mapping, labels, value, is_valid);
}

const Codec node_labels_codec = {.read = read_labels};

static bool read_taint(PoolReader *reader, const FieldMapping *mapping, Node *taints,
                       const Node *item) {
  Arena *arena = reader->context->arena;
  if (node_is_unknown(item)) {
    reader_mark_consumed(reader, item);
    return node_append(taints, node_shallow_copy(arena, item));
  }
  if (item->kind != NODE_MAP) {
    reader_report_wrong_type(reader, mapping, item, "a list of maps with key, value and effect");
    return false;
  }
  const FieldMapping *member_mappings = MAPPINGS(
      UNMODELED("key"), UNMODELED("value"),
      {.key = "effect", .kind = MAPPING_UNMODELED, .enum_mappings = mapping->enum_mappings});
  FieldMapping group_mapping = {
      .key = mapping->key,
      .flags = reader->dialect->rejects_unknown_keys ? MAPPING_REJECT_UNKNOWN_KEYS : 0};
  group_mapping.kind = MAPPING_GROUP;
  reader_read_nested_map(reader, &group_mapping, member_mappings, item);
  Node *taint = node_append(taints, node_new(arena, NODE_MAP));
  taint->location = item->location;
  bool is_valid = true;
  for (const FieldMapping *member_mapping = member_mappings; member_mapping->key; member_mapping++)
    is_valid &=
        add_string_member(reader, member_mapping, taint, node_get(item, member_mapping->key));
  return is_valid;
}

static void read_taints(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Node *taints = node_new(reader->context->arena, NODE_LIST);
  bool is_valid = true;
  if (reader->dialect->uses_terraform_blocks && value->kind == NODE_MAP) {
    is_valid = read_taint(reader, mapping, taints, value);
  } else {
    NODE_FOREACH (item, reader_expect_collection(reader, mapping, NODE_LIST, value))
      is_valid &= read_taint(reader, mapping, taints, item);
  }
  set_collection_field(reader, mapping, taints, value, is_valid);
}

static Node *write_taints(PoolWriter *writer, const FieldMapping *mapping) {
  Node *taints = writer_build_field(writer, mapping->field);
  for (Node *taint = node_get_first_child(taints); taint; taint = taint->next) {
    Node *effect = node_get(taint, "effect");
    if (node_is_unknown(effect) && node_get(effect, REFERENCE_VALUE_KEY))
      effect = node_get(effect, REFERENCE_VALUE_KEY);
    const char *source_value =
        enum_mapping_find_source_value(mapping->enum_mappings, node_as_string(effect));
    if (source_value) effect->text = source_value;
  }
  return taints;
}

const Codec node_taints_codec = {.read = read_taints, .write = write_taints};
