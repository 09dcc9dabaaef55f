#include "cli/parser.h"

#include <getopt.h>

#include "operations/table/arguments.h"

/* Return values of getopt_long. */
enum { GETOPT_FLAG = 0, GETOPT_OPERAND = 1, GETOPT_MISSING_VALUE = ':' };

/* A --var or a --var-file. */
typedef struct {
  const Option *option;
  const char *text;
} VariableArgument;

typedef struct {
  Arena *arena;
  const Command *command;
  Request *request;
  StringList operands;
  ARRAY(VariableArgument) variable_arguments;
  bool is_option_seen[OPTION_ID_COUNT];
} Parser;

/* Returns the option whose full name is in `argument`, such as "--pool=a". getopt_long would also
 * accept a prefix, and so parse `check --memory 20GiB` as --memory-limit. */
static const Option *find_option_or_raise(const Parser *parser, const char *argument) {
  Arena *arena = parser->arena;
  const char *command_name = parser->command->operation->name;
  const char *flag = string_copy_slice(arena, argument, strcspn(argument, "="));
  const char *name = string_strip_prefix(flag, "--");
  OPTION_FOREACH (option) {
    if (!string_equal(option->flag_name, name)) continue;
    if (command_accepts_option(parser->command, option)) return option;
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s does not accept %s; see accel %s --help",
                command_name, flag, command_name);
  }
  FuzzyMatcher matcher = {.query = flag};
  OPTION_FOREACH (option)
    if (command_accepts_option(parser->command, option))
      fuzzy_matcher_add_candidate(&matcher, option->flag_name);
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "unknown flag %s; %s", string_quote(arena, flag),
              fuzzy_matcher_get_match(&matcher)
                  ? string_format(arena, "did you mean --%s?", matcher.best_candidate)
                  : string_format(arena, "see accel %s --help", command_name));
}

/* Returns whether `option` may be given again. A later date, choice or number replaces an earlier
 * one, but `--pool a --pool b` is rejected because pool a would go unchecked. */
static bool can_appear_twice(const Option *option) {
  return option_is_repeatable(option) ||
         (option->group & (OPTION_GROUP_AS_OF | OPTION_GROUP_TO | OPTION_GROUP_PROVIDER)) ||
         option->kind == OPTION_KIND_SWITCH || option->kind == OPTION_KIND_CHOICE ||
         option->kind == OPTION_KIND_INTEGER || option->kind == OPTION_KIND_SIZE;
}

static Node *make_option_value(Arena *arena, const Option *option, const char *text) {
  if (option->kind == OPTION_KIND_SWITCH) return node_new_boolean(arena, true);
  if (option->kind != OPTION_KIND_LIST || !option->is_comma_separated)
    return node_new_string(arena, text);
  Node *list = node_new(arena, NODE_LIST);
  const StringList items = string_split(arena, text, ", ");
  for (size_t i = 0; i < items.count; i++)
    node_append(list, node_new_string(arena, items.items[i]));
  return list;
}

/* `getopt_code` and `optarg` are getopt_long's results for `argument`. */
static void parse_flag(Parser *parser, const char *argument, int getopt_code) {
  Arena *arena = parser->arena;
  const Option *option =
      find_option_or_raise(parser, string_equal(argument, "-h") ? "--help" : argument);
  if (getopt_code == GETOPT_MISSING_VALUE || (option->value_placeholder && !*optarg))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "--%s needs a value: --%s %s", option->flag_name,
                option->flag_name, option->value_placeholder);
  if (getopt_code != GETOPT_FLAG && getopt_code != 'h')
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "--%s takes no value", option->flag_name);
  bool *is_seen = &parser->is_option_seen[option - option_table];
  if (*is_seen && !can_appear_twice(option))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "--%s is given twice, and takes one value",
                option->flag_name);
  *is_seen = true;
  if (option == &option_table[OPTION_VAR] || option == &option_table[OPTION_VAR_FILE])
    *ARRAY_PUSH(arena, &parser->variable_arguments) = (VariableArgument){option, optarg};
  else
    request_set_option(parser->request, option, make_option_value(arena, option, optarg));
}

