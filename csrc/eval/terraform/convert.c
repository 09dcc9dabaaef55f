#include "eval/terraform/convert.h"

#include "base/number.h"
#include "eval/terraform/cache/memo.h"

static const TfValue *convert_to_string(TfRun *run, const TfValue *value) {
  if (value->kind == TF_BOOL) return tf_new_string(run, value->boolean ? "true" : "false");
  int64_t integer;
  Arena *arena = tf_reserve_memory(run, sizeof "-1.2345678901234567e-308");
  if (float_to_integer(value->number, &integer))
    return tf_new_string(run, integer_format(arena, integer));
  tf_consume_steps(run, 50);
  const char *text = float_format(arena, value->number);
  /* Terraform never uses exponent notation. */
  return strchr(text, 'e') ? tf_new_unsupported(run, "a very large or small number as a string")
                           : tf_new_string(run, text);
}

/* Parses `string` as a number or bool, according to `kind`. Returns nullptr if it is invalid. */
static const TfValue *parse_scalar(TfRun *run, const TfValue *string, TfKind kind) {
  const char *text = string->text;
  int64_t integer;
  double number;
  tf_consume_steps_for_bytes(run, 16 * string->length);
  if (kind == TF_NUMBER && integer_parse(text, &integer))
    return tf_new_number(run, (double)integer);
  if (kind == TF_NUMBER)
    return float_parse(run->current_heap->arena, text, &number) ? tf_new_number(run, number)
                                                                : nullptr;
  if (string_equal(text, "true") || string_equal(text, "1")) return tf_new_bool(run, true);
  return string_equal(text, "false") || string_equal(text, "0") ? tf_new_bool(run, false) : nullptr;
}

const TfValue *tf_convert_scalar(TfRun *run, const TfValue *value, TfKind kind) {
  if (value->kind == kind || !tf_is_known(value)) return value;
  SourceLocation saved_location = run->current_location;
  tf_use_operand_location(run, value);
  const TfValue *converted = nullptr;
  if (value->kind == TF_STRING)
    converted = parse_scalar(run, value, kind);
  else if (kind == TF_STRING && (value->kind == TF_BOOL || value->kind == TF_NUMBER))
    converted = convert_to_string(run, value);
  run->current_location = saved_location;
  if (converted) return tf_add_marks(run, converted, value->marks);
  return tf_new_error(run, "type mismatch: got %s, expected %s", tf_get_kind_name(value->kind),
                      tf_get_kind_name(kind));
}

const TfValue *tf_convert_to_integer(TfRun *run, const TfValue *value) {
  int64_t integer;
  value = tf_convert_scalar(run, value, TF_NUMBER);
  if (!tf_is_known(value) || float_to_integer(value->number, &integer)) return value;
  return tf_new_error(run, "expected an integer");
}

static bool is_number_or_bool(const TfValue *value) {
  return value->kind == TF_NUMBER || value->kind == TF_BOOL;
}

const TfValue *tf_unify_scalar(TfRun *run, const TfValue *value, const TfValue *other) {
  return is_number_or_bool(value) && other->kind == TF_STRING
             ? tf_convert_scalar(run, value, TF_STRING)
             : value;
}

static const TfValue *find_first_string(TfRun *run, const TfEntry *entries, size_t count) {
  tf_consume_steps(run, count);
  for (size_t i = 0; i < count; i++)
    if (entries[i].value->kind == TF_STRING) return entries[i].value;
  return nullptr;
}

bool tf_may_need_unification(const TfValue *value) {
  return is_number_or_bool(value) || tf_has_item_of_kind(value, TF_NUMBER) ||
         tf_has_item_of_kind(value, TF_BOOL);
}

static bool have_same_shape(TfRun *run, const TfValue *a, const TfValue *b) {
  if (a->count != b->count || a->has_element_type || b->has_element_type) return false;
  TF_FOREACH (entry, a)
    if (entry->key && !tf_get_member(run, b, entry->key)) return false;
  return true;
}

