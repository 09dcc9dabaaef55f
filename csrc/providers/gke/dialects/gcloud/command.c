#include "providers/gke/dialects/gcloud/command.h"

#include "providers/gke/dialects/cluster_zones.h"
#include "providers/gke/dialects/gcloud/compound_flags.h"
#include "providers/gke/dialects/gcloud/mapping.h"
#include "providers/gke/dialects/gcloud/values.h"
#include "providers/gke/dialects/limits/limits.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/provider.h"
#include "syntax/fix.h"

typedef struct {
  PoolReader reader;
  Node *body;
  const ShellText *next_word; /* The first of the remaining words. */
  const ShellText *words_end;
  GcloudCommandWords command_words;
  HashMap arguments_by_key;
  const Node *unknown_arguments;
  bool has_help_flag;
  bool is_malformed; /* The arguments cannot be interpreted, so no rule is evaluated on them. */
} CommandParser;

static bool is_at_command_word(const CommandParser *parser) {
  return parser->next_word == parser->command_words.group ||
         parser->next_word == parser->command_words.resource ||
         parser->next_word == parser->command_words.verb;
}

/* For a flag with no mapping, gcloud's naming convention determines whether the next word is its
 * value. */
static bool flag_takes_value(const FieldMapping *mapping, const char *flag) {
  static const char *const switch_prefixes[] = {
      "--enable-", "--disable-", "--no-", "--shielded-", "--async", "--quiet", "--log-http"};
  if (mapping && mapping->kind != MAPPING_UNMODELED)
    return provider_get_fields(&gke_provider)->field_table[mapping->field].type != TYPE_BOOLEAN;
  for (size_t i = 0; i < COUNT_OF(switch_prefixes); i++)
    if (string_strip_prefix(flag, switch_prefixes[i])) return false;
  return true;
}

static const char *get_long_flag_name(const char *flag) {
  static const char *const short_to_long_flags[][2] = {
      {"-m", "--machine-type"}, {"-z", "--zone"}, {"-q", "--quiet"}, {"-h", "--help"}};
  for (size_t i = 0; i < COUNT_OF(short_to_long_flags); i++)
    if (string_equal(flag, short_to_long_flags[i][0])) return short_to_long_flags[i][1];
  return flag;
}

/* Reports a switch that has a value, or another flag that lacks one. */
static void report_wrong_flag_arity(CommandParser *parser, const FieldMapping *mapping,
                                    ShellText word) {
  ReadContext *context = parser->reader.context;
  bool is_switch = !flag_takes_value(mapping, mapping->key);
  findings_add(context->findings, &rule_bad_value, shell_text_get_location(word), "%s %s no value",
               mapping->key, is_switch ? "takes" : "has");
  findings_set_hint(context->findings,
                    is_switch ? "write %s without a value, or omit it" : "write %s=VALUE",
                    mapping->key);
  reader_set_field_states(&parser->reader, mapping, STATE_INVALID,
                          shell_text_to_node(context->arena, word));
}

/* Sets `word` to the text after "=", or else to the next word. Returns false if the flag has no
 * value. */
static bool consume_flag_value(CommandParser *parser, const FieldMapping *mapping, const char *flag,
                               ShellText *word) {
  size_t equals_index = shell_text_find(*word, "=");
  if (equals_index < word->length) {
    *word = shell_text_slice(*word, equals_index + 1, word->length);
    return true;
  }
  if (!flag_takes_value(mapping, flag) || parser->next_word == parser->words_end ||
      is_at_command_word(parser) || shell_text_starts_with(*parser->next_word, "--"))
    return false;
  *word = *parser->next_word++;
  return true;
}

/* Removes an earlier switch that is the opposite of `flag`. The last of --flag and --no-flag takes
 * effect, and a Lua table would not preserve their order. */
static void cancel_opposite_switch(CommandParser *parser, const char *flag) {
  Arena *arena = parser->reader.context->arena;
  const char *positive_name = string_strip_prefix(flag, "--no-");
  if (!string_strip_prefix(flag, "--")) return;
  Node *opposite_switch = (Node *)hash_map_get(
      &parser->arguments_by_key, positive_name ? string_format(arena, "--%s", positive_name)
                                               : string_format(arena, "--no-%s", flag + 2));
  if (node_is(opposite_switch, NODE_BOOLEAN)) opposite_switch->kind = NODE_NULL;
}

