#include "mapping/writer.h"

#include "base/number.h"
#include "mapping/expression.h"
#include "mapping/extra.h"
#include "mapping/patch.h"

PoolWriter writer_start(WriteContext *context, const Dialect *dialect, const Pool *pool) {
  return (PoolWriter){
      .context = context, .dialect = dialect, .pool = pool, .accelerator = pool->accelerators};
}

const char *enum_mapping_find_source_value(const EnumMapping *enum_mappings,
                                           const char *model_value) {
  for (; enum_mappings->source_value; enum_mappings++)
    if (string_equal(enum_mappings->model_value, model_value)) return enum_mappings->source_value;
  return nullptr;
}

const Field *writer_get_field(const PoolWriter *writer, FieldId id) {
  return pool_get_field_or_absent(writer->pool, writer->accelerator, id);
}

const char *writer_get_resource_name(PoolWriter *writer) {
  const Dialect *source_dialect = writer->pool->dialect;
  const Field *name_field = &writer->pool->fields[FIELD_RESOURCE_NAME];
  /* A resource name applies only to its source dialect, unless a Lua definition sets it. */
  if (source_dialect && !dialect_is_lua(source_dialect) &&
      !string_equal(source_dialect->name, writer->dialect->name))
    return nullptr;
  return name_field->string;
}

/* An accel.ref in a definition always belongs to one field. A source expression may belong to a
 * whole group. */
static bool has_expression(const Field *field) {
  return field->has_own_expression ||
         (field->state == STATE_UNKNOWN && node_is(field->origin, NODE_MAP));
}

static Node *write_unknown_field(PoolWriter *writer, const Field *field, FieldId id) {
  Node *expression =
      has_expression(field) ? expression_resolve_for_output(writer, field->origin) : nullptr;
  if (!expression && writer->context->prefers_known_values && field->origin)
    expression = reference_new(writer->context->arena, nullptr, nullptr);
  /* In a round trip, the source body supplies the value or reports it. */
  const bool is_deferred = writer_is_round_trip(writer);
  const bool is_required =
      node_is(field->origin, NODE_MAP) ||
      (field->origin && pool_field_has_flag(writer->pool, id, FLAG_PROVISIONING));
  if (!expression && is_required && !is_deferred && !field->is_default &&
      !(writer->reported_fields & FIELD_BIT(id)))
    expression_report_unwritable(writer, field->origin);
  if (expression || is_required || is_deferred) writer->written_fields |= FIELD_BIT(id);
  return expression;
}

static Node *write_known_field(PoolWriter *writer, const Field *field, FieldId id) {
  Arena *arena = writer->context->arena;
  switch (pool_get_field_info(writer->pool, id)->type) {
  case TYPE_STRING: return node_new_string(arena, field->string);
  case TYPE_INTEGER: return node_new_integer(arena, field->integer);
  case TYPE_BOOLEAN: return node_new_boolean(arena, field->boolean);
  default:
    return field->collection ? expression_resolve_all_for_output(writer, field->collection)
                             : nullptr;
  }
}

Node *writer_build_field(PoolWriter *writer, FieldId id) {
  const Field *field = writer_get_field(writer, id);
  if (field->state == STATE_UNKNOWN) return write_unknown_field(writer, field, id);
  Node *expression =
      field->has_own_expression ? expression_resolve_for_output(writer, field->origin) : nullptr;
  if (!field_is_set(field) && !expression) return nullptr;
  writer->written_fields |= FIELD_BIT(id);
  if (!expression) return write_known_field(writer, field, id);
  if (!string_equal(expression->tag, TAG_REF) || !node_get(expression, REFERENCE_VALUE_KEY))
    return expression;
  /* Lua's codecs receive the plain value; expression_wrap_ref_values wraps it in the accel.ref
   * later.
   */
  Node *value = field_is_set(field) || pool_get_field_info(writer->pool, id)->type == TYPE_INTEGER
                    ? write_known_field(writer, field, id)
                    : nullptr;
  if (!value) return node_clone(writer->context->arena, field->origin->source_expression_ref);
  value->source_expression_ref = field->origin->source_expression_ref;
  return value;
}

static Node *write_field_mapping(PoolWriter *writer, const FieldMapping *mapping) {
  FieldSet previous_written_fields = writer->written_fields;
  Node *value = writer_build_field(writer, mapping->field);
  if (!value || value->tag) return value;
  /* Only proto JSON quotes an int64; the same message as a Lua table, in snake case, does not. */
  if (mapping->flags & MAPPING_QUOTED_INTEGER && value->kind == NODE_INTEGER &&
      writer->dialect->key_style != KEY_STYLE_SNAKE)
    return node_new_string(writer->context->arena,
                           integer_format(writer->context->arena, value->integer));
  if (!mapping->enum_mappings || value->kind != NODE_STRING) return value;
  const char *source_value = enum_mapping_find_source_value(mapping->enum_mappings, value->text);
  if (source_value) value->text = source_value;
  if (source_value || mapping->flags & MAPPING_OPEN_ENUM) return value;
  writer->written_fields = previous_written_fields;
  return nullptr;
}

