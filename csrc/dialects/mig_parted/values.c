#include "dialects/mig_parted/values.h"

#include "base/hash_map.h"
#include "base/number.h"
#include "base/strings.h"
#include "syntax/fix.h"
#include "syntax/yaml/yaml.h"

void mig_reader_reject(MigReader *reader, const Rule *rule, SourceLocation location,
                       const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(reader->arena, format, arguments);
  va_end(arguments);
  findings_add(reader->findings, rule, location, "%s", message);
  reader->state = MIG_ENTRY_INVALID;
}

static bool has_placeholder(const char *text) {
  return text && string_contains_any(text, STRING_ARRAY("$", "{{"));
}

static void report_unknown_value(MigReader *reader, SourceLocation location, const char *hint) {
  findings_add(reader->findings, &rule_unresolved, location,
               "this value is not known, so its MIG layout is not checked");
  findings_set_hint(reader->findings, "%s", hint ? hint : YAML_TEMPLATE_HINT);
  if (reader->state < MIG_ENTRY_UNKNOWN) reader->state = MIG_ENTRY_UNKNOWN;
}

bool mig_reader_require_known_value(MigReader *reader, const Node *value) {
  if (value->kind != NODE_UNKNOWN && !has_placeholder(node_as_string(value))) return true;
  report_unknown_value(reader, value->location,
                       value->kind == NODE_UNKNOWN ? value->hint : nullptr);
  return false;
}

bool mig_reader_require_known_key(MigReader *reader, const Node *member) {
  /* The YAML parser gives "?" for a key that is an unquoted {{ expression }}. */
  if (!has_placeholder(member->key) && !string_equal(member->key, "?")) return true;
  report_unknown_value(reader, node_get_key_location(member), nullptr);
  return false;
}

bool mig_reader_require_kind(MigReader *reader, const Node *value, NodeKind kind,
                             const char *expected) {
  if (!mig_reader_require_known_value(reader, value)) return false;
  if (value->kind == kind || (kind == NODE_LIST && node_is_empty_table(value))) return true;
  mig_reader_reject(reader, &rule_wrong_type, value->location, "expected %s, got %s", expected,
                    node_describe(reader->arena, value));
  return false;
}

bool mig_reader_read_integer(MigReader *reader, const Node *value, int64_t *out) {
  *out = value->kind == NODE_INTEGER ? value->integer : 0;
  return value->kind == NODE_NULL ||
         (value->kind == NODE_FLOAT && float_to_integer(value->float_value, out)) ||
         mig_reader_require_kind(reader, value, NODE_INTEGER, "an integer");
}

MemberList mig_reader_list_members(MigReader *reader, const Node *map) {
  HashMap last_members = {};
  NODE_FOREACH (member, map) {
    if (!hash_map_put(reader->arena, &last_members, member->key, member) ||
        string_equal(member->key, "?"))
      continue;
    findings_add(reader->findings, &rule_duplicate_key, node_get_key_location(member),
                 "%s is given twice, and mig-parted uses only the last",
                 string_quote(reader->arena, member->key))
        ->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(reader->findings, "remove one of them");
  }
  MemberList members = {};
  NODE_FOREACH (member, map)
    if (hash_map_get(&last_members, member->key) == member)
      *ARRAY_PUSH(reader->arena, &members) = member;
  return members;
}

/* Returns the index of `key` in `keys`, or that of their terminator. */
static size_t find_key_index(const char *const *keys, const char *key) {
  size_t index = 0;
  while (keys[index] && !string_equal(keys[index], key)) index++;
  return index;
}

/* `member` takes the position in `values` of the absent key that it resembles. */
static void report_unknown_key(MigReader *reader, const Node *member, const char *const *keys,
                               const Node **values) {
  Arena *arena = reader->arena;
  if (!mig_reader_require_known_key(reader, member)) return;
  mig_reader_reject(reader, &rule_unknown_key, node_get_key_location(member), "unknown key %s",
                    string_quote(arena, member->key));
  const char *suggestion = string_find_similar(member->key, keys);
  const size_t index = find_key_index(keys, suggestion);
  if (suggestion && !values[index]) {
    values[index] = member;
    findings_set_hint(reader->findings, "write %s", suggestion);
    findings_propose_key_fix(reader->findings, member->key, suggestion, FIX_UNSAFE);
    return;
  }
  const StringList valid_keys = string_list_from_array(arena, keys);
  findings_set_hint(reader->findings, "the valid keys are %s",
                    string_list_format_series(arena, &valid_keys, "and"));
}

/* Returns whether `member`, whose key is unknown, follows `map_member` and was meant as its
 * content. `map_member` may be nullptr. */
static bool lacks_indentation(const Node *member, const Node *map_member, const char *const *keys) {
  return node_is(map_member, NODE_NULL) && member->kind != NODE_NULL &&
         !has_placeholder(member->key) && !string_find_similar(member->key, keys);
}

static void report_missing_indentation(MigReader *reader, const Node *member, const char *map_key) {
  mig_reader_reject(reader, &rule_unknown_key, node_get_key_location(member),
                    "%s is not inside %s, which is empty", string_quote(reader->arena, member->key),
                    map_key);
  findings_set_hint(reader->findings, "indent the content of %s further than that key", map_key);
}

bool mig_reader_read_record(MigReader *reader, const Node *map, const MigRecordSchema *schema,
                            const Node **values) {
  const char *const *keys = schema->keys;
  const MemberList members = mig_reader_list_members(reader, map);
  MemberList unknown_members = {};
  const Node *first_unindented_member = nullptr;
  for (size_t i = 0; i < members.count; i++) {
    const Node *member = members.items[i];
    const size_t index = find_key_index(keys, member->key);
    if (keys[index])
      values[index] = member;
    else if (!lacks_indentation(member, values[schema->map_key_index], keys))
      *ARRAY_PUSH(reader->arena, &unknown_members) = member;
    else if (!first_unindented_member)
      first_unindented_member = member;
  }
  for (size_t i = 0; i < unknown_members.count; i++)
    report_unknown_key(reader, unknown_members.items[i], keys, values);
  bool is_complete = true;
  for (size_t i = 0; i < schema->required_count; i++) {
    is_complete &= values[i] != nullptr;
    /* A placeholder may expand to the key. */
    if (!values[i] && reader->state != MIG_ENTRY_UNKNOWN)
      mig_reader_reject(reader, &rule_missing_key, map->location, "%s is missing", keys[i]);
  }
  if (!first_unindented_member) return is_complete && !unknown_members.count;
  report_missing_indentation(reader, first_unindented_member, keys[schema->map_key_index]);
  values[schema->map_key_index] = nullptr;
  return false;
}
