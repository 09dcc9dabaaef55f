#include "providers/deadline/dialects/cli.h"

#include "base/number.h"
#include "document/source_map.h"
#include "providers/deadline/dialects/api.h"
#include "syntax/json/json.h"

typedef struct {
  ReadContext *context;
  const ShellCall *call;
  ShellWordRange arguments; /* The words after the program. */
} AwsCommand;

static const struct {
  const char *option;
  const char *key;
  bool is_integer;
} scalar_options[] = {
    {"--display-name", "displayName", false},
    {"--farm-id", "farmId", false},
    {"--role-arn", "roleArn", false},
    {"--description", "description", false},
    {"--min-worker-count", "minWorkerCount", true},
    {"--max-worker-count", "maxWorkerCount", true},
};

static void report_unread_value(const AwsCommand *command, ShellText value, const char *reason) {
  skipped_inputs_add(command->context->skipped, shell_text_get_location(value),
                     "an aws deadline command was not checked, since %s", reason);
}

static ShellText trim_spaces(ShellText text) {
  size_t start = 0, end = text.length;
  while (start < end && char_is_space(text.bytes[start])) start++;
  while (end > start && char_is_space(text.bytes[end - 1])) end--;
  return shell_text_slice(text, start, end);
}

static bool is_json_or_file(ShellText value) {
  return shell_text_starts_with(value, "file://") ||
         shell_text_starts_with(trim_spaces(value), "{");
}

/* Parses `value`, which is JSON or a file:// URL. If that fails, returns nullptr and either adds a
 * finding or sets `*unread_reason`. */
static Node *parse_json_value(const AwsCommand *command, ShellText value,
                              const char **unread_reason) {
  ReadContext *context = command->context;
  const Source *source = nullptr;
  if (shell_text_starts_with(value, "file://")) {
    source = shell_call_read_file(command->call,
                                  shell_text_slice(value, strlen("file://"), value.length));
    if (!source) *unread_reason = "its file is not available";
  } else if (is_json_or_file(value)) {
    source = shell_call_make_document(command->call, value);
  } else {
    *unread_reason =
        shell_text_is_known(value) ? "its shorthand syntax is not read" : "its JSON is computed";
  }
  if (!source) return nullptr;
  const size_t finding_count = context->findings->count;
  Node *document = json_parse(context->arena, source, context->findings);
  if (!document && source->map && source->map->has_unknown_segment) {
    findings_rollback(context->findings, finding_count); /* The unknown text may be any JSON. */
    *unread_reason = "its JSON is computed";
  }
  if (document) node_mark_unknown_values(context->arena, document);
  return document;
}

/* Like parse_json_value, but reports the command as skipped if `value` cannot be read. */
static Node *read_json_value(const AwsCommand *command, ShellText value) {
  const char *unread_reason = nullptr;
  Node *document = parse_json_value(command, value, &unread_reason);
  if (unread_reason) report_unread_value(command, value, unread_reason);
  return document;
}

/* Parses KEY=VALUE,... Returns nullptr if a key is unknown, or if `text` uses more of the CLI's
 * shorthand syntax: quotes, escapes, nesting or KEY@=FILE. */
static Node *parse_shorthand_map(Arena *arena, ShellText text) {
  for (size_t i = 0; i < text.length; i++)
    if (strchr("'\"\\[]{}", text.bytes[i])) return nullptr;
  Node *map = node_new(arena, NODE_MAP);
  map->location = shell_text_get_location(text);
  for (size_t start = 0; start < text.length;) {
    ShellText pair = shell_text_slice(text, start, text.length);
    pair = shell_text_slice(pair, 0, shell_text_find(pair, ","));
    start += pair.length + 1;
    const size_t key_length = shell_text_find(pair, "=");
    const ShellText key_text = trim_spaces(shell_text_slice(pair, 0, key_length));
    const char *key = shell_text_to_string(arena, key_text);
    if (key_length == pair.length || !key || string_ends_with(key, "@")) return nullptr;
    const ShellText value = trim_spaces(shell_text_slice(pair, key_length + 1, pair.length));
    node_set_key_location(node_add(map, key, shell_text_to_node(arena, value)),
                          shell_text_get_location(key_text));
  }
  return map;
}

/* Returns an unknown value if the tags cannot be read, so that the fleet is still checked. */
static Node *read_tags(const AwsCommand *command, ShellText value) {
  Arena *arena = command->context->arena;
  const char *unread_reason;
  Node *tags = is_json_or_file(value) ? parse_json_value(command, value, &unread_reason)
                                      : parse_shorthand_map(arena, value);
  if (tags) return tags;
  tags = node_new_unknown(arena, "the value of --tags", "write it as JSON with literal keys");
  tags->location = shell_text_get_location(value);
  return tags;
}

static Node *read_scalar(Arena *arena, ShellText text, bool is_integer) {
  Node *node = shell_text_to_node(arena, text);
  int64_t integer;
  if (is_integer && node->kind == NODE_STRING && integer_parse(node->text, &integer))
    *node = (Node){.kind = NODE_INTEGER, .location = node->location, .integer = integer};
  return node;
}

/* An option takes precedence over the same key in --cli-input-json. */
static void read_fleet(const AwsCommand *command) {
  Arena *arena = command->context->arena;
  ShellText value;
  Node *body = shell_words_find_option(command->arguments, "--cli-input-json", &value)
                   ? read_json_value(command, value)
                   : node_new(arena, NODE_MAP);
  if (shell_words_find_option(command->arguments, "--cli-input-yaml", &value))
    report_unread_value(command, value, "--cli-input-yaml is not read");
  if (!node_is(body, NODE_MAP)) body = node_new(arena, NODE_MAP);
  body->location = shell_text_get_location(*command->call->words);
  if (shell_words_find_option(command->arguments, "--configuration", &value)) {
    Node *configuration = read_json_value(command, value);
    if (!configuration) return;
    node_set(body, "configuration", configuration);
  }
  if (!node_get(body, "configuration")) return;
  for (size_t i = 0; i < COUNT_OF(scalar_options); i++)
    if (shell_words_find_option(command->arguments, scalar_options[i].option, &value))
      node_set(body, scalar_options[i].key,
               read_scalar(arena, value, scalar_options[i].is_integer));
  if (shell_words_find_option(command->arguments, "--tags", &value))
    node_set(body, "tags", read_tags(command, value));
  deadline_api_read_request(command->context, body,
                            shell_words_find_option(command->arguments, "--region", &value)
                                ? shell_text_to_node(arena, value)
                                : nullptr);
}

/* The program may follow a wrapper, or be a variable. Global options may precede the service. */
bool deadline_cli_read_call(ReadContext *context, const ShellCall *call) {
  AwsCommand command = {context, call, {.end = call->words + call->word_count}};
  bool has_service = false;
  for (const ShellText *word = call->words; word < command.arguments.end; word++) {
    if (!command.arguments.first) {
      if (shell_text_names_program(*word, "aws") ||
          (word == call->words && !shell_text_is_known(*word)))
        command.arguments.first = word + 1;
    } else if (!has_service) {
      has_service = shell_text_equal(*word, "deadline");
    } else if (shell_text_equal(*word, "create-fleet") || shell_text_equal(*word, "update-fleet")) {
      read_fleet(&command);
      return true;
    }
  }
  return false;
}