const TfValue *tf_unify_type(TfRun *run, const TfValue *value, const TfValue *other) {
  if (value->kind != other->kind || !tf_is_collection(value))
    return tf_unify_scalar(run, value, other);
  const TfValue *string_owner = tf_has_item_of_kind(value, TF_STRING) ? value : other;
  if (!tf_has_item_of_kind(string_owner, TF_STRING) || value->kind == TF_SET) return value;
  const TfValue *first_string = find_first_string(run, string_owner->entries, string_owner->count);
  bool has_same_shape = have_same_shape(run, value, other);
  TfEntries entries = {};
  tf_push_entries(run, &entries, value);
  for (size_t i = 0; i < entries.count; i++)
    entries.items[i].value = tf_unify_scalar(
        run, entries.items[i].value, has_same_shape ? other->entries[i].value : first_string);
  TfValue *converted = (value->kind == TF_MAP ? tf_new_map : tf_new_list)(run, &entries);
  converted->location = value->location;
  return tf_add_marks(run, converted, value->marks);
}

const TfValue *tf_new_unified_collection(TfRun *run, TfKind kind, TfEntries *entries) {
  const TfValue *first_string = find_first_string(run, entries->items, entries->count);
  for (size_t i = 0; first_string && i < entries->count; i++)
    entries->items[i].value = tf_unify_scalar(run, entries->items[i].value, first_string);
  TfValue *collection = (kind == TF_LIST  ? tf_new_list
                         : kind == TF_SET ? tf_new_set
                                          : tf_new_map)(run, entries);
  collection->has_element_type = kind != TF_SET;
  return collection;
}

static const TfValue *apply_attribute_type(TfRun *run, const TfValue *attribute, const char *name,
                                           const HclExpression *type) {
  if (type->kind != HCL_CALL || !string_equal(type->text, "optional") || !type->first_operand)
    return attribute ? tf_apply_type(run, attribute, type)
                     : tf_new_error(run, "the attribute %s is missing", name);
  if ((!attribute || attribute->kind == TF_NULL) && type->first_operand->next)
    attribute = tf_evaluate(run, nullptr, type->first_operand->next);
  return attribute ? tf_apply_type(run, attribute, type->first_operand) : tf_new_null(run);
}

/* Converts each attribute of `value`. As in Terraform, attributes that are not in `attribute_types`
 * are dropped. */
static const TfValue *apply_object_type(TfRun *run, const TfValue *value,
                                        const HclExpression *attribute_types) {
  TfEntries entries = {};
  for (const HclExpression *key = attribute_types->first_operand; key; key = key->next->next) {
    if (key->kind != HCL_STRING) return value;
    const TfValue *attribute = tf_get_member(run, value, key->text);
    tf_push_entry(run, &entries, key->text,
                  apply_attribute_type(run, attribute, key->text, key->next));
  }
  return tf_new_map(run, &entries);
}

static const TfValue *apply_collection_type(TfRun *run, const TfValue *value,
                                            const HclExpression *type) {
  const HclExpression *element_type = type->first_operand;
  bool is_map = value->kind == TF_MAP;
  if (string_equal(type->text, "object"))
    return is_map && element_type->kind == HCL_OBJECT ? apply_object_type(run, value, element_type)
                                                      : value;
  bool is_tuple = string_equal(type->text, "tuple");
  if (is_map != string_equal(type->text, "map")) return value;
  if (is_tuple && (element_type->kind != HCL_TUPLE || element_type->operand_count != value->count))
    return value;
  if (is_tuple) element_type = element_type->first_operand;
  TfEntries entries = {};
  TF_FOREACH (entry, value) {
    const TfValue *item = tf_apply_type(run, entry->value, element_type);
    tf_push_entry(run, &entries, entry->key, item)->key_location = entry->key_location;
    if (is_tuple) element_type = element_type->next;
  }
  if (is_tuple) return tf_new_list(run, &entries);
  return tf_new_unified_collection(run,
                                   is_map                            ? TF_MAP
                                   : string_equal(type->text, "set") ? TF_SET
                                                                     : TF_LIST,
                                   &entries);
}

static const TfValue *compute_typed_collection(TfRun *run, const TfComputation *computation) {
  const TfValue *value = computation->inputs->value;
  return tf_add_marks(run, apply_collection_type(run, value, computation->expression),
                      value->marks);
}