/* Records an argument that the body has no key for, so that rendering reports it. */
static void add_unparsed_argument(CommandParser *parser, const char *key,
                                  const Node *unknown_value) {
  Arena *arena = parser->reader.context->arena;
  Node *outer_settings = node_new(arena, NODE_MAP);
  node_add(outer_settings, key, node_shallow_copy(arena, unknown_value));
  if (!parser->reader.pool->settings_outside_body)
    parser->reader.pool->settings_outside_body = outer_settings;
}

static void read_flag(CommandParser *parser, ShellText word) {
  Arena *arena = parser->reader.context->arena;
  const FieldMapping *mappings = parser->reader.dialect->mappings;
  const ShellText flag_text = shell_text_slice(word, 0, shell_text_find(word, "="));
  const char *flag = get_long_flag_name(string_copy_slice(arena, word.bytes, flag_text.length));
  const char *positive_name = string_strip_prefix(flag, "--no-");
  const FieldMapping *mapping =
      mapping_find(mappings, KEY_STYLE_VERBATIM,
                   positive_name ? string_format(arena, "--%s", positive_name) : flag);
  ShellText value_text = word;
  Node *value = nullptr;
  parser->has_help_flag |= string_equal(flag, "--help");
  bool has_value = consume_flag_value(parser, mapping, flag, &value_text);
  if (mapping && mapping->kind != MAPPING_UNMODELED &&
      has_value != flag_takes_value(mapping, flag)) {
    report_wrong_flag_arity(parser, mapping, word);
  } else if (has_value) {
    value = mapping ? gcloud_parse_value(&parser->reader, mapping, value_text)
                    : gcloud_parse_string(&parser->reader, value_text);
  } else {
    value = node_new_boolean(arena, !mapping || !positive_name);
    value->location = shell_text_get_location(word);
  }
  if (!value) return;
  node_set_key_location(value, shell_text_get_location(flag_text));
  Node *previous_value = !gcloud_flag_is_repeatable(mapping) || !has_value
                             ? nullptr
                             : (Node *)hash_map_get(&parser->arguments_by_key, flag);
  if (previous_value && previous_value->kind != NODE_BOOLEAN)
    gcloud_append_repeated_flag(arena, previous_value, value);
  else
    gcloud_set_keyed_item(arena, &parser->arguments_by_key, parser->body,
                          mapping ? mapping->key : flag, value);
  if (!mapping && !has_value) cancel_opposite_switch(parser, flag);
  if (!string_equal(flag, "--flags-file")) return;
  Node *unknown_flags =
      node_new_unknown(arena, "the flags in --flags-file", "write them in the command");
  unknown_flags->location = shell_text_get_location(word);
  parser->unknown_arguments = unknown_flags;
  add_unparsed_argument(parser, "the flags in --flags-file", unknown_flags);
}

/* Reports a word that gcloud rejects, and returns true if it added a finding. Ignoring the word
 * would check a different pool than intended. */
static bool reject_malformed_argument(CommandParser *parser, ShellText word) {
  ReadContext *context = parser->reader.context;
  const FieldMapping *accelerator_mapping =
      mapping_find(parser->reader.dialect->mappings, KEY_STYLE_VERBATIM, "--accelerator");
  size_t equals_index = shell_text_find(word, "=");
  const char *key = string_copy_slice(context->arena, word.bytes, equals_index);
  bool has_typographic_dash =
      shell_text_starts_with(word, "\u2013") || shell_text_starts_with(word, "\u2014");
  if (!has_typographic_dash &&
      (equals_index == word.length ||
       !mapping_find(accelerator_mapping->members, KEY_STYLE_VERBATIM, key)))
    return false;
  findings_add(context->findings, &rule_syntax, shell_text_get_location(word),
               has_typographic_dash ? "this flag starts with a typographic dash"
                                    : "a space separates this item from --accelerator");
  findings_set_hint(context->findings, has_typographic_dash
                                           ? "replace it with two hyphens"
                                           : "separate items with a comma and no space");
  parser->is_malformed = true;
  return true;
}

