#include "eval/shell/programs.h"

#include "base/strings.h"
#include "eval/shell/expand.h"
#include "eval/shell/streams.h"
#include "eval/shell/visit.h"

static bool is_shell(ShellText word) {
  return shell_text_names_program(word, "bash") || shell_text_names_program(word, "sh") ||
         shell_text_names_program(word, "zsh") || shell_text_names_program(word, "dash");
}

/* Visits `script` as a new shell with `arguments`. If the shell is not started directly, as after
 * `sudo` or `ssh`, its environment is unknown. */
static void visit_script(ShellEvaluator *evaluator, ShellText script, ShellWords arguments,
                         bool inherits_environment) {
  if (evaluator->frame.mode != SHELL_MODE_VISIT ||
      !shell_consume_steps(evaluator, script.offsets[0], 16 + evaluator->scope->variables.count))
    return;
  ShellSession child = {.runtime = evaluator->runtime,
                        .scope.store.arena = evaluator->runtime->arena,
                        .may_repeat = evaluator->frame.may_repeat,
                        .forbids_file_reads =
                            evaluator->session->forbids_file_reads || !inherits_environment};
  if (inherits_environment)
    shell_scope_copy_exported(evaluator->scope, &child.scope);
  else
    shell_scope_invalidate_all(&child.scope);
  shell_scope_assign(
      &child.scope, SHELL_ARGUMENTS_VARIABLE,
      &(ShellValue){(ShellText *)arguments.items, arguments.count, .is_array = true});
  shell_visit_document(evaluator, (ShellDocument){SHELL_TEXT_SCRIPT, .session = &child}, script);
}

static bool consume_input(ShellEvaluator *evaluator, ShellText *text) {
  return shell_consume_written_file(evaluator, (ShellText){.bytes = "-", .length = 1}, text) ==
         SHELL_SET;
}

static bool visit_shell_input(ShellEvaluator *evaluator, ShellWords arguments,
                              bool inherits_environment) {
  bool has_command_string = false, reads_input = false;
  while (arguments.count && shell_text_starts_with(*arguments.items, "-")) {
    const ShellText option = *arguments.items;
    const bool is_short = !shell_text_starts_with(option, "--");
    has_command_string |= is_short && memchr(option.bytes, 'c', option.length);
    reads_input |= is_short && memchr(option.bytes, 's', option.length);
    const bool takes_name =
        is_short && option.bytes[option.length - 1] == 'o' && arguments.count > 1;
    arguments = shell_words_skip(arguments, takes_name ? 2 : 1);
  }
  ShellText script;
  if (has_command_string && arguments.count) {
    script = *arguments.items;
    arguments = shell_words_skip(arguments, arguments.count > 1 ? 2 : 1); /* $0 follows it. */
  } else if (reads_input || !arguments.count) {
    if (!consume_input(evaluator, &script)) return false;
  } else {
    if (shell_consume_written_file(evaluator, *arguments.items, &script) != SHELL_SET) return false;
    arguments = shell_words_skip(arguments, 1);
  }
  visit_script(evaluator, script, arguments, inherits_environment);
  return true;
}

/* Without a command after the host, ssh passes its standard input to a shell. */
static bool visit_ssh_input(ShellEvaluator *evaluator, ShellWords arguments) {
  size_t operand_count = 0;
  for (size_t i = 0; i < arguments.count; i++) {
    const ShellText word = arguments.items[i];
    if (!shell_text_starts_with(word, "-"))
      operand_count++;
    else if (word.length == 2 && strchr("bcDEeFIiJLlmOopQRSWw", word.bytes[1]))
      i++;
  }
  ShellText script;
  if (operand_count != 1 || !consume_input(evaluator, &script)) return false;
  visit_script(evaluator, script, (ShellWords){}, false);
  return true;
}

static bool visit_kubectl_input(ShellEvaluator *evaluator, ShellWords arguments) {
  bool creates_objects = false, reads_input = false;
  for (size_t i = 0; i < arguments.count; i++) {
    const ShellText word = arguments.items[i];
    creates_objects |= shell_text_equal(word, "apply") || shell_text_equal(word, "create") ||
                       shell_text_equal(word, "replace");
    reads_input |= shell_text_equal(word, "-") || shell_text_equal(word, "-f-") ||
                   shell_text_equal(word, "-f=-") || shell_text_equal(word, "--filename=-") ||
                   shell_text_equal(word, "/dev/stdin");
  }
  ShellText manifest;
  if (!reads_input || !consume_input(evaluator, &manifest)) return false;
  if (creates_objects)
    shell_visit_document(evaluator, (ShellDocument){.kind = SHELL_TEXT_MANIFEST}, manifest);
  return true;
}

/* Returns the text that xargs replaces with its input, or nullptr. Sets `*arguments` to the words
 * after the option. */
static const char *find_replacement_string(Arena *arena, ShellWords *arguments) {
  for (; arguments->count > 1; *arguments = shell_words_skip(*arguments, 1)) {
    const char *option = shell_text_to_string(arena, *arguments->items);
    if (!option || (*option != '-' && !char_is_digit(*option))) return nullptr;
    const char *value = string_strip_prefix(option, "-I");
    if (string_equals_any(option, STRING_ARRAY("-i", "--replace"))) value = "{}";
    if (!value) continue;
    *arguments = shell_words_skip(*arguments, 1);
    return *value ? value : shell_text_to_string(arena, *arguments->items);
  }
  return nullptr;
}

void shell_mark_xargs_input_unknown(Arena *arena, ShellWords words) {
  if (!words.count || !shell_text_names_program(*words.items, "xargs")) return;
  words = shell_words_skip(words, 1);
  const char *replacement_string = find_replacement_string(arena, &words);
  for (size_t i = 0; replacement_string && *replacement_string && i < words.count; i++) {
    ShellText *word = (ShellText *)&words.items[i];
    char *bytes = string_copy_slice(arena, word->bytes, word->length);
    for (char *match = bytes; (match = strstr(match, replacement_string));) {
      memset(match, SHELL_UNKNOWN_TEXT_MARKER, strlen(replacement_string));
      match += strlen(replacement_string);
    }
    word->bytes = bytes;
  }
}

bool shell_visit_program_input(ShellEvaluator *evaluator, ShellWords words) {
  for (size_t i = 0; i < words.count; i++) {
    const ShellText word = words.items[i];
    const ShellWords arguments = shell_words_skip(words, i + 1);
    if (is_shell(word)) return visit_shell_input(evaluator, arguments, i == 0);
    if (!evaluator->frame.input) continue;
    if (shell_text_names_program(word, "kubectl") || (i == 0 && !shell_text_is_known(word)))
      return visit_kubectl_input(evaluator, arguments);
    if (shell_text_names_program(word, "ssh") && visit_ssh_input(evaluator, arguments)) return true;
  }
  return false;
}
