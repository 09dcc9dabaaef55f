#include "dialects/kubernetes/fields.h"

#include "base/number.h"
#include "eval/markdown/placeholders.h"
#include "eval/placeholders.h"
#include "rules/node_labels.h"
#include "syntax/fix.h"

static const FieldValue absent_value = {.state = VALUE_ABSENT, .text = ""};

static FieldValue make_unknown(const Node *node) {
  return (FieldValue){.state = VALUE_UNKNOWN, .node = node};
}

static bool is_upper_snake_case(const char *text) {
  return strchr(text, '_') && !char_is_digit(*text) &&
         !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

bool field_is_placeholder(Arena *arena, const char *text) {
  /* The YAML parser gives the key "?" to a member whose key is {{ markup }}. */
  if (string_equal(text, "?") || strpbrk(text, "$<{") || *text == '%' || *text == '@' ||
      string_strip_prefix(text, "__") || strcasestr(text, "replace") ||
      strcasestr(text, "placeholder") || strcasestr(text, "changeme") ||
      string_equal(text, "ACCELERATOR"))
    return true;
  /* ON_DEMAND is a real value of capacity type labels, and TIME_SHARING a common misspelling. */
  if (is_upper_snake_case(text))
    return !string_equals_any(text, STRING_ARRAY("ON_DEMAND", "TIME_SHARING"));
  const size_t length = strlen(text);
  return length && example_find_placeholder(arena, text, text, text + 1).length == length;
}

/* YAML parses the placeholders {name} and [NAME] as collections. */
static bool is_bracketed_placeholder(const Node *value) {
  const Node *item = node_get_child_count(value) == 1 ? value->first : nullptr;
  if (!item || !value->location.source || !value->location.source->text) return false;
  if (value->kind == NODE_LIST) return node_as_string(item) && is_upper_snake_case(item->text);
  return item->kind == NODE_NULL && value->location.length == strlen(item->key) + strlen("{}") &&
         *location_get_text(value->location) == '{';
}

/* Substitutes the variables in a string. A known result has the new node. */
static FieldValue resolve_value(const PodReader *reader, const Node *value) {
  if (!value || value->kind == NODE_NULL) return absent_value;
  if (value->location.is_sensitive) return make_unknown(value);
  if (value->kind == NODE_STRING)
    value = placeholders_substitute(&(SubstitutionContext){.arena = reader->context->arena,
                                                           .variables = reader->context->variables,
                                                           .substituted_tag = TAG_UNTYPED_VARIABLE,
                                                           .verbatim_keys = (const char *[1]){}},
                                    value);
  if (value->kind == NODE_UNKNOWN) return make_unknown(value);
  return (FieldValue){.state = VALUE_KNOWN, .node = value};
}

static const char *get_field_name(const PodReader *reader, const Node *value) {
  if (!value->key) return "an item";
  return label_key_is_valid(value->key) ? value->key
                                        : string_quote(reader->context->arena, value->key);
}

static FieldValue reject_type(PodReader *reader, const Node *value, const char *expected_type,
                              const char *hint) {
  Arena *arena = reader->context->arena;
  if (!is_bracketed_placeholder(value) &&
      !(value->kind == NODE_STRING && field_is_placeholder(arena, value->text)))
    pod_reader_report_error(reader, &rule_wrong_type, value->location, hint,
                            "%s must be %s, not %s", get_field_name(reader, value), expected_type,
                            node_describe(arena, value));
  return make_unknown(value);
}

static bool is_untyped(const PodReader *reader, const Node *value) {
  return reader->allows_coercion || string_equal(value->tag, TAG_UNTYPED_VARIABLE);
}

static FieldValue read_collection(PodReader *reader, const Node *value, NodeKind kind) {
  const FieldValue field = resolve_value(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  if (is_bracketed_placeholder(value) && value->kind == NODE_MAP) return make_unknown(value);
  if (value->kind != kind && !node_is_empty_table(value))
    return reject_type(reader, value, kind == NODE_MAP ? "a map" : "a list", nullptr);
  if (value->count <= MAX_POD_COLLECTION_SIZE) return field;
  pod_reader_mark_partial(reader, value->location, "a list or map has more than 1000 items",
                          nullptr);
  return make_unknown(value);
}

FieldValue field_read_list(PodReader *reader, const Node *value) {
  return read_collection(reader, value, NODE_LIST);
}

/* kubectl silently keeps the last member with a key. */
static const Node *remove_duplicate_keys(const PodReader *reader, const Node *map) {
  Arena *arena = reader->context->arena;
  HashMap last_members = {};
  NODE_FOREACH (member, map) {
    if (!hash_map_put(arena, &last_members, member->key, member)) continue;
    findings_add(reader->context->findings, &rule_duplicate_key, node_get_key_location(member),
                 "%s is given twice, and only the last is used", get_field_name(reader, member))
        ->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(reader->context->findings, "merge them, or put --- between two objects");
  }
  if (last_members.count == map->count) return map;
  Node *copy = node_new(arena, NODE_MAP);
  copy->location = map->location;
  NODE_FOREACH (member, map)
    if (hash_map_get(&last_members, member->key) == member)
      node_copy_key_location(node_add(copy, member->key, node_shallow_copy(arena, member)), member);
  return copy;
}

static bool is_patch_directive(const char *key) {
  return string_equals_any(key, STRING_ARRAY("$patch", "$retainKeys")) ||
         string_strip_prefix(key, "$setElementOrder/");
}

FieldValue field_read_map(PodReader *reader, const Node *value, const char *const *valid_keys) {
  FieldValue field = read_collection(reader, value, NODE_MAP);
  if (field.state != VALUE_KNOWN) return field;
  field.node = remove_duplicate_keys(reader, value);
  NODE_FOREACH (member, field.node) {
    if (is_patch_directive(member->key)) pod_reader_mark_patch(reader, value->location);
    if (!valid_keys || string_equals_any(member->key, valid_keys)) continue;
    if (!field_is_placeholder(reader->context->arena, member->key))
      pod_reader_reject_name(reader, &rule_unknown_key, node_get_key_location(member),
                             "unknown key", member->key, valid_keys);
    return make_unknown(value);
  }
  return field;
}

static FieldValue read_any_string(PodReader *reader, const Node *value) {
  FieldValue field = resolve_value(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  field.text = node_format_scalar(reader->context->arena, field.node);
  if (field.text && (value->kind == NODE_STRING || reader->allows_coercion)) return field;
  if (!field.text) return reject_type(reader, value, "a string", nullptr);
  reject_type(reader, value, "a string", "put it in quotes");
  const char *source_text = value->text ? value->text : field.text;
  findings_propose_fix(reader->context->findings,
                       (FixProposal){source_text, source_text, value->key, FIX_STRING, FIX_SAFE});
  return make_unknown(value);
}

FieldValue field_read_string(PodReader *reader, const Node *value) {
  const FieldValue field = read_any_string(reader, value);
  return field.state == VALUE_KNOWN && field_is_placeholder(reader->context->arena, field.text)
             ? make_unknown(value)
             : field;
}

bool field_check_label_key(PodReader *reader, const char *key, SourceLocation location) {
  if (label_key_is_valid(key)) return true;
  pod_reader_report_error(reader, &rule_bad_value, location, LABEL_KEY_HINT,
                          "%s is not a valid key", string_quote(reader->context->arena, key));
  return false;
}

FieldValue field_read_label_key(PodReader *reader, const Node *value) {
  const FieldValue field = field_read_string(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  if (!*field.text) return absent_value;
  return field_check_label_key(reader, field.text, value->location) ? field : make_unknown(value);
}

FieldValue field_read_label_value(PodReader *reader, const Node *value) {
  const FieldValue field = field_read_string(reader, value);
  if (field.state != VALUE_KNOWN || label_value_is_valid(field.text)) return field;
  pod_reader_report_error(reader, &rule_bad_value, value->location, LABEL_VALUE_HINT,
                          "%s is not a valid label value",
                          string_quote(reader->context->arena, field.text));
  return make_unknown(value);
}

FieldValue field_read_enum(PodReader *reader, const Node *value, const char *const *names) {
  Arena *arena = reader->context->arena;
  FieldValue field = read_any_string(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  if (!*field.text) return absent_value;
  FuzzyMatcher matcher = {.query = field.text};
  for (; names[field.integer]; field.integer++) {
    if (string_equal(field.text, names[field.integer])) return field;
    fuzzy_matcher_add_candidate(&matcher, names[field.integer]);
  }
  if (fuzzy_matcher_get_match(&matcher) || !field_is_placeholder(arena, field.text))
    pod_reader_reject_name(reader, &rule_bad_value, value->location,
                           string_format(arena, "%s cannot be", value->key), field.text, names);
  return make_unknown(value);
}

FieldValue field_read_number_text(PodReader *reader, const Node *value) {
  Arena *arena = reader->context->arena;
  FieldValue field = resolve_value(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  switch (field.node->kind) {
  case NODE_INTEGER: field.text = integer_format(arena, value->integer); return field;
  case NODE_FLOAT:
    field.text = float_to_integer(value->float_value, &field.integer)
                     ? integer_format(arena, field.integer)
                     : float_format(arena, value->float_value);
    return field;
  case NODE_STRING: field.text = field.node->text; break;
  default: return reject_type(reader, value, "a number", nullptr);
  }
  const bool starts_with_name = char_is_upper(field.text[0]) && char_is_upper(field.text[1]);
  return starts_with_name || field_is_placeholder(arena, field.text) ? make_unknown(value) : field;
}

FieldValue field_read_count(PodReader *reader, const Node *value) {
  FieldValue field = field_read_number_text(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  const bool is_integer = integer_parse(field.text, &field.integer);
  if (!is_integer || (value->kind == NODE_STRING && !is_untyped(reader, field.node)))
    return reject_type(reader, field.node, "an integer",
                       is_integer ? "remove the quotes" : nullptr);
  if (field.integer >= 0 && field.integer <= INT32_MAX) return field;
  pod_reader_report_error(reader, &rule_bad_value, value->location, nullptr,
                          "%s must be from 0 to %d, not %s", value->key, INT32_MAX, field.text);
  return make_unknown(value);
}

FieldValue field_read_boolean(PodReader *reader, const Node *value) {
  FieldValue field = resolve_value(reader, value);
  if (field.state != VALUE_KNOWN) return field;
  const char *text = is_untyped(reader, field.node) ? node_as_string(field.node) : nullptr;
  field.integer = value->kind == NODE_BOOLEAN ? value->boolean : string_equal(text, "true");
  return value->kind == NODE_BOOLEAN || field.integer || string_equal(text, "false")
             ? field
             : reject_type(reader, value, "true or false", nullptr);
}
