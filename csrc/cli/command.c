#include "cli/command.h"

#include "base/files.h"

const Command *command_find_or_raise(Arena *arena, const CommandList *commands, const char *name) {
  COMMAND_FOREACH (command, commands)
    if (string_equal(command->operation->name, name)) return command;

  FuzzyMatcher matcher = {.query = name};
  COMMAND_FOREACH (command, commands)
    fuzzy_matcher_add_candidate(&matcher, command->operation->name);
  const char *hint = "see accel --help";
  if (fuzzy_matcher_get_match(&matcher))
    hint = string_format(arena, "did you mean %s?", matcher.best_candidate);
  else if (*name == '-')
    hint = "flags go after the command; see accel --help";
  else if (path_get_kind(name) != PATH_MISSING)
    hint = "to check that path, put \"check\" before it";
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "unknown command %s; %s", string_quote(arena, name), hint);
}

bool command_accepts_option(const Command *command, const Option *option) {
  const OperationDescriptor *operation = command->operation;
  return option->group & (operation->option_groups | OPTION_GROUP_GLOBAL |
                          (operation->report_formats ? OPTION_GROUP_FORMAT : 0));
}

const char *command_format_operands(Arena *arena, const Command *command) {
  Buffer usage = buffer_make(arena);
  OPERAND_FOREACH (operand, command->operation) {
    if (!operand_is_positional(operand)) continue;
    if (usage.length) buffer_append_char(&usage, ' ');
    const bool is_optional = operand->is_optional && !operand->is_required_in_usage;
    if (is_optional) buffer_append_char(&usage, '[');
    for (const char *cursor = operand->name; *cursor; cursor++)
      buffer_append_char(&usage, char_to_upper(*cursor));
    if (operand_is_variadic(operand)) buffer_append_string(&usage, "...");
    if (is_optional) buffer_append_char(&usage, ']');
  }
  return buffer_get_string(&usage);
}

bool operand_is_positional(const Operand *operand) {
  return operand->kind != OPERAND_WORKLOAD && operand->kind != OPERAND_DIALECT &&
         operand->kind != OPERAND_POOL_INPUTS;
}

bool operand_is_variadic(const Operand *operand) {
  return operand->kind == OPERAND_INPUTS || operand->kind == OPERAND_FIT_TARGET ||
         operand->kind == OPERAND_VARIADIC_STRINGS;
}

bool option_is_repeatable(const Option *option) {
  return option->kind == OPTION_KIND_LIST || option->kind == OPTION_KIND_FILES ||
         option->kind == OPTION_KIND_VARIABLES || option->is_comma_separated;
}

const char *join_with_spaces(Arena *arena, StringList words) {
  Buffer joined = buffer_make(arena);
  for (size_t i = 0; i < words.count; i++)
    buffer_append_format(&joined, "%s%s", i ? " " : "", words.items[i]);
  return buffer_get_string(&joined);
}
