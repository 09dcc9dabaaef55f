/* Converts one document value to a model field. */
#include <math.h>

#include "base/number.h"
#include "mapping/expression.h"
#include "mapping/reader.h"
#include "syntax/fix.h"

static Field report_type_mismatch(PoolReader *reader, const FieldMapping *mapping,
                                  const Node *value, const char *expected_type) {
  ReadContext *context = reader->context;
  const char *key = value->key ? value->key : reader_get_styled_key(reader, mapping);
  findings_add(context->findings, &rule_wrong_type, value->location, "%s must be %s, not %s", key,
               expected_type, node_describe(context->arena, value));
  return (Field){.state = STATE_INVALID, .origin = value};
}

void reader_report_wrong_type(PoolReader *reader, const FieldMapping *mapping, const Node *value,
                              const char *expected_type) {
  report_type_mismatch(reader, mapping, value, expected_type);
  reader_set_field_states(reader, mapping, STATE_INVALID, value);
}

const Node *reader_expect_collection(PoolReader *reader, const FieldMapping *mapping, NodeKind kind,
                                     const Node *value) {
  value = node_materialize_stream(reader->context->arena, value);
  if (value->kind == kind || (node_is_container(value) && !value->count)) return value;
  reader_report_wrong_type(reader, mapping, value, kind == NODE_LIST ? "a list" : "a map");
  return nullptr;
}

bool reader_allows_coercion(const PoolReader *reader, const Node *value) {
  return reader->dialect->coerces_scalars || value->source_expression_ref ||
         string_equal(value->tag, TAG_UNTYPED_VARIABLE);
}

static Field report_invalid_enum(PoolReader *reader, const FieldMapping *mapping,
                                 const Node *value) {
  Arena *arena = reader->context->arena;
  Findings *findings = reader->context->findings;
  FuzzyMatcher matcher = {.query = node_format_scalar(arena, value)};
  StringList source_values = {}, model_values = {};
  const char *respelled_value = nullptr; /* This dialect's name for the same value. */
  for (const EnumMapping *entry = mapping->enum_mappings; entry->source_value; entry++) {
    if (!entry->model_value || string_list_contains(&model_values, entry->model_value)) continue;
    string_list_add_unique(arena, &model_values, entry->model_value);
    string_list_add_unique(arena, &source_values, entry->source_value);
    fuzzy_matcher_add_candidate(&matcher, entry->source_value);
    if (fix_classify_spelling(matcher.query, entry->source_value) == FIX_SAFE ||
        (!respelled_value && fix_classify_spelling(matcher.query, entry->model_value) == FIX_SAFE))
      respelled_value = entry->source_value;
  }
  findings_add(findings, &rule_bad_value, value->location, "%s cannot be %s",
               value->key ? value->key : reader_get_styled_key(reader, mapping),
               string_quote(arena, matcher.query));
  const char *suggestion = respelled_value ? respelled_value : fuzzy_matcher_get_match(&matcher);
  findings_set_hint(findings, "write %s",
                    suggestion ? suggestion
                               : string_list_format_series(arena, &source_values, "or"));
  findings_propose_string_fix(findings, value, suggestion, respelled_value ? FIX_SAFE : FIX_UNSAFE);
  return (Field){.state = STATE_INVALID, .origin = value};
}

static bool matches_enum_value(const FieldMapping *mapping, const char *expected,
                               const char *actual) {
  return mapping->flags & MAPPING_IGNORE_CASE ? string_equal_ignoring_case(expected, actual)
                                              : string_equal(expected, actual);
}

static Field convert_enum(PoolReader *reader, const FieldMapping *mapping, const Node *value,
                          const char *string) {
  for (const EnumMapping *entry = mapping->enum_mappings; entry->source_value; entry++)
    if (string ? matches_enum_value(mapping, entry->source_value, string)
               : entry->proto_number >= 0 && entry->proto_number == value->integer)
      return entry->model_value ? field_make_string(entry->model_value, value) : (Field){};
  if (string && mapping->flags & MAPPING_OPEN_ENUM) return field_make_string(string, value);
  return report_invalid_enum(reader, mapping, value);
}

/* Returns the text of the number or boolean `value` if the dialect reads it as a string, otherwise
 * nullptr. In a definition, only its accel.ref has the source text of a scalar such as 1.10. */
static const char *coerce_to_string(const PoolReader *reader, const Node *value) {
  if (!reader->dialect->coerces_scalars) return nullptr;
  const char *source_text = node_get_string(
      node_get(value->source_expression_ref, reader->dialect->name), EXPRESSION_UNQUOTED_KEY);
  return source_text ? source_text : node_format_scalar(reader->context->arena, value);
}

