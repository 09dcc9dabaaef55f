#include "dialects/mig_parted/mig_parted.h"

#include "base/search.h"
#include "dialects/mig_parted/entry.h"
#include "dialects/mig_parted/values.h"
#include "document/source_builder.h"
#include "mapping/reader.h"

#define FORMAT_VERSION "v1"

bool mig_parted_has_keyword(const char *text, const char *end) {
  /* Most texts lack the common prefix, which is faster to search for. */
  const char *prefix = text_find(text, end, "mig-");
  return prefix && text_contains_any(prefix, end, STRING_ARRAY(MIG_PARTED_KEYWORDS));
}

/* Skips comment lines: the GPU Operator's default Helm values have an example in a comment. */
static const char *find_configs_key(const char *text) {
  for (const char *key; (key = strstr(text, MIG_PARTED_CONFIGS_KEY)); text = strchrnul(key, '\n')) {
    const char *newline = memrchr(text, '\n', (size_t)(key - text));
    const char *line = newline ? newline + 1 : text;
    if (line[strspn(line, " \t")] != '#') return key;
  }
  return nullptr;
}

const char *mig_parted_find_signature(const char *text) {
  const char *key = find_configs_key(text);
  return key && string_contains_any(key, STRING_ARRAY("mig-enabled", "mig-devices")) ? key
                                                                                     : nullptr;
}

void mig_parted_record_mention(const ReadContext *context, const Source *source) {
  const char *mention =
      context->mig_read_mode == MIG_READ_NEVER ? nullptr : mig_parted_find_signature(source->text);
  if (mention)
    skipped_inputs_add_unless_used(context->skipped, location_from_range(source, mention, mention),
                                   "a mig-parted configuration is not read in this form");
}

static MigConfig read_config(const ReadContext *context, const Node *member) {
  MigReader reader = {.arena = context->arena, .findings = context->findings};
  const size_t first_finding_index = context->findings->count;
  MigConfig config = {.name = member->key, .location = node_get_key_location(member)};
  const bool is_list = mig_reader_require_kind(&reader, member, NODE_LIST, "a list of entries");
  if (is_list && !member->count)
    mig_reader_reject(&reader, &rule_bad_value, config.location, "the config %s has no entry",
                      string_quote(reader.arena, config.name));
  config.state = reader.state;
  NODE_FOREACH (item, is_list ? member : nullptr) {
    const MigEntry entry = mig_parted_read_entry(reader.arena, reader.findings, item);
    *ARRAY_PUSH(reader.arena, &config.entries) = entry;
    if (entry.state > config.state) config.state = entry.state;
  }
  mig_config_assign_findings(&config, context->findings, first_finding_index);
  return config;
}

/* `configs` may be nullptr. */
static void emit_file(const ReadContext *context, SourceLocation location, const Node *configs) {
  MigFile file = {.location = location};
  MigReader reader = {.arena = context->arena, .findings = context->findings};
  if (configs && mig_reader_require_kind(&reader, configs, NODE_MAP, "a map of names to configs")) {
    if (!configs->count)
      mig_reader_reject(&reader, &rule_bad_value, node_get_key_location(configs),
                        MIG_PARTED_CONFIGS_KEY " has no config");
    const MemberList members = mig_reader_list_members(&reader, configs);
    for (size_t i = 0; i < members.count; i++) {
      const MigConfig config = read_config(context, members.items[i]);
      *ARRAY_PUSH(reader.arena, &file.configs) = config;
    }
  }
  read_context_emit(context, RECORD_MIG_FILE, &file);
}

static void read_file(const ReadContext *context, const Node *document) {
  enum { KEY_VERSION, KEY_CONFIGS, KEY_COUNT };
  MigReader reader = {.arena = context->arena, .findings = context->findings};
  const Node *members[KEY_COUNT] = {};
  const MigRecordSchema schema = {.keys = STRING_ARRAY("version", MIG_PARTED_CONFIGS_KEY),
                                  .required_count = KEY_COUNT,
                                  .map_key_index = KEY_CONFIGS};
  mig_reader_read_record(&reader, document, &schema, members);
  const Node *version = members[KEY_VERSION];
  if (version && mig_reader_require_known_value(&reader, version) &&
      !string_equal(node_as_string(version), FORMAT_VERSION))
    mig_reader_reject(&reader, &rule_bad_value, version->location,
                      "expected the version " FORMAT_VERSION ", got %s",
                      node_describe(reader.arena, version));
  emit_file(context, document->location, members[KEY_CONFIGS]);
}

/* A map that has other keys and no version may be the values of a chart, which adds the version. */
static bool is_file(const Node *map) {
  if (!node_get(map, "version")) return map->count == 1 && node_get(map, MIG_PARTED_CONFIGS_KEY);
  NODE_FOREACH (member, map)
    if (string_find_similar(member->key, STRING_ARRAY(MIG_PARTED_CONFIGS_KEY)) &&
        (map->count == 2 || string_equal(member->key, MIG_PARTED_CONFIGS_KEY)))
      return true;
  return false;
}

/* Returns whether the first line of `text` that is not a comment starts a YAML or JSON map. A
 * ConfigMap may also have a script or a manual that quotes a configuration. */
static bool starts_with_map(const char *text) {
  for (;; text = strchrnul(text, '\n')) {
    text += strspn(text, " \t\r\n");
    if (string_strip_prefix(text, "#!")) return false;
    if (*text != '#' && !string_strip_prefix(text, "---")) break;
  }
  const size_t word_length = strcspn(text, " \t\r\n");
  return *text == '{' || (word_length && text[word_length - 1] == ':');
}

static void read_embedded_text(const ReadContext *context, const Node *string) {
  if (!string->location.source ||
      !mig_parted_has_keyword(string->text, string->text + strlen(string->text)) ||
      !starts_with_map(string->text))
    return;
  SourceBuilder builder = source_builder_make(context->arena, string->location);
  source_builder_append_literal(&builder, string->text, string->location);
  ReadContext nested_context = *context;
  nested_context.mig_read_mode = MIG_READ_EXCLUSIVELY;
  read_context_read_source(&nested_context, source_builder_finish(&builder), EMBEDDED_DOCUMENT);
}

/* Reads the configurations below `value`. `parent` is its map, or nullptr for a list's item. */
static void search_value(ReadContext *context, const Node *value, const void *parent) {
  const char *parent_key = parent ? ((const Node *)parent)->key : nullptr;
  if (value->kind == NODE_LIST || value->kind == NODE_STREAM) {
    reader_visit_items(context, value, search_value, nullptr);
  } else if (value->kind == NODE_MAP && string_equal(value->key, MIG_PARTED_CONFIGS_KEY)) {
    emit_file(context, value->location, value);
  } else if (value->kind == NODE_MAP) {
    NODE_FOREACH (member, value) search_value(context, member, value);
  } else if (value->kind == NODE_STRING &&
             /* Argo CD's Application and K3s's HelmChart have a chart's values as text. */
             (string_equal(parent_key, "data") || string_equal(value->key, "values") ||
              string_equal(value->key, "valuesContent"))) {
    read_embedded_text(context, value);
  }
}

bool mig_parted_read_document(ReadContext *context, const Node *document) {
  if (!is_file(document)) {
    search_value(context, document, nullptr);
    return false;
  }
  read_file(context, document);
  return true;
}
