#include "lua/binding/arguments.h"

#include "operations/table/arguments.h"

/* Raises if `map` has a key that is not in `known_keys`. The error message calls it a
 * `key_description`. */
static void reject_unknown_keys(const Request *request, const Node *map,
                                const char *key_description, const StringList *known_keys) {
  Arena *arena = request->arena;
  NODE_FOREACH (member, map) {
    if (string_list_contains(known_keys, member->key)) continue;
    FuzzyMatcher matcher = {.query = member->key};
    for (size_t i = 0; i < known_keys->count; i++)
      fuzzy_matcher_add_candidate(&matcher, known_keys->items[i]);
    const char *suggestion = fuzzy_matcher_get_match(&matcher);
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s: unknown %s %s; %s", request->operation->name,
                key_description, string_quote(arena, member->key),
                suggestion ? string_format(arena, "did you mean %s?", suggestion)
                           : string_format(arena, "valid keys are %s",
                                           string_list_format_series(arena, known_keys, "and")));
  }
}

static bool accepts_option(const Request *request, unsigned option_groups, const Option *option) {
  return (option->group & option_groups) && option->lua_key &&
         (option->is_allowed_in_sandbox || request->frontend != FRONTEND_LUA_SANDBOX);
}

/* Sets the options of `option_groups` from the members of `map`, which may have no other key. */
static void set_options(Request *request, const Node *map, unsigned option_groups,
                        const char *key_description) {
  StringList known_keys = {};
  OPTION_FOREACH (option)
    if (accepts_option(request, option_groups, option))
      *ARRAY_PUSH(request->arena, &known_keys) = option->lua_key;
  reject_unknown_keys(request, map, key_description, &known_keys);
  OPTION_FOREACH (option) {
    const Node *value =
        accepts_option(request, option_groups, option) ? node_get(map, option->lua_key) : nullptr;
    if (value) request_set_option(request, option, value);
  }
}

static const char *read_string_argument(const Request *request, const Node *value,
                                        const char *argument_name, bool is_optional) {
  if (!node_as_string(value) && (value || !is_optional))
    request_reject_value(request, argument_name, "a string", value);
  return node_as_string(value);
}

/* A string is shorthand for a table with only the first key. */
static void parse_record_operand(Request *request, const Operand *operand, const Node *value) {
  Arena *arena = request->arena;
  const bool is_map = node_is(value, NODE_MAP);
  const StringList keys = string_list_from_array(arena, operand->record_keys);
  if (is_map)
    reject_unknown_keys(request, value, string_format(arena, "key of a %s", operand->name), &keys);
  for (size_t i = 0; i < keys.count; i++) {
    const Node *member = is_map || i > 0 ? node_get(value, keys.items[i]) : value;
    const char *string = read_string_argument(
        request, member, string_format(arena, "%s.%s", operand->name, keys.items[i]), i > 0);
    *ARRAY_PUSH(arena, &request->string_operands) = string;
  }
}

static void parse_workload_operand(Request *request, const Operand *operand, const Node *value) {
  if (!value && operand->is_optional) return;
  if (!node_is(value, NODE_MAP) || (value->tag && !string_equal(value->tag, TAG_WORKLOAD)))
    request_reject_value(request, "workload", "an accel.workload, or a table of its keys", value);
  set_options(request, value, OPTION_GROUP_WORKLOAD, "requirement");
}

/* An absent target means this machine, so the sandbox requires one. */
static void parse_target_operand(Request *request, const Node *value) {
  if (!value && request->frontend != FRONTEND_LUA_SANDBOX) return;
  if (!value)
    request_reject_value(request, "target", "a pool, a message, a list of them or { gpu = CHIP }",
                         value);
  if (!node_is(value, NODE_MAP) || value->tag || !value->count) {
    request->inputs = request_parse_inputs(request, value, "target");
  } else if (node_get(value, "devices")) {
    request->probe_result_value = value;
  } else {
    set_options(request, value, OPTION_GROUP_TARGET, "key of a target");
    if (!request->gpu) request_reject_value(request, "target.gpu", "a string", nullptr);
  }
}

