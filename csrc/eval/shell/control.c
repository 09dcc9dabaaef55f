#include "eval/shell/control.h"

#include "eval/shell/arithmetic.h"
#include "eval/shell/commands.h"
#include "eval/shell/conditions.h"
#include "eval/shell/expand.h"
#include "eval/shell/functions.h"
#include "eval/shell/loops.h"
#include "eval/shell/streams.h"

ShellJumpTarget shell_make_jump_target(const ShellEvaluator *evaluator) {
  return (ShellJumpTarget){.join.checkpoint = shell_scope_get_checkpoint(evaluator->scope)};
}

void shell_add_path(ShellEvaluator *evaluator, ShellJumpTarget *target) {
  if (evaluator->has_jumped) return;
  if (target->locals) {
    shell_scope_end_locals(evaluator->scope, target->locals);
    evaluator->runtime->step_count += target->locals->variables.count / 32;
  }
  ShellJoin *join = &target->join;
  const bool has_same_status = !join->path_count || target->status == evaluator->status;
  target->status = has_same_status ? evaluator->status : SHELL_UNDECIDED;
  const size_t recorded_count = join->changes.count;
  shell_scope_add_path(evaluator->scope, join);
  /* The next command reports an exceeded limit. */
  evaluator->runtime->step_count +=
      join->changes.count - recorded_count +
      (evaluator->scope->undo_log.count - join->checkpoint.change_count) / 32;
}

void shell_jump(ShellEvaluator *evaluator, ShellJumpTarget *target) {
  if (target)
    shell_add_path(evaluator, target);
  else
    evaluator->exit_count++;
  evaluator->has_jumped = true;
}

void shell_merge_paths(ShellEvaluator *evaluator, ShellJumpTarget *target) {
  if (!target->join.path_count) return;
  shell_add_path(evaluator, target);
  shell_scope_merge_paths(evaluator->scope, &target->join);
  evaluator->status = target->status;
  evaluator->has_jumped = false;
}

void shell_fork_path(ShellEvaluator *evaluator) {
  if (evaluator->frame.output) evaluator->frame.output->is_forked = true;
  evaluator->frame.is_conditional = true;
}

static uint8_t *find_evaluated_bit(const ShellEvaluator *evaluator, const ShellCommand *command,
                                   uint8_t *mask) {
  const ShellFile *file = shell_origins_get_file(&evaluator->runtime->origins, command->offset);
  const uint32_t offset = command->offset - file->base_offset;
  *mask = (uint8_t)(1U << offset % 8);
  return &file->evaluated_bits[offset / 8];
}

static bool was_evaluated(const ShellEvaluator *evaluator, const ShellCommand *command) {
  uint8_t mask;
  const uint8_t *bits = find_evaluated_bit(evaluator, command, &mask);
  return *bits & mask;
}

void shell_evaluate_subshell(ShellEvaluator *evaluator, const ShellCommand *commands,
                             const ShellCommand *end) {
  const ShellFrame frame = evaluator->frame;
  const ShellCheckpoint checkpoint = shell_scope_get_checkpoint(evaluator->scope);
  const size_t exit_count = evaluator->exit_count;
  const bool had_jumped = evaluator->has_jumped, exported_all = evaluator->session->exports_all;
  ShellLocals locals = {};
  evaluator->frame.loop = nullptr;
  evaluator->frame.return_target = nullptr;
  evaluator->frame.locals = &locals;
  evaluator->has_jumped = false;
  shell_evaluate_list(evaluator, commands, end);
  if (evaluator->exit_count != exit_count) evaluator->status = SHELL_UNDECIDED;
  shell_scope_rewind(evaluator->scope, checkpoint);
  evaluator->frame = frame;
  evaluator->exit_count = exit_count;
  evaluator->has_jumped = had_jumped;
  evaluator->session->exports_all = exported_all;
}

