#include "dialects/openjd/reader.h"

#include "syntax/fix.h"

void openjd_report_error(RequirementReader *reader, const Rule *rule, SourceLocation location,
                         const char *hint, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(reader->context->arena, format, arguments);
  va_end(arguments);
  findings_add(reader->context->findings, rule, location, "%s", message)->pool_location =
      reader->job->location;
  if (hint) findings_set_hint(reader->context->findings, "%s", hint);
  reader->job->is_invalid = true;
}

void openjd_add_unchecked_constraint(RequirementReader *reader, SourceLocation location,
                                     const char *reason, const char *hint) {
  SourceStore *store = reader->context->job_store;
  *ARRAY_PUSH(store->arena, &reader->job->unchecked_constraints) =
      (UncheckedConstraint){.reason = string_copy(store->arena, reason),
                            .hint = string_copy(store->arena, hint),
                            .location = source_store_retain_location(store, location)};
}

static bool expect_known_value(RequirementReader *reader, const Node *value) {
  if (!value) return false;
  if (!node_is_unknown(value) && !value->location.is_sensitive) return true;
  openjd_add_unchecked_constraint(reader, value->location,
                                  "a host requirement depends on an unknown value", nullptr);
  return false;
}

static void report_wrong_type(RequirementReader *reader, const Node *value,
                              const char *expected_type) {
  openjd_report_error(reader, &rule_wrong_type, value->location, nullptr, "expected %s, got %s",
                      expected_type, node_describe(reader->context->arena, value));
}

const Node *openjd_expect_list(RequirementReader *reader, const Node *value) {
  if (!expect_known_value(reader, value)) return nullptr;
  value = node_materialize_stream(reader->context->arena, value);
  if (value->kind == NODE_LIST || node_is_empty_table(value)) return value;
  report_wrong_type(reader, value, "a list");
  return nullptr;
}

void openjd_report_misspelled_key(RequirementReader *reader, const Node *map, const Node *member,
                                  const char *suggested_key) {
  Arena *arena = reader->context->arena;
  openjd_report_error(reader, &rule_unknown_key, node_get_key_location(member),
                      string_format(arena, "write %s", suggested_key), "unknown key %s",
                      string_quote(arena, member->key));
  if (!node_get(map, suggested_key))
    findings_propose_key_fix(reader->context->findings, member->key, suggested_key,
                             fix_classify_spelling(member->key, suggested_key));
}

static void report_unknown_key(RequirementReader *reader, const Node *map, const Node *member,
                               const char *const *keys) {
  Arena *arena = reader->context->arena;
  const StringList valid_keys = string_list_from_array(arena, keys);
  const char *suggested_key = string_find_similar(member->key, keys);
  if (suggested_key)
    openjd_report_misspelled_key(reader, map, member, suggested_key);
  else
    openjd_report_error(reader, &rule_unknown_key, node_get_key_location(member),
                        string_format(arena, "the valid keys are %s",
                                      string_list_format_series(arena, &valid_keys, "and")),
                        "unknown key %s", string_quote(arena, member->key));
}

const Node *openjd_expect_map(RequirementReader *reader, const Node *value,
                              const char *const *keys) {
  if (!expect_known_value(reader, value)) return nullptr;
  if (value->kind != NODE_MAP) {
    report_wrong_type(reader, value, "a map");
    return nullptr;
  }
  NODE_FOREACH (member, keys ? value : nullptr) {
    if (!string_equals_any(member->key, keys))
      report_unknown_key(reader, value, member, keys);
    else if (node_get(value, member->key) != member)
      openjd_report_error(reader, &rule_duplicate_key, node_get_key_location(member),
                          "remove one of them", "%s is given twice", member->key);
    else
      continue;
    return nullptr;
  }
  return value;
}

const char *openjd_resolve_scalar(RequirementReader *reader, const Node *value,
                                  const char *expected_type) {
  if (!expect_known_value(reader, value)) return nullptr;
  const char *text = node_format_scalar(reader->context->arena, value);
  if (!text) report_wrong_type(reader, value, expected_type);
  if (!reader->parameters || !is_format_string(text)) return text;
  const ResolvedString resolved = job_parameters_resolve(reader->parameters, text);
  if (resolved.error)
    openjd_report_error(reader, &rule_bad_value, value->location, resolved.hint, "%s",
                        resolved.error);
  if (resolved.unknown_reason)
    openjd_add_unchecked_constraint(reader, value->location, resolved.unknown_reason,
                                    resolved.hint);
  return resolved.text;
}