Node *writer_build_group(PoolWriter *writer, const FieldMapping *mapping) {
  Node *group = writer_build_map(writer, mapping->members);
  if (!group->count) return nullptr;
  if (!writer->dialect->uses_terraform_blocks) return group;
  Node *blocks = node_new(writer->context->arena, NODE_LIST);
  node_append(blocks, group);
  return blocks;
}

static Node *write_accelerators(PoolWriter *writer, const FieldMapping *mapping) {
  const Pool *pool = writer->pool;
  if (pool->fields[FIELD_ACCELERATORS].state == STATE_UNKNOWN)
    return writer_build_field(writer, FIELD_ACCELERATORS);
  Node *list = node_new(writer->context->arena, NODE_LIST);
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next) {
    writer->accelerator = accelerator;
    node_append(list, writer_build_map(writer, mapping->members));
  }
  writer->accelerator = pool->accelerators;
  if (mapping->flags & MAPPING_SINGLE_ITEM && list->count > 1)
    writer_report_error(writer, pool->last_accelerator->origin->location,
                        "%s supports one accelerator per pool, got %zu", writer->dialect->name,
                        list->count);
  if (!list->count) return nullptr;
  return mapping->flags & MAPPING_SINGLE_ITEM
             ? node_shallow_copy(writer->context->arena, list->first)
             : list;
}

static Node *write_mapping(PoolWriter *writer, const FieldMapping *mapping) {
  if (mapping->flags & MAPPING_READ_ONLY) return nullptr;
  if (mapping->codec && mapping->codec->write) return mapping->codec->write(writer, mapping);
  switch (mapping->kind) {
  case MAPPING_FIELD: return write_field_mapping(writer, mapping);
  case MAPPING_GROUP: return writer_build_group(writer, mapping);
  case MAPPING_ACCELERATORS: return write_accelerators(writer, mapping);
  default: return nullptr;
  }
}

Node *writer_build_map(PoolWriter *writer, const FieldMapping *mappings) {
  Arena *arena = writer->context->arena;
  Node *map = node_new(arena, NODE_MAP);
  for (const FieldMapping *mapping = mappings; mapping->key; mapping++) {
    Node *value = write_mapping(writer, mapping);
    if (value)
      node_add(map, key_apply_style(arena, writer->dialect->key_style, mapping->key), value);
  }
  return map;
}

Node *writer_build_source_body(PoolWriter *writer) {
  const Pool *pool = writer->pool;
  Node *source_body = expression_resolve_all_for_output(writer, pool->body);
  if (source_body->kind != NODE_MAP || source_body->tag) {
    writer_report_error(writer, pool->body->location,
                        "the pool's body is one expression, not a map of fields");
    return node_new(writer->context->arena, NODE_MAP);
  }
  NODE_FOREACH (member, pool->settings_outside_body)
    node_add(source_body, member->key, expression_resolve_all_for_output(writer, member));
  return source_body;
}

Node *writer_build_body(PoolWriter *writer) {
  Arena *arena = writer->context->arena;
  const Dialect *dialect = writer->dialect;
  Node *body = writer_build_map(writer, dialect->mappings), *patch;
  if (writer_is_round_trip(writer)) {
    patch = patch_compute(arena, dialect, writer_build_source_body(writer), body);
    writer->written_fields = ~(FieldSet)0;
  } else {
    const Node *extra = extra_get(arena, dialect, writer->pool);
    patch = extra ? expression_resolve_all_for_output(writer, extra) : nullptr;
  }
  if (patch) patch_apply(arena, dialect, body, patch);
  return body;
}

void writer_require_field(PoolWriter *writer, FieldId id, const char *lua_key) {
  const Field *field = writer_get_field(writer, id);
  bool is_unknown = field->state == STATE_UNKNOWN && field->origin;
  if (field_is_set(field) ||
      extra_get_supplied_fields(writer->dialect, writer->pool) & FIELD_BIT(id) ||
      (is_unknown && writer_is_round_trip(writer)) ||
      (has_expression(field) && expression_resolve_for_output(writer, field->origin)))
    return;
  writer->written_fields |= FIELD_BIT(id);
  writer->reported_fields |= FIELD_BIT(id);
  writer_report_error(writer, pool_get_field_location(writer->pool, writer->accelerator, id),
                      "%s requires the pool's %s%s", writer->dialect->name,
                      pool_get_field_info(writer->pool, id)->display_name,
                      is_unknown ? " as a plain value" : "");
  if (node_is(field->origin, NODE_UNKNOWN) && field->origin->hint)
    findings_set_hint(writer->context->findings, "%s", field->origin->hint);
  else
    findings_set_hint(writer->context->findings, "%s %s", is_unknown ? "set" : "add", lua_key);
}