void shell_skip_commands(ShellEvaluator *evaluator, const ShellCommand *commands,
                         const ShellCommand *end) {
  const ShellFrame frame = evaluator->frame;
  if (commands == end || frame.mode == SHELL_MODE_EFFECTS) return;
  if (frame.mode == SHELL_MODE_VISIT && frame.may_run_later) {
    evaluator->has_skipped_commands = true;
    return;
  }
  const ShellStatus status = evaluator->status;
  evaluator->frame = (ShellFrame){.mode = SHELL_MODE_SEARCH,
                                  .may_repeat = frame.may_repeat,
                                  .is_unreachable = true,
                                  .is_conditional = true};
  shell_evaluate_subshell(evaluator, commands, end);
  evaluator->frame = frame;
  evaluator->status = status;
}

/* Masks the variables that `words` expand, since their values may contradict the branch. */
static void mask_words(ShellEvaluator *evaluator, const ShellWord *words) {
  for (; words; words = words->next)
    for (const ShellPart *part = words->parts; part; part = part->next)
      if (part->kind == SHELL_VARIABLE)
        shell_scope_mask(evaluator->scope,
                         shell_measure_name(part->text)
                             ? string_copy_slice(evaluator->arena, part->text, part->length)
                             : SHELL_ARGUMENTS_VARIABLE);
}

static void mask_condition(ShellEvaluator *evaluator, const ShellCommand *condition) {
  mask_words(evaluator, condition->words);
  for (const ShellRedirection *redirection = condition->redirections; redirection;
       redirection = redirection->next)
    mask_words(evaluator, &(ShellWord){.parts = redirection->operand});
  for (const ShellCommand *command = condition->body; command; command = command->next)
    mask_condition(evaluator, command);
}

/* Skips commands that `condition` rules out. */
static void skip_branch(ShellEvaluator *evaluator, const ShellCommand *condition,
                        const ShellCommand *commands, const ShellCommand *end) {
  const size_t mask_count = evaluator->scope->masks.count;
  if (condition->kind == SHELL_CASE)
    mask_words(evaluator, condition->words);
  else
    mask_condition(evaluator, condition);
  shell_skip_commands(evaluator, commands, end);
  shell_scope_unmask(evaluator->scope, mask_count);
}

/* Evaluates `condition`. If it selects among iterations or calls in a way that is not computed,
 * masks its variables, so that no branch gets the values of another. */
static ShellStatus evaluate_condition(ShellEvaluator *evaluator, const ShellCommand *condition) {
  const size_t opaque_test_count = evaluator->opaque_test_count;
  shell_evaluate_list(evaluator, condition, condition->next);
  if (evaluator->frame.mode == SHELL_MODE_EFFECTS) evaluator->status = SHELL_UNDECIDED;
  if (evaluator->status == SHELL_UNDECIDED && evaluator->frame.may_repeat &&
      evaluator->opaque_test_count != opaque_test_count && condition->kind != SHELL_SUBSHELL)
    mask_condition(evaluator, condition);
  evaluator->opaque_test_count = opaque_test_count;
  return evaluator->status;
}

/* Evaluates a path through `body` that ends at `target`, and resumes the path that skips it. */
static void evaluate_optional_body(ShellEvaluator *evaluator, const ShellCommand *body,
                                   ShellJumpTarget *target) {
  const ShellCheckpoint checkpoint = shell_scope_get_checkpoint(evaluator->scope);
  shell_fork_path(evaluator);
  shell_evaluate_list(evaluator, body, nullptr);
  shell_add_path(evaluator, target);
  shell_scope_rewind(evaluator->scope, checkpoint);
  evaluator->has_jumped = false;
}

static ShellStatus test_clause(ShellEvaluator *evaluator, const ShellCommand *clause,
                               const ShellText *subject) {
  if (!subject)
    return clause->condition ? evaluate_condition(evaluator, clause->condition) : SHELL_TRUE;
  return evaluator->frame.mode == SHELL_MODE_EFFECTS
             ? SHELL_UNDECIDED
             : shell_match_patterns(evaluator, *subject, clause->words);
}