/* An unknown word is treated as the name only in a position where no other argument is possible. */
static void read_word(CommandParser *parser, const ShellText *word) {
  Arena *arena = parser->reader.context->arena;
  size_t known_prefix_length = shell_text_find_unknown(*word);
  bool is_flag = shell_text_starts_with(*word, "-");
  if (is_flag && known_prefix_length >= shell_text_find(*word, "=")) {
    read_flag(parser, *word);
    return;
  }
  if (reject_malformed_argument(parser, *word)) return;
  if (word < parser->command_words.group &&
      (shell_text_equal(*word, "beta") || shell_text_equal(*word, "alpha"))) {
    gcloud_set_keyed_item(arena, &parser->arguments_by_key, parser->body, GCLOUD_RELEASE_TRACK_KEY,
                          shell_text_to_node(arena, *word));
    return;
  }
  bool may_be_multiple_words = known_prefix_length < word->length &&
                               word->bytes[known_prefix_length] == SHELL_UNKNOWN_WORDS_MARKER;
  bool follows_create = word == parser->command_words.verb + 1;
  if (known_prefix_length < word->length &&
      (is_flag || may_be_multiple_words || (!known_prefix_length && !follows_create)))
    parser->unknown_arguments = shell_text_to_node(arena, *word);
  if (word > parser->command_words.verb && !is_flag &&
      !hash_map_get(&parser->arguments_by_key, GCLOUD_POSITIONAL_NAME_KEY)) {
    gcloud_set_keyed_item(arena, &parser->arguments_by_key, parser->body,
                          GCLOUD_POSITIONAL_NAME_KEY, gcloud_parse_string(&parser->reader, *word));
  } else if (word->length) {
    Node *unparsed_argument = shell_text_to_node(arena, *word);
    if (unparsed_argument->kind == NODE_STRING) {
      unparsed_argument =
          node_new_unknown(arena,
                           string_format(arena, "the flag that takes %s",
                                         string_quote(arena, unparsed_argument->text)),
                           "write it as --FLAG=VALUE");
      unparsed_argument->location = shell_text_get_location(*word);
    }
    add_unparsed_argument(parser, "other arguments", unparsed_argument);
  }
}

static void remove_if_empty(Node *map, const char *key) {
  if (string_equal(node_get_string(map, key), "") && !node_get(map, key)->source_expression_ref)
    node_remove(map, key);
}

/* gcloud omits these empty values from its request, or sends them as proto3's default
 * (api_adapter.py: CreateNodePoolCommon and ParseAcceleratorOptions). */
static void remove_ignored_empty_values(Node *body) {
  static const char *const flags[] = {"--machine-type",    "--disk-type",       "--image-type",
                                      "--node-version",    "--cluster-version", "--service-account",
                                      "--placement-policy"};
  for (size_t i = 0; i < COUNT_OF(flags); i++) remove_if_empty(body, flags[i]);
  Node *accelerator = (Node *)node_get(body, "--accelerator");
  if (!node_is(accelerator, NODE_MAP)) return;
  remove_if_empty(accelerator, "gpu-partition-size");
  /* With a client count other than 0, gcloud rejects an empty strategy. */
  const Node *client_count = node_get(accelerator, "max-shared-clients-per-gpu");
  if (!client_count || string_equal(node_as_string(client_count), "0"))
    remove_if_empty(accelerator, "gpu-sharing-strategy");
}

static void check_release_track(CommandParser *parser) {
  const Node *legacy_clients =
      node_get(node_get(parser->body, "--accelerator"), GCLOUD_LEGACY_CLIENTS_KEY);
  if (!legacy_clients || hash_map_get(&parser->arguments_by_key, GCLOUD_RELEASE_TRACK_KEY)) return;
  Findings *findings = parser->reader.context->findings;
  findings_add(findings, &rule_unknown_key, node_get_key_location(legacy_clients),
               "only gcloud alpha and beta accept %s", legacy_clients->key);
  findings_set_hint(findings, "write max-shared-clients-per-gpu");
  if (!node_get(node_get(parser->body, "--accelerator"), "max-shared-clients-per-gpu"))
    findings_propose_key_fix(findings, legacy_clients->key, "max-shared-clients-per-gpu",
                             FIX_UNSAFE);
  reader_set_field(&parser->reader, FIELD_LEGACY_CLIENTS,
                   (Field){.state = STATE_INVALID, .origin = legacy_clients});
}

static void report_broken_continuation(ReadContext *context, SourceLocation location) {
  findings_add(context->findings, &rule_syntax, location,
               "the command ends here, so the flags on the next line are ignored");
  findings_set_hint(context->findings,
                    "end the line with a backslash, with no space or comment after it");
}