static Field convert_string(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  const char *string = node_as_string(value);
  if (!string) string = coerce_to_string(reader, value);
  bool is_enum_number = mapping->enum_mappings && reader->dialect->key_style == KEY_STYLE_PROTO &&
                        value->kind == NODE_INTEGER;
  if (!string && !is_enum_number) {
    Field invalid_field = report_type_mismatch(reader, mapping, value, "a string");
    if (node_is_container(value)) return invalid_field;
    findings_set_hint(reader->context->findings, "enclose it in quotes");
    findings_propose_fix(reader->context->findings,
                         (FixProposal){value->text, value->text, value->key, FIX_STRING, FIX_SAFE});
    return invalid_field;
  }
  if (string && !*string && reader->dialect->treats_zero_as_unset) return (Field){};
  return mapping->enum_mappings ? convert_enum(reader, mapping, value, string)
                                : field_make_string(string, value);
}

static bool parse_quoted_integer(Arena *arena, const char *string, int64_t *integer) {
  double number;
  return integer_parse(string, integer) ||
         (float_parse(arena, string, &number) && float_to_integer(number, integer));
}

static Field convert_integer(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  int64_t integer = value->kind == NODE_INTEGER ? value->integer : 0;
  bool is_quoted = value->kind == NODE_STRING &&
                   parse_quoted_integer(reader->context->arena, value->text, &integer);
  bool allows_quotes = mapping->flags & MAPPING_QUOTED_INTEGER ||
                       reader->dialect->accepts_quoted_integers ||
                       reader_allows_coercion(reader, value);
  if (value->kind != NODE_INTEGER && !(is_quoted && allows_quotes) &&
      !(value->kind == NODE_FLOAT && float_to_integer(value->float_value, &integer))) {
    bool is_too_large = value->kind == NODE_FLOAT && fabs(value->float_value) > 1e15;
    Field invalid_field = report_type_mismatch(
        reader, mapping, value, is_too_large ? "an integer of smaller magnitude" : "an integer");
    const bool is_lua = dialect_is_lua(reader->dialect);
    if (!is_quoted) return invalid_field;
    findings_set_hint(reader->context->findings, "remove the quotes%s",
                      is_lua ? ", or pass a variable through tonumber" : "");
    findings_propose_fix(reader->context->findings,
                         (FixProposal){value->text, integer_format(reader->context->arena, integer),
                                       value->key, FIX_UNQUOTED_INTEGER, FIX_SAFE});
    return invalid_field;
  }
  if (!integer && reader->dialect->treats_zero_as_unset && mapping->field != FIELD_COUNT)
    return (Field){};
  return field_make_integer(integer, value);
}

static Field convert_boolean(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (value->kind == NODE_BOOLEAN) return field_make_boolean(value->boolean, value);
  const char *string = reader_allows_coercion(reader, value) ? node_as_string(value) : nullptr;
  if (string_equal(string, "true") || string_equal(string, "false"))
    return field_make_boolean(*string == 't', value);
  return report_type_mismatch(reader, mapping, value, "true or false");
}

static Field convert_string_list(PoolReader *reader, const FieldMapping *mapping,
                                 const Node *value) {
  Arena *arena = reader->context->arena;
  value = node_materialize_stream(arena, value);
  if (value->kind != NODE_LIST && !(value->kind == NODE_MAP && !value->count))
    return report_type_mismatch(reader, mapping, value, "a list of strings");
  if (!value->count && reader->dialect->treats_zero_as_unset) return (Field){};
  bool has_only_strings = value->kind == NODE_LIST;
  NODE_FOREACH (item, value) has_only_strings &= item->kind == NODE_STRING;
  if (has_only_strings) return field_make_collection(value, value);

  Node *strings = node_new(arena, NODE_LIST);
  strings->location = value->location;
  NODE_FOREACH (item, value) {
    Node *item_copy = node_append(strings, node_shallow_copy(arena, item));
    if (node_is_unknown(item) || item->kind == NODE_STRING) continue;
    const char *string = coerce_to_string(reader, item);
    if (!string) return report_type_mismatch(reader, mapping, item, "a list of strings");
    item_copy->kind = NODE_STRING;
    item_copy->text = string;
  }
  return field_make_collection(strings, value);
}

Field reader_convert_value(PoolReader *reader, const FieldMapping *mapping, FieldType type,
                           const Node *value) {
  if (!value || value->kind == NODE_NULL) return (Field){};
  if (node_is_unknown(value)) return (Field){.state = STATE_UNKNOWN, .origin = value};
  switch (type) {
  case TYPE_STRING: return convert_string(reader, mapping, value);
  case TYPE_INTEGER: return convert_integer(reader, mapping, value);
  case TYPE_BOOLEAN: return convert_boolean(reader, mapping, value);
  case TYPE_STRING_LIST: return convert_string_list(reader, mapping, value);
  default:
    return field_make_collection(node_materialize_stream(reader->context->arena, value), value);
  }
}