const TfValue *tf_apply_type(TfRun *run, const TfValue *value, const HclExpression *type) {
  if (type->kind == HCL_CALL && type->first_operand && tf_is_collection(value)) {
    SourceLocation saved_location = run->current_location;
    tf_use_operand_location(run, value);
    value = tf_memoize(run, &(TfComputation){compute_typed_collection, type, nullptr,
                                             &(TfEntry){.value = value}, 1});
    run->current_location = saved_location;
  } else if (type->kind == HCL_IDENTIFIER && value->kind != TF_NULL) {
    TfKind kind = string_equal(type->text, "string")   ? TF_STRING
                  : string_equal(type->text, "number") ? TF_NUMBER
                  : string_equal(type->text, "bool")   ? TF_BOOL
                                                       : value->kind;
    const TfValue *converted = tf_convert_scalar(run, value, kind);
    if (converted->kind == kind) value = converted;
  }
  return value;
}

/* Returns `location`, marked as shared if it is outside `expression_location`. Such a literal is
 * reached through a reference, so it may have other uses. */
static SourceLocation mark_shared_if_outside(SourceLocation location,
                                             SourceLocation expression_location) {
  if (!location_contains(expression_location, location))
    location.literal_syntax = literal_mark_shared(location.literal_syntax);
  return location;
}

static Node *convert_value_to_node(TfRun *run, const TfValue *value,
                                   SourceLocation default_location,
                                   SourceLocation expression_location) {
  Node *node = node_new(tf_reserve_memory(run, sizeof *node), NODE_NULL);
  node->location = mark_shared_if_outside(
      value->location.source ? value->location : default_location, expression_location);
  node->location.is_sensitive = tf_is_sensitive(value);
  tf_consume_steps(run, 1);
  if (value->kind == TF_BOOL) {
    node->kind = NODE_BOOLEAN;
    node->boolean = value->boolean;
  } else if (value->kind == TF_NUMBER) {
    node->kind = float_to_integer(value->number, &node->integer) ? NODE_INTEGER : NODE_FLOAT;
    if (node->kind == NODE_FLOAT) node->float_value = value->number;
  } else if (value->kind == TF_STRING) {
    node->kind = NODE_STRING;
    node->text = value->text;
    tf_consume_steps_for_bytes(run, value->length);
  } else if (tf_is_collection(value)) {
    node->kind = value->kind == TF_MAP ? NODE_MAP : NODE_LIST;
    TF_FOREACH (entry, value) {
      Node *item =
          node_add(node, entry->key,
                   convert_value_to_node(run, entry->value, node->location, expression_location));
      if (entry->key) tf_consume_steps_for_bytes(run, strlen(entry->key));
      node_set_key_location(item, mark_shared_if_outside(entry->key_location, expression_location));
    }
  } else if (!tf_is_known(value)) {
    node->kind = NODE_UNKNOWN;
    node->text = value->description;
    node->hint = value->hint;
    if (value->is_invalid_index) node->tag = TF_TAG_INVALID_INDEX;
  }
  return node;
}

Node *tf_value_to_node(TfRun *run, const TfValue *value, SourceLocation expression_location) {
  return convert_value_to_node(run, value, expression_location, expression_location);
}

static const TfValue *convert_node_to_value(TfRun *run, const Node *node,
                                            bool preserves_locations) {
  switch (node->kind) {
  case NODE_NULL: return tf_new_null(run);
  case NODE_BOOLEAN: return tf_new_bool(run, node->boolean);
  case NODE_INTEGER: return tf_new_number(run, (double)node->integer);
  case NODE_FLOAT: return tf_new_number(run, node->float_value);
  case NODE_STRING: return tf_new_string(run, node->text);
  case NODE_LIST:
  case NODE_MAP: break;
  default: return tf_new_unsupported(run, "a template's value");
  }
  TfEntries entries = {};
  NODE_FOREACH (item, node) {
    const TfValue *value = tf_value_from_node(run, item, preserves_locations);
    TfEntry *entry =
        tf_push_entry(run, &entries, node->kind == NODE_MAP ? item->key : nullptr, value);
    if (preserves_locations) entry->key_location = node_get_key_location(item);
  }
  return node->kind == NODE_MAP ? tf_new_map(run, &entries) : tf_new_list(run, &entries);
}

const TfValue *tf_value_from_node(TfRun *run, const Node *node, bool preserves_locations) {
  SourceLocation saved_location = run->current_location;
  node = node_materialize_stream(run->current_heap->arena, node);
  if (preserves_locations) run->current_location = node->location;
  const TfValue *value = convert_node_to_value(run, node, preserves_locations);
  run->current_location = saved_location;
  return value;
}