static void mark_absent_fields_unknown(CommandParser *parser, FieldSet fields) {
  PoolReader *reader = &parser->reader;
  FIELD_SET_FOREACH (id, fields)
    if (reader->pool->fields[id].state == STATE_ABSENT)
      reader_set_field(reader, id,
                       (Field){.state = STATE_UNKNOWN, .origin = parser->unknown_arguments});
  if (reader->pool->unknown_fields & FIELD(ACCELERATORS)) reader->emits_without_accelerators = true;
}

bool gcloud_mentions_gpus(const ShellText *word, const ShellText *end) {
  for (; word < end; word++)
    if (shell_text_find(*word, "nvidia-") < word->length ||
        shell_text_equal(*word, "--accelerator") || shell_text_starts_with(*word, "--accelerator="))
      return true;
  return false;
}

/* gcloud reads the defaults of its flags from the environment. */
static void record_environment_overrides(CommandParser *parser,
                                         SourceLocation environment_location) {
  if (!environment_location.source) return;
  const char *line = environment_location.source->text + environment_location.offset;
  if (!memmem(line, strcspn(line, "\n"), "CLOUDSDK_", strlen("CLOUDSDK_"))) return;
  Node *unknown_flag =
      node_new_unknown(parser->reader.context->arena, "the flag for a CLOUDSDK_ variable",
                       "write it as a flag, such as --project");
  unknown_flag->location = environment_location;
  add_unparsed_argument(parser, "the command's CLOUDSDK_ variables", unknown_flag);
}

/* Unknown arguments may include --node-locations, so then no zones are assumed. */
static void resolve_cluster_zones(CommandParser *parser) {
  const ReadContext *context = parser->reader.context;
  Pool *pool = parser->reader.pool;
  const char *cluster_name = pool->fields[FIELD_CLUSTER].string;
  if (parser->reader.dialect != &gcloud_cluster_dialect) {
    if (!parser->unknown_arguments) gke_inherit_from_recorded_cluster(context, cluster_name, pool);
  } else if (parser->unknown_arguments) {
    gke_clear_recorded_clusters(context);
  } else {
    gke_record_cluster(context, cluster_name, pool);
    gke_mark_cluster_omits_zones(pool);
  }
}

void gcloud_read_create_command(ReadContext *context, const ShellCall *call,
                                GcloudCommandWords command_words, FieldSet forwarded_fields) {
  CommandParser parser = {.body = node_new(context->arena, NODE_MAP),
                          .next_word = command_words.program + 1,
                          .words_end = call->words + call->word_count,
                          .command_words = command_words};
  parser.body->location = shell_text_get_location(*call->words);
  parser.reader = reader_read_body(context,
                                   shell_text_equal(*command_words.resource, "clusters")
                                       ? &gcloud_cluster_dialect
                                       : &gcloud_node_pool_dialect,
                                   parser.body);
  while (parser.next_word < parser.words_end) {
    if (is_at_command_word(&parser))
      parser.next_word++;
    else
      read_word(&parser, parser.next_word++);
  }
  Pool *pool = parser.reader.pool;
  if (parser.has_help_flag) {
    findings_rollback(context->findings, pool->first_finding_index);
    return;
  }
  if (parser.is_malformed) {
    if (gcloud_mentions_gpus(command_words.program, parser.words_end))
      reader_set_field_states(&parser.reader,
                              &(FieldMapping)GROUP("flags", parser.reader.dialect->mappings),
                              STATE_INVALID, parser.body);
  } else {
    remove_ignored_empty_values(parser.body);
    reader_read_map(&parser.reader, parser.reader.dialect->mappings, parser.body);
  }
  if (parser.reader.dialect == &gcloud_cluster_dialect)
    pool->parent_limits =
        gke_limits_read_gcloud(context->arena, command_words.verb, parser.words_end);
  record_environment_overrides(&parser, call->env_assignment_location);
  check_release_track(&parser);
  resolve_cluster_zones(&parser);
  if (call->missing_backslash_location.source)
    report_broken_continuation(context, call->missing_backslash_location);
  if (parser.unknown_arguments)
    mark_absent_fields_unknown(
        &parser, forwarded_fields | gke_get_required_fields(context->catalog, parser.reader.pool));
  reader_finish(&parser.reader);
}
