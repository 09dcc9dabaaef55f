#include "eval/shell/functions.h"

#include "eval/shell/control.h"

void shell_define_function(ShellEvaluator *evaluator, const ShellCommand *definition) {
  ShellRuntime *runtime = evaluator->runtime;
  HashMap *functions = &evaluator->session->functions;
  const ShellFunction *previous = hash_map_get(functions, definition->name);
  evaluator->status = SHELL_TRUE;
  if (previous && previous->definition->offset == definition->offset) return;
  ShellFunction *function = ARENA_NEW(runtime->arena, ShellFunction);
  function->definition = definition;
  function->is_ambiguous = previous && evaluator->frame.is_conditional;
  runtime->definition_count++;
  if (!previous || !evaluator->frame.is_unreachable)
    hash_map_put(runtime->arena, functions, definition->name, function);
  const ShellFile *file = shell_origins_get_file(&runtime->origins, definition->offset);
  if (file == evaluator->script || file->source->map)
    *ARRAY_PUSH(runtime->arena, &evaluator->functions) = function;
}

void shell_bind_arguments(ShellEvaluator *evaluator, ShellWords arguments,
                          ShellChangeList *saved_bindings) {
  ShellScope *scope = evaluator->scope;
  shell_scope_save_binding(scope, SHELL_ARGUMENTS_VARIABLE, saved_bindings);
  /* With `main "$@"`, the host's variables still supply the script's arguments. */
  if (arguments.count == 1 && arguments.items->length == 1 &&
      *arguments.items->bytes == SHELL_UNKNOWN_WORDS_MARKER &&
      string_strip_prefix(shell_text_get_origin_text(*arguments.items, 0), "$@") &&
      shell_scope_get_variable(scope, SHELL_ARGUMENTS_VARIABLE, &(const ShellValue *){}) ==
          SHELL_UNSET)
    return;
  shell_scope_assign(
      scope, SHELL_ARGUMENTS_VARIABLE,
      &(ShellValue){(ShellText *)arguments.items, arguments.count, .is_array = true});
}

void shell_call_function(ShellEvaluator *evaluator, ShellFunction *function, ShellWords arguments) {
  if (function->is_running || function->is_ambiguous) {
    shell_scope_invalidate_all(evaluator->scope);
    if (evaluator->frame.output) evaluator->frame.output->is_unknown = true;
    evaluator->status = SHELL_UNDECIDED;
    return;
  }
  const ShellFrame frame = evaluator->frame;
  ShellLocals locals = {};
  ShellChangeList saved_arguments = {};
  ShellJumpTarget return_target = shell_make_jump_target(evaluator);
  return_target.locals = &locals;
  if (frame.mode == SHELL_MODE_SEARCH) evaluator->frame.mode = SHELL_MODE_EFFECTS;
  evaluator->frame.may_repeat = evaluator->frame.may_run_later = true;
  evaluator->frame.loop = nullptr;
  evaluator->frame.return_target = &return_target;
  evaluator->frame.locals = &locals;
  shell_bind_arguments(evaluator, arguments, &saved_arguments);
  function->is_running = true;
  shell_evaluate_list(evaluator, function->definition->body, nullptr);
  function->is_running = false;
  function->was_called |= frame.mode == SHELL_MODE_VISIT;
  shell_scope_end_locals(evaluator->scope, &locals);
  shell_merge_paths(evaluator, &return_target);
  shell_scope_restore_bindings(evaluator->scope, &saved_arguments);
  evaluator->frame = frame;
}

static void search_function(ShellEvaluator *evaluator, ShellFunction *function,
                            bool is_unreachable) {
  const ShellCheckpoint checkpoint = shell_scope_get_checkpoint(evaluator->scope);
  evaluator->frame =
      (ShellFrame){.mode = SHELL_MODE_SEARCH, .may_repeat = true, .is_unreachable = is_unreachable};
  shell_scope_assign(evaluator->scope, SHELL_ARGUMENTS_VARIABLE, nullptr);
  function->is_running = function->was_called = true;
  shell_evaluate_subshell(evaluator, function->definition->body, nullptr);
  function->is_running = false;
  shell_scope_rewind(evaluator->scope, checkpoint);
}

/* Adds each literal word of `commands` to `words`, since any of them may name a function. */
static void collect_words(Arena *arena, const ShellCommand *commands, HashMap *words) {
  for (; commands; commands = commands->next) {
    for (const ShellWord *word = commands->words; word; word = word->next) {
      for (const ShellPart *part = word->parts; part; part = part->next) {
        if (part->kind == SHELL_LITERAL && part == word->parts && !part->next)
          hash_map_add_key(arena, words, string_copy_slice(arena, part->text, part->length));
        collect_words(arena, part->commands, words);
      }
    }
    collect_words(arena, commands->condition, words);
    collect_words(arena, commands->body, words);
  }
}

void shell_check_remaining_functions(ShellEvaluator *evaluator) {
  const bool is_library = evaluator->frame.mode == SHELL_MODE_SEARCH;
  const size_t count = evaluator->functions.count;
  if (!count) return;
  const ShellCheckpoint checkpoint = shell_scope_get_checkpoint(evaluator->scope);
  /* Such a function may run at any time, so a variable that is reassigned has no one value. */
  shell_scope_forget_reassigned(evaluator->scope);
  HashMap callee_names = {};
  for (size_t i = 0; i < count; i++)
    if (!evaluator->functions.items[i]->was_called)
      collect_words(evaluator->arena, evaluator->functions.items[i]->definition->body,
                    &callee_names);
  /* Callers go first, since they may pass known arguments. */
  for (size_t i = 0; i < count; i++) {
    ShellFunction *function = evaluator->functions.items[i];
    if (!function->was_called && !hash_map_get(&callee_names, function->definition->name))
      search_function(evaluator, function, is_library);
  }
  for (size_t i = 0; i < count; i++)
    if (!evaluator->functions.items[i]->was_called)
      search_function(evaluator, evaluator->functions.items[i], is_library);
  for (size_t i = 0; evaluator->has_skipped_commands && i < count; i++)
    search_function(evaluator, evaluator->functions.items[i], true);
  shell_scope_rewind(evaluator->scope, checkpoint);
}