static void parse_arguments(Parser *parser, int argc, char **argv) {
  struct option long_options[OPTION_ID_COUNT + 1] = {};
  OPTION_FOREACH (option)
    long_options[option - option_table] =
        (struct option){.name = option->flag_name, .has_arg = option->value_placeholder != nullptr};

  /* Index 0 resets getopt. "-" preserves the argument order, and ":" disables its error messages.
   */
  optind = 0;
  for (int argument_index = 1, getopt_code;
       (getopt_code = getopt_long(argc, argv, "-:h", long_options, nullptr)) != -1;
       argument_index = optind) {
    if (getopt_code == GETOPT_OPERAND)
      *ARRAY_PUSH(parser->arena, &parser->operands) = optarg;
    else
      parse_flag(parser, argv[argument_index], getopt_code);
  }
  while (optind < argc) *ARRAY_PUSH(parser->arena, &parser->operands) = argv[optind++];
}

static void store_operand(Request *request, const Operand *operand, const char *text) {
  if (operand->kind == OPERAND_OLD_INPUTS)
    *ARRAY_PUSH(request->arena, &request->old_inputs) = accel_input_path(text);
  else if (operand->kind == OPERAND_INPUTS || operand->kind == OPERAND_FIT_TARGET ||
           operand->kind == OPERAND_NEW_INPUTS)
    *ARRAY_PUSH(request->arena, &request->inputs) = accel_input_path(text);
  else
    *ARRAY_PUSH(request->arena, &request->string_operands) = text;
}

static void store_operands(const Parser *parser) {
  Arena *arena = parser->arena;
  const OperationDescriptor *operation = parser->command->operation;
  const StringList *operands = &parser->operands;
  size_t index = 0;
  OPERAND_FOREACH (operand, operation) {
    if (!operand_is_positional(operand)) continue;
    if (index == operands->count && !operand->is_optional)
      RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s needs %s, as in: %s", operation->name,
                  command_format_operands(arena, parser->command), operation->example);
    const size_t end = operand_is_variadic(operand) ? operands->count : index + 1;
    while (index < end && index < operands->count)
      store_operand(parser->request, operand, operands->items[index++]);
  }
  if (index < operands->count)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s: unexpected argument %s; see accel %s --help",
                operation->name, string_quote(arena, operands->items[index]), operation->name);
}

/* Passes --var and --var-file as one list, since the later of two assignments takes precedence. */
static void store_variables(const Parser *parser) {
  Arena *arena = parser->arena;
  const Option *option = &option_table[OPTION_VAR];
  Node *list = node_new(arena, NODE_LIST);
  for (size_t i = 0; i < parser->variable_arguments.count; i++) {
    const VariableArgument argument = parser->variable_arguments.items[i];
    const char *text = argument.text, *equals_sign = strchr(text, '=');
    if (argument.option != option) {
      node_append(list, node_new_string(arena, text));
      continue;
    }
    if (!equals_sign || equals_sign == text)
      request_reject_value(parser->request, option->flag_name, option->value_placeholder,
                           node_new_string(arena, text));
    node_add(node_append(list, node_new(arena, NODE_MAP)),
             string_copy_slice(arena, text, (size_t)(equals_sign - text)),
             node_new_string(arena, equals_sign + 1));
  }
  request_set_option(parser->request, option, list);
}

Request *command_line_parse(Arena *arena, const Command *command, int argc, char **argv) {
  Parser parser = {.arena = arena,
                   .command = command,
                   .request = request_new(arena, command->operation, FRONTEND_CLI)};
  parse_arguments(&parser, argc, argv);
  if (parser.request->should_print_help) return parser.request;
  store_operands(&parser);
  store_variables(&parser);
  return parser.request;
}
