#include "operations/diff/result.h"

#include "model/redact.h"

#define UNKNOWN_VALUE_TEXT "(unknown)"

/* Unlike node_new_string, it borrows `string`. */
static Node *make_borrowed_string(Arena *arena, const char *string) {
  Node *node = node_new(arena, NODE_STRING);
  node->text = string;
  return node;
}

static void add_borrowed_string(Arena *arena, Node *map, const char *key, const char *string) {
  if (string) node_add(map, key, make_borrowed_string(arena, string));
}

static void add_flag(Arena *arena, Node *map, const char *key, bool is_set) {
  if (is_set) node_add_boolean(arena, map, key, true);
}

static Node *copy_value(Arena *arena, const Node *value) {
  if (value->location.is_sensitive) return make_borrowed_string(arena, REDACTED_NAME);
  if (node_is_unknown(value)) return make_borrowed_string(arena, UNKNOWN_VALUE_TEXT);
  switch (value->kind) {
  case NODE_BOOLEAN: return node_new_boolean(arena, value->boolean);
  case NODE_INTEGER: return node_new_integer(arena, value->integer);
  case NODE_FLOAT: return node_new_float(arena, value->float_value);
  case NODE_STRING: return node_new_string(arena, value->text);
  default: break;
  }
  Node *copy = node_new(arena, value->kind);
  NODE_FOREACH (child, value)
    node_add(copy, value->kind == NODE_MAP ? string_copy(arena, child->key) : nullptr,
             copy_value(arena, child));
  return copy;
}

static void add_location(ChangeWriter *writer, Node *map, SourceLocation location) {
  if (!location.source) return;
  if (location.source != writer->last_source) {
    writer->last_source = location.source;
    writer->last_file_name = string_copy(writer->arena, location.source->name);
  }
  add_borrowed_string(writer->arena, map, "file", writer->last_file_name);
  const uint32_t line = line_finder_get_line(&writer->line_finder, location);
  if (line) node_add_integer(writer->arena, map, "line", line);
}

static void add_field(ChangeWriter *writer, Node *fields, const FieldChange *field) {
  static const char *const kind_names[] = {[FIELD_CHANGE_NATIVE] = "native",
                                           [FIELD_CHANGE_DERIVED] = "derived"};
  Arena *arena = writer->arena;
  Node *map = node_append(fields, node_new(arena, NODE_MAP));
  node_add_string(arena, map, "field", field->name);
  if (field->before) node_add(map, "before", copy_value(arena, field->before));
  if (field->after) node_add(map, "after", copy_value(arena, field->after));
  add_borrowed_string(arena, map, "action", change_action_get_name(field->action));
  add_borrowed_string(arena, map, "kind", kind_names[field->kind]);
  add_flag(arena, map, "uncertain", field->is_uncertain);
  add_flag(arena, map, "unclassified", field->is_unclassified);
  add_flag(arena, map, "by_provider", field->is_by_provider);
  add_location(writer, map, field->location);
}

Node *result_add_change(ChangeWriter *writer, const PoolChange *change) {
  Arena *arena = writer->arena;
  const Pool *pool = pool_change_get_latest(change)->pool;
  Node *map = node_append(writer->changes, node_new(arena, NODE_MAP));
  node_add_string(arena, map, "pool", pool_get_display_name(pool));
  add_borrowed_string(arena, map, "provider", pool->provider->name);
  add_borrowed_string(arena, map, "action", change_action_get_name(change->action));
  add_flag(arena, map, "uncertain", change->is_uncertain);
  add_flag(arena, map, "by_provider", change->is_by_provider);
  add_flag(arena, map, "create_before_destroy",
           change->creates_before_destroy && change->action == ACTION_REPLACE);
  node_add_string(arena, map, "reason", change->reason);
  node_add_string(arena, map, "note", change->note);
  add_borrowed_string(arena, map, "tool", deploy_tool_get_name(change->tool));
  node_add_string(arena, map, "address", pool->resource.address);
  node_add_string(arena, map, "environment", pool->environment);
  add_location(writer, map, pool->location);
  Node *fields = node_add_list(arena, map, "fields");
  for (size_t i = 0; i < change->fields.count; i++)
    if (change->fields.items[i].action) add_field(writer, fields, &change->fields.items[i]);
  return map;
}
