/* Completion scripts. The words in them come from accel's own tables and need no quoting. */
#include "cli/completion.h"

#include "operations/table/arguments.h"

#define SHELL_NAMES "bash zsh fish"

typedef struct {
  enum { COMPLETE_NOTHING, COMPLETE_WORDS, COMPLETE_PATHS } kind;
  const char *candidates; /* Separated by spaces. */
} Completion;

typedef struct {
  Arena *arena;
  Buffer *out;
  const CommandList *commands;
  const char *command_names, *chip_ids, *rule_ids;
} ScriptWriter;

/* `placeholder` is a flag's value or a command's operands, as the help shows them. */
static Completion get_placeholder_completion(const ScriptWriter *writer, const char *placeholder) {
  StringList parts = string_split(writer->arena, placeholder, "[]. ");
  if (string_list_contains(&parts, "PATH") || string_list_contains(&parts, "FILE") ||
      string_list_contains(&parts, "DIR"))
    return (Completion){COMPLETE_PATHS, nullptr};
  const char *candidates = string_list_contains(&parts, "CHIP")      ? writer->chip_ids
                           : string_list_contains(&parts, "RULE")    ? writer->rule_ids
                           : string_list_contains(&parts, "COMMAND") ? writer->command_names
                           : string_list_contains(&parts, "SHELL")   ? SHELL_NAMES
                                                                     : nullptr;
  return (Completion){candidates ? COMPLETE_WORDS : COMPLETE_NOTHING, candidates};
}

static Completion get_flag_completion(const ScriptWriter *writer, const Command *command,
                                      const Option *option) {
  StringList choices = option_list_choices(writer->arena, option, command->operation);
  if (choices.count) return (Completion){COMPLETE_WORDS, join_with_spaces(writer->arena, choices)};
  return get_placeholder_completion(writer, option->value_placeholder);
}

static Completion get_operand_completion(const ScriptWriter *writer, const Command *command) {
  return get_placeholder_completion(writer, command_format_operands(writer->arena, command));
}

/* Escapes `text` for use inside single quotes. */
static const char *escape_single_quotes(const ScriptWriter *writer, const char *text) {
  Buffer out = buffer_make(writer->arena);
  for (; *text; text++)
    if (*text == '\'')
      buffer_append_string(&out, "'\\''");
    else
      buffer_append_char(&out, *text);
  return buffer_get_string(&out);
}

static const char *format_bash_action(const ScriptWriter *writer, Completion completion) {
  if (completion.kind == COMPLETE_WORDS)
    return string_format(writer->arena, "words='%s'", completion.candidates);
  return completion.kind == COMPLETE_PATHS ? "compopt -o default" : ":";
}

static void write_bash_command(const ScriptWriter *writer, const Command *command) {
  buffer_append_format(writer->out, "  %s)\n    case $flag in\n", command->operation->name);
  Buffer flag_names = buffer_make(writer->arena);
  OPTION_FOREACH (option) {
    if (!command_accepts_option(command, option)) continue;
    buffer_append_format(&flag_names, " --%s", option->flag_name);
    if (option->value_placeholder)
      buffer_append_format(
          writer->out, "    --%s) %s ;;\n", option->flag_name,
          format_bash_action(writer, get_flag_completion(writer, command, option)));
  }
  buffer_append_format(
      writer->out, "    *) if [[ $word == -* ]]; then words='%s'; else %s; fi ;;\n    esac ;;\n",
      buffer_get_string(&flag_names),
      format_bash_action(writer, get_operand_completion(writer, command)));
}

static void write_bash_script(const ScriptWriter *writer) {
  buffer_append_format(writer->out,
                       "_accel() {\n"
                       "  local word=$2 flag=$3 words=\n"
                       "  [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
                       "  ((COMP_CWORD == 1)) && words='%s --help --version'\n"
                       "  ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in\n",
                       writer->command_names);
  COMMAND_FOREACH (command, writer->commands) write_bash_command(writer, command);
  buffer_append_string(writer->out, "  esac\n"
                                    "  COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
                                    "}\n"
                                    "complete -F _accel accel\n");
}

static const char *format_zsh_action(const ScriptWriter *writer, Completion completion) {
  if (completion.kind == COMPLETE_WORDS)
    return string_format(writer->arena, "(%s)", completion.candidates);
  return completion.kind == COMPLETE_PATHS ? "_files" : " ";
}

static void write_zsh_command(const ScriptWriter *writer, const Command *command) {
  buffer_append_format(writer->out, "  %s) _arguments -S \\\n", command->operation->name);
  OPTION_FOREACH (option) {
    if (!command_accepts_option(command, option)) continue;
    buffer_append_format(writer->out, "    '%s--%s%s[%s]", option_is_repeatable(option) ? "*" : "",
                         option->flag_name, option->value_placeholder ? "=" : "",
                         escape_single_quotes(writer, option->summary));
    if (option->value_placeholder)
      buffer_append_format(writer->out, ":%s:%s", option->value_placeholder,
                           format_zsh_action(writer, get_flag_completion(writer, command, option)));
    buffer_append_string(writer->out, "' \\\n");
  }
  buffer_append_format(writer->out, "    '*:operand:%s' ;;\n",
                       format_zsh_action(writer, get_operand_completion(writer, command)));
}