/* Evaluates an `if` command or, with its `subject`, a `case` command. */
static void evaluate_clauses(ShellEvaluator *evaluator, const ShellCommand *command,
                             const ShellText *subject) {
  ShellJumpTarget end_target = shell_make_jump_target(evaluator);
  bool may_fall_through = false;
  const ShellCommand *clause = command->body;
  for (; clause && !evaluator->has_jumped; clause = clause->next) {
    const ShellCommand *condition = subject ? command : clause->condition;
    const ShellStatus status = test_clause(evaluator, clause, subject);
    may_fall_through |= clause->falls_through && status != SHELL_FALSE;
    if (may_fall_through) {
      ShellJumpTarget next_target = shell_make_jump_target(evaluator);
      evaluate_optional_body(evaluator, clause->body, &next_target);
      shell_merge_paths(evaluator, &next_target);
    } else if (status == SHELL_TRUE || evaluator->has_jumped) {
      break;
    } else if (status == SHELL_FALSE) {
      skip_branch(evaluator, condition, clause->body, nullptr);
    } else {
      evaluate_optional_body(evaluator, clause->body, &end_target);
    }
  }
  evaluator->status = may_fall_through ? SHELL_UNDECIDED : SHELL_TRUE;
  if (clause && clause->next)
    skip_branch(evaluator, subject ? command : clause->condition, clause->next, nullptr);
  if (clause) shell_evaluate_list(evaluator, clause->body, nullptr);
  shell_merge_paths(evaluator, &end_target);
}

/* Evaluates a chain of && and ||. A path whose status skips the next commands waits in
 * `skipping_paths` until the operator changes. */
static void evaluate_and_or_list(ShellEvaluator *evaluator, const ShellCommand *first) {
  ShellJumpTarget skipping_paths = shell_make_jump_target(evaluator);
  evaluate_condition(evaluator, first);
  for (const ShellCommand *previous = first, *command; (command = previous->next);
       previous = command) {
    if (previous != first && previous->follows_or != command->follows_or) {
      ShellJumpTarget resumed_paths = skipping_paths;
      skipping_paths = (ShellJumpTarget){.join.checkpoint = resumed_paths.join.checkpoint};
      /* The current path stays apart from them if it skips this command. */
      if (evaluator->status == shell_status_from_bool(command->follows_or))
        shell_jump(evaluator, &skipping_paths);
      shell_merge_paths(evaluator, &resumed_paths);
    }
    const ShellStatus skipping_status = shell_status_from_bool(command->follows_or);
    if (evaluator->has_jumped || evaluator->status == skipping_status) {
      while (command->next && command->next->follows_or == command->follows_or)
        command = command->next;
      skip_branch(evaluator, previous, previous->next, command->next);
      continue;
    }
    if (evaluator->status == SHELL_UNDECIDED) {
      evaluator->status = skipping_status;
      shell_add_path(evaluator, &skipping_paths);
      shell_fork_path(evaluator);
    }
    evaluate_condition(evaluator, command);
  }
  shell_merge_paths(evaluator, &skipping_paths);
}

static ShellStatus evaluate_arithmetic_command(ShellEvaluator *evaluator, const ShellWord *word) {
  int64_t value;
  return shell_evaluate_arithmetic(evaluator, shell_expand_text(evaluator, word->parts), &value)
             ? shell_status_from_bool(value != 0)
             : SHELL_UNDECIDED;
}

void shell_evaluate_command(ShellEvaluator *evaluator, const ShellCommand *command) {
  ShellText subject;
  switch (command->kind) {
  case SHELL_SIMPLE: shell_evaluate_simple_command(evaluator, command); break;
  case SHELL_TEST:
    evaluator->status = shell_evaluate_bracket_test(evaluator, command->words);
    break;
  case SHELL_ARITHMETIC:
    evaluator->status = evaluate_arithmetic_command(evaluator, command->words);
    break;
  case SHELL_GROUP: shell_evaluate_list(evaluator, command->body, nullptr); break;
  case SHELL_SUBSHELL: shell_evaluate_subshell(evaluator, command->body, nullptr); break;
  case SHELL_PIPELINE: shell_evaluate_pipeline(evaluator, command->body); break;
  case SHELL_AND_OR: evaluate_and_or_list(evaluator, command->body); break;
  case SHELL_NOT:
    shell_evaluate_list(evaluator, command->body, nullptr);
    evaluator->status = shell_status_negate(evaluator->status);
    break;
  case SHELL_IF: evaluate_clauses(evaluator, command, nullptr); break;
  case SHELL_CASE:
    subject = shell_expand_text(evaluator, command->words ? command->words->parts : nullptr);
    evaluate_clauses(evaluator, command, &subject);
    break;
  case SHELL_CLAUSE: /* A clause is a command only where it is skipped. */
    shell_evaluate_subshell(evaluator, command->condition, nullptr);
    shell_evaluate_subshell(evaluator, command->body, nullptr);
    break;
  case SHELL_FOR:
  case SHELL_WHILE: shell_evaluate_loop(evaluator, command); break;
  case SHELL_FUNCTION: shell_define_function(evaluator, command); break;
  }
}

