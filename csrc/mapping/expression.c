#include "mapping/expression.h"

#include "syntax/yaml/yaml.h"

void expression_unquote_scalars(Node *node, bool is_in_expression) {
  is_in_expression |= string_equal(node->tag, TAG_EXPRESSION);
  for (Node *item = node_get_first_child(node); item; item = item->next)
    expression_unquote_scalars(item, is_in_expression);
  const char *unquoted_text = is_in_expression && node_get_child_count(node) == 1
                                  ? node_get_string(node, EXPRESSION_UNQUOTED_KEY)
                                  : nullptr;
  if (unquoted_text)
    node_replace(node, (Node){NODE_STRING, .tag = YAML_TAG_UNQUOTED, .text = unquoted_text});
}

static bool is_reference(const Node *node) { return string_equal(node->tag, TAG_REF); }

static Node *copy_reference_forms(Arena *arena, const Node *reference) {
  Node *copy = reference_new(arena, nullptr, nullptr);
  copy->location = reference->location;
  NODE_FOREACH (form, reference)
    if (!string_equal(form->key, REFERENCE_VALUE_KEY))
      node_add(copy, form->key, node_clone(arena, form));
  return copy;
}

/* Lua cannot distinguish an empty list from an empty map, so `{ accel.none }` denotes the list. */
static bool denotes_empty_list(const Node *node, bool is_in_extra) {
  return is_in_extra && node->kind == NODE_LIST && node->count == 1 &&
         node->first->kind == NODE_NULL;
}

static bool needs_unwrapping(const Node *node, bool is_in_extra) {
  if (denotes_empty_list(node, is_in_extra) ||
      (is_reference(node) && node_get(node, REFERENCE_VALUE_KEY)))
    return true;
  NODE_FOREACH (item, node)
    if (node_is_container(item) && needs_unwrapping(item, is_in_extra || is_reference(item)))
      return true;
  return false;
}

static Node *unwrap_value(Arena *arena, const Node *node, bool is_in_extra) {
  Node *copy = node_shallow_copy(arena, node);
  if (!node_is_container(node)) return copy;
  copy->first = copy->last = nullptr;
  copy->count = 0;
  NODE_FOREACH (item, denotes_empty_list(node, is_in_extra) ? nullptr : node)
    node_add(copy, item->key, unwrap_value(arena, item, is_in_extra || is_reference(node)));
  Node *value = is_reference(copy) ? node_get(copy, REFERENCE_VALUE_KEY) : nullptr;
  if (!value || node_is_unknown(value)) return copy;
  value = node_shallow_copy(arena, value);
  value->source_expression_ref = copy_reference_forms(arena, copy);
  return value;
}

const Node *expression_unwrap_ref_values(Arena *arena, const Node *table) {
  bool should_unwrap = false;
  NODE_FOREACH (member, table)
    should_unwrap |=
        node_is_container(member) &&
        needs_unwrapping(member, is_reference(member) || string_equal(member->key, "extra"));
  if (!should_unwrap) return table;
  Node *copy = node_new(arena, NODE_MAP);
  copy->tag = table->tag;
  copy->location = table->location;
  NODE_FOREACH (member, table)
    node_add(copy, member->key,
             string_equal(member->key, "meta")
                 ? node_shallow_copy(arena, member)
                 : unwrap_value(arena, member, string_equal(member->key, "extra")));
  return copy;
}

static Node *wrap_value(Arena *arena, const Node *value) {
  Node *reference = copy_reference_forms(arena, value->source_expression_ref);
  if (value->kind != NODE_NULL && node_is_fully_known(value) && !node_is_sensitive(value))
    node_add(reference, REFERENCE_VALUE_KEY, node_clone(arena, value))->source_expression_ref =
        nullptr;
  return reference;
}

void expression_wrap_ref_values(Arena *arena, Node *table) {
  for (Node *item = node_get_first_child(table); item; item = item->next) {
    expression_wrap_ref_values(arena, item);
    if (item->source_expression_ref) node_replace(item, *wrap_value(arena, item));
  }
}

