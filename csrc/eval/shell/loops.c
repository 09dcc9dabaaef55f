#include "eval/shell/loops.h"

#include "base/limits.h"
#include "eval/shell/control.h"
#include "eval/shell/expand.h"

static void evaluate_body(ShellEvaluator *evaluator, const ShellCommand *command) {
  ShellLoop *loop = evaluator->frame.loop;
  loop->continue_target = shell_make_jump_target(evaluator);
  shell_evaluate_list(evaluator, command->body, nullptr);
  shell_merge_paths(evaluator, &loop->continue_target);
  if (!evaluator->has_jumped) shell_evaluate_list(evaluator, command->step, nullptr);
}

/* Evaluates an iteration that may not happen, and makes the variables that it changes unknown. */
static void evaluate_optional_iteration(ShellEvaluator *evaluator, const ShellCommand *command) {
  const ShellCheckpoint checkpoint = shell_scope_get_checkpoint(evaluator->scope);
  if (command->name) shell_scope_assign(evaluator->scope, command->name, nullptr);
  shell_evaluate_list(evaluator, command->condition, nullptr);
  shell_add_path(evaluator, &evaluator->frame.loop->break_target);
  evaluate_body(evaluator, command);
  if (!evaluator->has_jumped) shell_scope_forget_changes(evaluator->scope, checkpoint);
}

/* Sets the state that any number of iterations may leave for the next one. */
static void forget_iteration_effects(ShellEvaluator *evaluator, const ShellCommand *command) {
  const ShellFrame frame = evaluator->frame;
  const ShellCheckpoint checkpoint = shell_scope_get_checkpoint(evaluator->scope);
  const size_t exit_count = evaluator->exit_count;
  ShellLoop loop = {.break_target = shell_make_jump_target(evaluator)};
  evaluator->frame = (ShellFrame){
      .mode = SHELL_MODE_EFFECTS, .is_conditional = true, .loop = &loop, .locals = frame.locals};
  evaluate_optional_iteration(evaluator, command);
  if (evaluator->has_jumped) shell_scope_rewind(evaluator->scope, checkpoint);
  evaluator->has_jumped = false;
  evaluator->exit_count = exit_count;
  evaluator->frame = frame;
}

static void evaluate_unknown_iterations(ShellEvaluator *evaluator, const ShellCommand *command) {
  shell_fork_path(evaluator);
  if (evaluator->frame.input) evaluator->frame.input->is_position_unknown = true;
  if (evaluator->frame.mode != SHELL_MODE_EFFECTS) forget_iteration_effects(evaluator, command);
  evaluate_optional_iteration(evaluator, command);
}

static bool can_unroll(const ShellEvaluator *evaluator, size_t iteration_count) {
  return evaluator->frame.mode == SHELL_MODE_VISIT && iteration_count <= MAX_SHELL_ITERATIONS &&
         !shell_is_budget_low(evaluator);
}

/* Returns whether `field` may stand for several words, or names files. */
static bool may_be_several_words(const ShellWord *word, ShellText field) {
  bool is_quoted = true;
  for (const ShellPart *part = word->parts; part; part = part->next)
    is_quoted &= part->is_quoted && !part->expands_all_elements;
  if (is_quoted) return false;
  for (size_t i = 0; i < field.length; i++)
    if (strchr("*?[", field.bytes[i])) return true;
  return !shell_text_is_known(field);
}

static void evaluate_for_loop(ShellEvaluator *evaluator, const ShellCommand *command) {
  ShellValue fields = {};
  ARRAY(bool) is_field_list = {};
  for (const ShellWord *word = command->words; word; word = word->next) {
    shell_expand_word(evaluator, word, &fields);
    for (size_t i = is_field_list.count; i < fields.count; i++)
      *ARRAY_PUSH(evaluator->arena, &is_field_list) = may_be_several_words(word, fields.items[i]);
  }
  if (!fields.count) shell_skip_commands(evaluator, command->body, nullptr);
  for (size_t i = 0; i < fields.count && !evaluator->has_jumped; i++) {
    if (!can_unroll(evaluator, fields.count)) {
      evaluate_unknown_iterations(evaluator, command);
      break;
    }
    if (is_field_list.items[i]) {
      evaluate_unknown_iterations(evaluator, command);
    } else {
      shell_scope_assign_text(evaluator->scope, command->name, fields.items[i]);
      evaluate_body(evaluator, command);
    }
  }
}

/* Returns whether `condition` has no arguments, as in `while true`. */
static bool is_constant_condition(const ShellCommand *condition) {
  const ShellCommand *command = condition->body;
  return command && command->kind == SHELL_SIMPLE && command->words && !command->words->next;
}

static void evaluate_while_loop(ShellEvaluator *evaluator, const ShellCommand *command) {
  for (size_t count = 0; !is_constant_condition(command->condition) && can_unroll(evaluator, count);
       count++) {
    const size_t change_count = evaluator->scope->undo_log.count;
    shell_evaluate_list(evaluator, command->condition, nullptr);
    if (evaluator->status == SHELL_UNDECIDED && !evaluator->has_jumped) break;
    if (evaluator->status == SHELL_FALSE) {
      if (!count) shell_skip_commands(evaluator, command->body, nullptr);
      return;
    }
    evaluate_body(evaluator, command);
    if (evaluator->has_jumped) return;
    const bool may_have_ended = evaluator->frame.loop->break_target.join.path_count;
    if (evaluator->scope->undo_log.count == change_count ||
        (may_have_ended && count + 1 >= MAX_SHELL_OPTIONAL_ITERATIONS))
      break;
  }
  evaluate_unknown_iterations(evaluator, command);
}

/* Checks the commands of the body that no iteration reached. */
static void search_body(ShellEvaluator *evaluator, const ShellCommand *command) {
  ShellCommand loop = *command;
  loop.redirections = nullptr;
  loop.next = nullptr;
  shell_skip_commands(evaluator, &loop, nullptr);
}

void shell_evaluate_loop(ShellEvaluator *evaluator, const ShellCommand *command) {
  const ShellFrame frame = evaluator->frame;
  const bool had_skipped_commands = evaluator->has_skipped_commands;
  ShellLoop loop = {.break_target = shell_make_jump_target(evaluator), .outer = frame.loop};
  evaluator->has_skipped_commands = false;
  evaluator->frame.loop = &loop;
  evaluator->frame.may_repeat = evaluator->frame.may_run_later = true;
  if (command->kind == SHELL_FOR)
    evaluate_for_loop(evaluator, command);
  else
    evaluate_while_loop(evaluator, command);
  shell_merge_paths(evaluator, &loop.break_target);
  evaluator->frame = frame;
  if (evaluator->has_skipped_commands && frame.mode == SHELL_MODE_VISIT)
    search_body(evaluator, command);
  evaluator->has_skipped_commands |= had_skipped_commands;
  evaluator->status = SHELL_UNDECIDED;
}
