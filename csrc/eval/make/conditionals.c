#include "eval/make/conditionals.h"

#include "base/limits.h"
#include "base/strings.h"
#include "eval/make/text.h"
#include "eval/variables.h"

typedef enum { OUTCOME_FALSE, OUTCOME_TRUE, OUTCOME_UNKNOWN } Outcome;

/* Removes the quoted operand at the start of `*text`, and returns it without its quotes. */
static SourceLocation take_quoted_operand(SourceLocation *text) {
  *text = make_text_trim_start(*text);
  const SourceLocation rest = make_text_skip(*text, 1);
  const size_t length = make_text_find(rest, *location_get_text(*text) == '"' ? "\"" : "'");
  *text = make_text_skip(rest, length + 1);
  return make_text_slice(rest, 0, length);
}

/* `operands` is `(a,b)` or `"a" "b"`. */
static Outcome compare_operands(MakeEvaluator *evaluator, SourceLocation operands) {
  SourceLocation left, right;
  if (operands.length > 1 && *location_get_text(operands) == '(') {
    operands = make_text_slice(operands, 1, operands.length - 1);
    const size_t comma_index = make_text_find(operands, ",");
    left = make_text_trim(make_text_slice(operands, 0, comma_index));
    right = make_text_trim_start(make_text_skip(operands, comma_index + 1));
  } else {
    left = take_quoted_operand(&operands);
    right = take_quoted_operand(&operands);
  }
  left = location_from_source(make_expand(evaluator, left));
  right = location_from_source(make_expand(evaluator, right));
  if (!make_text_is_known(left) || !make_text_is_known(right)) return OUTCOME_UNKNOWN;
  return make_text_equal(left, location_get_text(right)) ? OUTCOME_TRUE : OUTCOME_FALSE;
}

/* As for `?=`, a variable that nothing assigns is assumed to be absent from the environment. */
static Outcome test_definition(MakeEvaluator *evaluator, SourceLocation operand) {
  const Source *name = make_expand(evaluator, operand);
  if (!make_text_is_known(location_from_source(name))) return OUTCOME_UNKNOWN;
  if (!make_is_assigned(evaluator, name->text) &&
      !variables_find(evaluator->command_line, name->text))
    return OUTCOME_FALSE;
  SourceBuilder value = source_builder_make(evaluator->arena, operand);
  make_append_variable(evaluator, &value, name->text, operand);
  if (value.map.has_unknown_segment) return OUTCOME_UNKNOWN;
  return value.text.length ? OUTCOME_TRUE : OUTCOME_FALSE;
}

/* `directive` is one of the four tests, or empty for a plain `else`. */
static Outcome evaluate_test(MakeEvaluator *evaluator, const char *directive,
                             SourceLocation operands) {
  if (!*directive) return OUTCOME_TRUE;
  const Outcome outcome = string_ends_with(directive, "def")
                              ? test_definition(evaluator, operands)
                              : compare_operands(evaluator, operands);
  if (outcome == OUTCOME_UNKNOWN || !string_strip_prefix(directive, "ifn")) return outcome;
  return outcome == OUTCOME_TRUE ? OUTCOME_FALSE : OUTCOME_TRUE;
}

static void enter_branch(MakeEvaluator *evaluator, MakeConditional *conditional,
                         const char *directive, SourceLocation operands) {
  evaluator->branch = conditional->outer_branch;
  const Outcome outcome = conditional->is_resolved
                              ? OUTCOME_FALSE
                              : evaluate_test(evaluator, directive, make_text_trim(operands));
  conditional->is_active = outcome != OUTCOME_FALSE;
  conditional->is_resolved |= outcome == OUTCOME_TRUE;
  conditional->has_unknown_branch |= outcome == OUTCOME_UNKNOWN;
  if (!conditional->has_unknown_branch) return;
  MakeBranch *branch = ARENA_NEW(evaluator->arena, MakeBranch);
  branch->parent = conditional->outer_branch;
  evaluator->branch = branch;
}

/* Removes the test at the start of `*line`, and returns its name, or "" if there is none. */
static const char *take_test(SourceLocation *line) {
  static const char *const tests[] = {"ifeq", "ifneq", "ifdef", "ifndef"};
  SourceLocation rest = *line;
  const SourceLocation word = make_text_take_word(&rest);
  for (size_t i = 0; i < COUNT_OF(tests); i++) {
    if (!make_text_equal(word, tests[i])) continue;
    *line = rest;
    return tests[i];
  }
  return "";
}

bool make_conditionals_read(MakeConditionals *conditionals, SourceLocation line) {
  MakeEvaluator *evaluator = conditionals->evaluator;
  const char *test = take_test(&line);
  if (*test) {
    const MakeConditional conditional = {.outer_branch = evaluator->branch,
                                         .is_resolved =
                                             !make_conditionals_are_active(conditionals)};
    if (conditionals->stack.count == MAX_NESTING_DEPTH)
      evaluator->limit_location = location_resolve(line);
    MakeConditional *innermost = ARRAY_PUSH(evaluator->arena, &conditionals->stack);
    *innermost = conditional;
    enter_branch(evaluator, innermost, test, line);
    return true;
  }
  if (!conditionals->stack.count) return false;
  MakeConditional *innermost = &conditionals->stack.items[conditionals->stack.count - 1];
  const SourceLocation word = make_text_take_word(&line);
  if (make_text_equal(word, "else")) {
    test = take_test(&line);
    enter_branch(evaluator, innermost, test, line);
    return true;
  }
  if (!make_text_equal(word, "endif")) return false;
  evaluator->branch = innermost->outer_branch;
  conditionals->stack.count--;
  return true;
}