/* `value` is nullptr for nil. */
static void parse_operand(Request *request, const Operand *operand, const Node *value) {
  Arena *arena = request->arena;
  const char *argument_name = string_format(arena, "%s%s", operand->name,
                                            operand->kind == OPERAND_VARIADIC_STRINGS ? "s" : "");
  if (operand->accepts_inputs && request->frontend != FRONTEND_LUA_SANDBOX) {
    /* The later operands keep their indices. */
    if (operand->kind == OPERAND_STRING && !node_as_string(value))
      *ARRAY_PUSH(arena, &request->string_operands) = nullptr;
    request_append_strings_and_inputs(request, value, argument_name);
    return;
  }
  switch (operand->kind) {
  case OPERAND_NONE: break;
  case OPERAND_INPUTS: request->inputs = request_parse_inputs(request, value, "input"); break;
  case OPERAND_STRING: {
    const char *string = read_string_argument(request, value, argument_name, operand->is_optional);
    *ARRAY_PUSH(arena, &request->string_operands) = string;
    break;
  }
  case OPERAND_VARIADIC_STRINGS:
    request_append_strings(request, &request->string_operands, value, argument_name);
    break;
  case OPERAND_RECORD: parse_record_operand(request, operand, value); break;
  case OPERAND_WORKLOAD: parse_workload_operand(request, operand, value); break;
  case OPERAND_DIALECT:
    request->dialect = read_string_argument(request, value, argument_name, false);
    break;
  case OPERAND_FIT_TARGET: parse_target_operand(request, value); break;
  case OPERAND_OLD_INPUTS: request->old_inputs = request_parse_inputs(request, value, "old"); break;
  case OPERAND_NEW_INPUTS:
    if (value) request->inputs = request_parse_inputs(request, value, "new");
    break;
  case OPERAND_POOL_INPUTS:
    if (value) request->pool_inputs = request_parse_inputs(request, value, "pools");
    break;
  }
}

/* Returns the option groups that `operand` supplies, which the options table therefore does not
 * accept. */
static unsigned get_operand_option_groups(const Operand *operand) {
  switch (operand->kind) {
  case OPERAND_WORKLOAD: return OPTION_GROUP_WORKLOAD;
  case OPERAND_DIALECT: return OPTION_GROUP_TO;
  case OPERAND_FIT_TARGET: return OPTION_GROUP_TARGET;
  default: return 0;
  }
}

/* An empty table is a list of no pools, which must not be mistaken for an absent argument. */
static bool is_options_in_place_of(const Operand *operand, const Node *value) {
  return (operand->kind == OPERAND_POOL_INPUTS || operand->kind == OPERAND_NEW_INPUTS ||
          operand->accepts_inputs) &&
         node_is(value, NODE_MAP) && !value->tag && value->count;
}

void arguments_parse(Request *request, const Node *arguments) {
  const OperationDescriptor *operation = request->operation;
  unsigned option_groups = operation->option_groups;
  if (option_groups & OPTION_GROUP_INPUTS) option_groups |= OPTION_GROUP_HOST;
  size_t operand_count = 0;
  OPERAND_FOREACH (operand, operation) {
    option_groups &= ~get_operand_option_groups(operand);
    operand_count++;
  }

  const Node *argument_values[MAX_OPERANDS + 1] = {};
  size_t index = 0;
  NODE_FOREACH (value, arguments) {
    if (value->kind != NODE_NULL && index > operand_count)
      RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE,
                  "%s: too many arguments; pass multiple values as one list", operation->name);
    if (value->kind != NODE_NULL) argument_values[index] = value;
    index++;
  }

  const Node *options = argument_values[operand_count];
  if (!options && operand_count &&
      is_options_in_place_of(&operation->operands[operand_count - 1],
                             argument_values[operand_count - 1])) {
    options = argument_values[operand_count - 1];
    argument_values[operand_count - 1] = nullptr;
  }
  if (options && (options->kind != NODE_MAP || options->tag))
    request_reject_value(request, "options", "a table of named values", options);
  if (options) set_options(request, options, option_groups, "option");
  for (size_t i = 0; i < operand_count; i++)
    parse_operand(request, &operation->operands[i], argument_values[i]);
}