/* Returns whether `command` has a token of its own, so that its offset identifies it. */
static bool has_own_offset(const ShellCommand *command) {
  return command->kind == SHELL_SIMPLE || command->kind == SHELL_FOR ||
         command->kind == SHELL_WHILE || command->kind == SHELL_CASE || command->kind == SHELL_IF ||
         command->kind == SHELL_PIPELINE;
}

static void evaluate_list_item(ShellEvaluator *evaluator, const ShellCommand *command) {
  const ShellFrame frame = evaluator->frame;
  const ArenaMark mark = arena_get_mark(evaluator->arena);
  const size_t mask_count = evaluator->scope->masks.count;
  if (frame.mode == SHELL_MODE_SEARCH && has_own_offset(command) &&
      !was_evaluated(evaluator, command)) {
    evaluator->frame.mode = SHELL_MODE_VISIT;
    evaluator->frame.may_run_later = false;
  }
  if (evaluator->frame.mode == SHELL_MODE_VISIT && has_own_offset(command)) {
    uint8_t mask;
    uint8_t *bits = find_evaluated_bit(evaluator, command, &mask);
    *bits |= mask;
  }
  if (command->redirections)
    shell_evaluate_redirected_command(evaluator, command);
  else
    shell_evaluate_command(evaluator, command);
  shell_scope_unmask(evaluator->scope, mask_count);
  arena_release(evaluator->arena, mark);
  evaluator->frame = frame;
}

void shell_evaluate_list(ShellEvaluator *evaluator, const ShellCommand *commands,
                         const ShellCommand *end) {
  for (; commands != end && shell_consume_steps(evaluator, commands->offset, 1);
       commands = commands->next) {
    const bool can_nest = shell_enter_nesting_level(evaluator, commands->offset),
               had_jumped = evaluator->has_jumped;
    if (can_nest && had_jumped) shell_skip_commands(evaluator, commands, end);
    if (can_nest && !had_jumped) evaluate_list_item(evaluator, commands);
    evaluator->runtime->nesting_depth--;
    if (had_jumped) break;
  }
}

typedef struct {
  ShellEvaluator *evaluator;
  bool is_script; /* It is not a file that the script includes. */
} FileEvaluation;

static ShellVisitResult evaluate_parsed_commands(const ShellCommand *commands, void *data) {
  const FileEvaluation *evaluation = data;
  ShellEvaluator *evaluator = evaluation->evaluator;
  const ShellRuntime *runtime = evaluator->runtime;
  const size_t definition_count = runtime->definition_count;
  shell_evaluate_list(evaluator, commands, nullptr);
  /* The rest of a script is checked after `exit` too, with the variables that it has then. */
  if (evaluation->is_script) evaluator->has_jumped = false;
  if (runtime->is_stopped) return SHELL_STOP_PARSING;
  return runtime->definition_count == definition_count ? SHELL_RELEASE_COMMANDS
                                                       : SHELL_RETAIN_COMMANDS;
}

bool shell_evaluate_file(ShellEvaluator *evaluator, const ShellFile *file, Findings *findings) {
  FileEvaluation evaluation = {evaluator, file == evaluator->script};
  return shell_parse(evaluator->runtime->syntax_arena, file->source, findings,
                     (ShellVisitor){evaluate_parsed_commands, &evaluation, file->base_offset,
                                    .comments = nullptr});
}
