#include "mapping/keys.h"

#include "syntax/fix.h"

static KeyState *get_key_state(const MapKeys *keys, const FieldMapping *mapping) {
  return &keys->states[mapping - keys->mappings];
}

/* Returns whether `mapping` may be suggested for an unknown key. */
static bool is_suggestion_candidate(const MapKeys *keys, const FieldMapping *mapping) {
  return keys->rejects_unknown_keys || (mapping->flags & (MAPPING_CHECK_TYPOS | MAPPING_REQUIRED) &&
                                        !get_key_state(keys, mapping)->is_present);
}

static bool has_suggestion_candidates(const MapKeys *keys) {
  for (const FieldMapping *mapping = keys->mappings; mapping->key; mapping++)
    if (is_suggestion_candidate(keys, mapping)) return true;
  return keys->rejects_unknown_keys;
}

/* Returns whether `key` may be another dialect's name for `mapping`: "count" for
 * "acceleratorCount", or "guestAccelerator" for "accelerators". */
static bool is_alternative_name(const PoolReader *reader, const FieldMapping *mapping,
                                const char *key) {
  const char *styled_key = reader_get_styled_key(reader, mapping);
  const bool is_accelerators_alias =
      mapping->kind == MAPPING_ACCELERATORS && strstr(styled_key, "ccelerator") &&
      (string_ends_with(key, "ccelerator") || string_ends_with(key, "ccelerators"));
  const bool is_abbreviated =
      !(mapping->flags & MAPPING_CHECK_TYPOS) && strlen(key) > 3 && strstr(styled_key, key + 1);
  const bool has_extra_prefix = mapping->flags & MAPPING_REQUIRED && strlen(styled_key) > 3 &&
                                string_ends_with(key, styled_key + 1);
  return is_accelerators_alias || is_abbreviated || has_extra_prefix;
}

/* Returns the mapping to suggest for the unknown `key`, or nullptr. */
static const FieldMapping *find_suggested_mapping(const PoolReader *reader, const MapKeys *keys,
                                                  const char *key) {
  for (const EnumMapping *synonym = reader->dialect->key_suggestions;
       synonym && synonym->source_value; synonym++)
    if (string_equal(synonym->source_value, key))
      return mapping_find(keys->mappings, KEY_STYLE_VERBATIM, synonym->model_value);

  FuzzyMatcher matcher = {.query = key};
  for (const FieldMapping *mapping = keys->mappings; mapping->key; mapping++)
    if (is_suggestion_candidate(keys, mapping)) fuzzy_matcher_add_candidate(&matcher, mapping->key);
  const char *match = fuzzy_matcher_get_match(&matcher);
  if (match) return mapping_find(keys->mappings, KEY_STYLE_VERBATIM, match);

  const FieldMapping *suggestion = nullptr;
  for (const FieldMapping *mapping = keys->mappings; mapping->key; mapping++) {
    if (!is_suggestion_candidate(keys, mapping) || !is_alternative_name(reader, mapping, key))
      continue;
    if (suggestion) return nullptr;
    suggestion = mapping;
  }
  return suggestion;
}

static void add_valid_keys_hint(PoolReader *reader, const FieldMapping *mappings) {
  Arena *arena = reader->context->arena;
  StringList keys = {};
  for (const FieldMapping *mapping = mappings; mapping->key; mapping++)
    if (!(mapping->flags & MAPPING_READ_ONLY))
      string_list_add_unique(arena, &keys, reader_get_styled_key(reader, mapping));
  if (keys.count)
    findings_set_hint(reader->context->findings, "the valid keys are %s",
                      string_list_format_series(arena, &keys, "and"));
}

/* If the provider ignores an unknown key, the corrected key changes what it provisions. */
static FixSafety classify_key_fix(const Dialect *dialect, const char *key,
                                  const char *suggested_key) {
  return dialect->may_drop_unknown_keys ? FIX_UNSAFE : fix_classify_spelling(key, suggested_key);
}

static void report_unknown_key(PoolReader *reader, const MapKeys *keys, const Node *member) {
  ReadContext *context = reader->context;
  const FieldMapping *suggestion = find_suggested_mapping(reader, keys, member->key);
  if (!suggestion && !keys->rejects_unknown_keys) return;
  Finding *finding =
      findings_add(context->findings, &rule_unknown_key, node_get_key_location(member),
                   "unknown key %s", string_quote(context->arena, member->key));
  if (!suggestion) {
    /* In a data file, a key that resembles no pool key is unrelated to the pool. */
    if (finding->location.source &&
        source_get_file(finding->location.source)->privacy == SOURCE_PRIVATE_DATA)
      finding_redact(context->findings->arena, finding);
    add_valid_keys_hint(reader, keys->mappings);
    return;
  }
  const char *suggested_key = reader_get_styled_key(reader, suggestion);
  findings_set_hint(context->findings, "write %s", suggested_key);
  KeyState *state = get_key_state(keys, suggestion);
  /* Renaming to a key that is present, or that another fix adds, would create a duplicate. */
  if (!state->is_present && !state->has_value_or_error)
    findings_propose_key_fix(context->findings, member->key, suggested_key,
                             classify_key_fix(reader->dialect, member->key, suggested_key));
  if (!state->is_present) reader_set_field_states(reader, suggestion, STATE_INVALID, member);
  state->has_value_or_error = true;
}

void keys_report_unknown(PoolReader *reader, const MapKeys *keys) {
  if (!has_suggestion_candidates(keys)) return;
  NODE_FOREACH (member, keys->map)
    if (!mapping_find(keys->mappings, reader->dialect->key_style, member->key) &&
        !string_strip_prefix(member->key, "dynamic \""))
      report_unknown_key(reader, keys, member);
}

static void report_missing_key(PoolReader *reader, const FieldMapping *mapping, const Node *map) {
  Findings *findings = reader->context->findings;
  const char *key = reader_get_styled_key(reader, mapping);
  findings_add(findings, &rule_missing_key, node_get_key_location(map), "%s is missing", key);
  findings_set_hint(findings, "add %s%s%s", key, map->key ? " to " : "", map->key ? map->key : "");
  const bool previous_may_have_gpus = reader->emits_without_accelerators;
  reader_set_field_states(reader, mapping, STATE_INVALID, map);
  /* A missing group does not imply that the pool has GPUs. */
  if (mapping->kind == MAPPING_GROUP) reader->emits_without_accelerators = previous_may_have_gpus;
}

void keys_report_missing(PoolReader *reader, const MapKeys *keys) {
  for (const FieldMapping *mapping = keys->mappings; mapping->key; mapping++)
    if (mapping->flags & MAPPING_REQUIRED && !get_key_state(keys, mapping)->has_value_or_error)
      report_missing_key(reader, mapping, keys->map);
}

void keys_report_duplicate(PoolReader *reader, const FieldMapping *mapping, const Node *member) {
  Findings *findings = reader->context->findings;
  findings_add(findings, &rule_duplicate_key, node_get_key_location(member), "%s is given twice",
               member->key ? member->key : mapping->key);
  findings_set_hint(findings, "remove one of them");
  reader_set_field_states(reader, mapping, STATE_INVALID, member);
}

void reader_report_misplaced_key(PoolReader *reader, const FieldMapping *mapping, const Node *value,
                                 const char *hint, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *message = string_vformat(reader->context->arena, format, arguments);
  va_end(arguments);
  Findings *findings = reader->context->findings;
  findings_add(findings, &rule_unknown_key, node_get_key_location(value), "%s", message);
  findings_set_hint(findings, "%s", hint);
  reader_set_field_states(reader, mapping, STATE_INVALID, value);
}