/* Returns whether the source expression of `value` must be preserved but cannot be written. */
static bool has_unwritable_expression(const PoolWriter *writer, const Node *value) {
  return value->source_expression_ref && value->source_expression_ref->source_expression_ref &&
         !value->source_expression_ref->count && writer_is_round_trip(writer) &&
         !writer->context->prefers_known_values;
}

/* Returns whether the plain value would lose the meaning of its source text, as for 012 or the "~"
 * of a path. */
static bool is_plain_value_lossy(const Node *value) {
  const Node *form = value->source_expression_ref->first;
  if (value->kind == NODE_STRING && node_as_string(form))
    return *value->text == '~' && string_strip_prefix(form->text, "${HOME}");
  return !node_is_container(value) && value->text &&
         string_equal(node_get_string(form, EXPRESSION_UNQUOTED_KEY), value->text);
}

/* Implements expression_resolve_for_output. If `is_opaque_data` is set, no rule or helper reads
 * `value`, so it may remain an expression. */
static Node *resolve_expression(PoolWriter *writer, const Node *value, bool is_opaque_data) {
  Arena *arena = writer->context->arena;
  if (!is_reference(value)) {
    if (!value->source_expression_ref || !value->source_expression_ref->count) return nullptr;
    if (writer->context->prefers_known_values && !dialect_is_lua(writer->pool->dialect) &&
        node_is_fully_known(value) && !(is_opaque_data && is_plain_value_lossy(value)))
      return nullptr;
  }
  Node *reference = is_reference(value) ? node_clone(arena, value) : wrap_value(arena, value);
  if (dialect_is_lua(writer->dialect)) return reference;
  const Node *form = node_get(reference, writer->dialect->name);
  if (!form) return nullptr;
  Node *expression = node_clone(arena, form);
  expression->tag = TAG_EXPRESSION;
  expression->source_expression_ref = reference;
  return expression;
}

Node *expression_resolve_for_output(PoolWriter *writer, const Node *value) {
  return resolve_expression(writer, value, false);
}

void expression_report_unwritable(PoolWriter *writer, const Node *value) {
  Findings *findings = writer->context->findings;
  const char *dialect_name = writer->dialect->name;
  if (has_unwritable_expression(writer, value)) {
    writer_report_error(writer, value->source_expression_ref->location, "%s",
                        value->source_expression_ref->source_expression_ref->text);
  } else if (value->kind == NODE_UNKNOWN) {
    writer_report_error(writer, value->location, "%s is not known, so it cannot be written",
                        value->text);
    if (value->hint) findings_set_hint(findings, "%s", value->hint);
  } else {
    writer_report_error(writer, value->location, "an accel.ref has no form for %s", dialect_name);
    findings_set_hint(findings, "add the key \"%s\", or set %s to a plain value", dialect_name,
                      value->key ? string_quote(writer->context->arena, value->key) : "it");
  }
}

Node *expression_resolve_all_for_output(PoolWriter *writer, const Node *data) {
  Arena *arena = writer->context->arena;
  data = node_materialize_stream(arena, data);
  Node *copy = resolve_expression(writer, data, true);
  if (copy) return copy;
  if (node_is_unknown(data) && writer->context->prefers_known_values) {
    copy = reference_new(arena, nullptr, nullptr);
    copy->source_expression_ref = reference_new(arena, nullptr, nullptr);
    return copy;
  }
  if (node_is_unknown(data) || has_unwritable_expression(writer, data)) {
    expression_report_unwritable(writer, data);
    return node_new(arena, NODE_NULL);
  }
  if (!node_is_container(data)) {
    copy = node_clone(arena, data);
    copy->source_expression_ref = nullptr;
    return copy;
  }
  copy = node_new(arena, data->kind);
  copy->tag = data->tag;
  NODE_FOREACH (item, data) {
    Node *value = expression_resolve_all_for_output(writer, item);
    /* Omit the key of an expression that evaluates to null. */
    if (!item->key || !item->source_expression_ref || value->kind != NODE_NULL)
      node_add(copy, item->key, value);
  }
  return copy;
}