static void write_zsh_script(const ScriptWriter *writer) {
  buffer_append_string(writer->out, "#compdef accel\n"
                                    "_accel() {\n"
                                    "  if ((CURRENT == 2)); then\n"
                                    "    local -a known=(\n");
  COMMAND_FOREACH (command, writer->commands)
    buffer_append_format(writer->out, "      '%s:%s'\n", command->operation->name,
                         escape_single_quotes(writer, command->operation->summary));
  buffer_append_string(writer->out, "    )\n"
                                    "    _describe command known\n"
                                    "    return\n"
                                    "  fi\n"
                                    "  shift words\n"
                                    "  ((CURRENT--))\n"
                                    "  case $words[1] in\n");
  COMMAND_FOREACH (command, writer->commands) write_zsh_command(writer, command);
  /* From $fpath, the file is the body of _accel; when sourced, it must register itself. */
  buffer_append_string(
      writer->out,
      "  esac\n"
      "}\n"
      "if [[ $funcstack[1] == _accel ]]; then _accel \"$@\"; else compdef _accel accel; fi\n");
}

static const char *format_fish_action(const ScriptWriter *writer, Completion completion) {
  if (completion.kind == COMPLETE_WORDS)
    return string_format(writer->arena, "-f -a '%s'", completion.candidates);
  return completion.kind == COMPLETE_PATHS ? "-F" : "-f";
}

static void write_fish_command(const ScriptWriter *writer, const Command *command) {
  buffer_append_format(writer->out, "complete -c accel -n __fish_use_subcommand -f -a %s -d '%s'\n",
                       command->operation->name,
                       escape_single_quotes(writer, command->operation->summary));
  const char *prefix = string_format(writer->arena, "complete -c accel -n '__accel_runs %s'",
                                     command->operation->name);
  buffer_append_format(writer->out, "%s %s\n", prefix,
                       format_fish_action(writer, get_operand_completion(writer, command)));
  OPTION_FOREACH (option) {
    if (!command_accepts_option(command, option)) continue;
    buffer_append_format(writer->out, "%s -l %s -d '%s'", prefix, option->flag_name,
                         escape_single_quotes(writer, option->summary));
    if (option->value_placeholder)
      buffer_append_format(
          writer->out, " -r %s",
          format_fish_action(writer, get_flag_completion(writer, command, option)));
    buffer_append_char(writer->out, '\n');
  }
}

static void write_fish_script(const ScriptWriter *writer) {
  buffer_append_string(writer->out, "function __accel_runs\n"
                                    "  set -l words (commandline -opc)\n"
                                    "  test \"$words[2]\" = $argv[1]\n"
                                    "end\n");
  COMMAND_FOREACH (command, writer->commands) write_fish_command(writer, command);
}

static void free_result(void *data) { accel_result_free(*(accel_result **)data); }

static const char *join_result_ids(Arena *arena, const accel_result *result, const char *list_key) {
  StringList ids = {};
  NODE_FOREACH (entry, node_get(accel_result_value(result), list_key))
    *ARRAY_PUSH(arena, &ids) = node_get_string(entry, "id");
  return join_with_spaces(arena, ids);
}

static ScriptWriter make_script_writer(Printer *printer, const CommandList *commands,
                                       accel_context *context) {
  Arena *arena = printer->arena;
  accel_result **gpus_result = ARENA_NEW(arena, accel_result *),
               **explain_result = ARENA_NEW(arena, accel_result *);
  arena_defer(arena, free_result, (void *)gpus_result);
  arena_defer(arena, free_result, (void *)explain_result);
  accel_error error;
  if (accel_gpus(gpus_result, context, nullptr, nullptr, &error) != ACCEL_OK ||
      accel_explain(explain_result, context, nullptr, &error) != ACCEL_OK)
    RAISE_ERROR(arena, error.status, "%s", error.message);
  StringList command_names = {};
  COMMAND_FOREACH (command, commands) *ARRAY_PUSH(arena, &command_names) = command->operation->name;
  return (ScriptWriter){arena,
                        &printer->out,
                        commands,
                        join_with_spaces(arena, command_names),
                        join_result_ids(arena, *gpus_result, "chips"),
                        join_result_ids(arena, *explain_result, "rules")};
}

static void run_completion(Printer *printer, const CommandList *commands, const Request *request) {
  const char *shell = request_get_string_operand(request, 0);
  ScriptWriter writer = make_script_writer(printer, commands, request->context);
  if (string_equal(shell, "bash"))
    write_bash_script(&writer);
  else if (string_equal(shell, "zsh"))
    write_zsh_script(&writer);
  else if (string_equal(shell, "fish"))
    write_fish_script(&writer);
  else
    RAISE_ERROR(printer->arena, ACCEL_ERROR_USAGE, "completion: expected bash, zsh or fish, got %s",
                string_quote(printer->arena, shell));
}

static const OperationDescriptor completion_operation = {
    .name = "completion",
    .supported_frontends = FRONTEND_CLI,
    .operands = {{OPERAND_STRING, .name = "shell"}},
    .summary = "Print a completion script for bash, zsh or fish",
    .example = "source <(accel completion bash)",
};

const Command completion_command = {&completion_operation, run_completion};
