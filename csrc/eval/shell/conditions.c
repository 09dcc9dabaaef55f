#include "eval/shell/conditions.h"

#include "base/glob.h"

#include "base/number.h"
#include "eval/shell/expand.h"
#include "eval/shell/files.h"

/* A longer test is undecided, which bounds the recursion. */
enum { MAX_OPERAND_COUNT = 64 };

typedef struct {
  ShellEvaluator *evaluator;
  ShellWords operands;
  const ShellPart *const *operand_parts; /* Set in [[ ]], whose == takes a pattern. */
  size_t index;
} TestParser;

static ShellStatus combine_with_or(ShellStatus a, ShellStatus b) {
  if (a == SHELL_TRUE || b == SHELL_TRUE) return SHELL_TRUE;
  return a == b ? a : SHELL_UNDECIDED;
}

static ShellStatus combine_with_and(ShellStatus a, ShellStatus b) {
  return shell_status_negate(combine_with_or(shell_status_negate(a), shell_status_negate(b)));
}

static ShellStatus match_pattern(ShellEvaluator *evaluator, ShellText text,
                                 const ShellPart *parts) {
  const char *pattern = shell_expand_pattern(evaluator, parts);
  if (string_equal(pattern, "*")) return SHELL_TRUE;
  if (!pattern || text.length > SHELL_MAX_PATTERN_LENGTH || !shell_text_is_known(text))
    return SHELL_UNDECIDED;
  return shell_status_from_bool(
      glob_matches(evaluator->arena, pattern, shell_text_to_string(evaluator->arena, text), 0));
}

ShellStatus shell_match_patterns(ShellEvaluator *evaluator, ShellText text,
                                 const ShellWord *patterns) {
  ShellStatus status = SHELL_FALSE;
  for (; patterns && status != SHELL_TRUE; patterns = patterns->next)
    status = combine_with_or(status, match_pattern(evaluator, text, patterns->parts));
  return status;
}

static ShellStatus test_nonempty(ShellText text) {
  for (size_t i = 0; i < text.length; i++)
    if (shell_text_is_known(shell_text_slice(text, i, i + 1))) return SHELL_TRUE;
  return text.length ? SHELL_UNDECIDED : SHELL_FALSE;
}

static ShellStatus evaluate_unary_test(ShellEvaluator *evaluator, char letter, ShellText operand) {
  if (letter == 'n') return test_nonempty(operand);
  if (letter == 'z') return shell_status_negate(test_nonempty(operand));
  /* A file that is missing now may exist when the script runs. */
  return strchr("efr", letter) && shell_file_exists(evaluator, operand) ? SHELL_TRUE
                                                                        : SHELL_UNDECIDED;
}

static ShellStatus compare_integers(const char *left, const char *symbol, const char *right) {
  int64_t a, b;
  if (!integer_parse(left, &a) || !integer_parse(right, &b)) return SHELL_UNDECIDED;
  const struct {
    const char *symbol;
    bool result;
  } comparisons[] = {{"-eq", a == b}, {"-ne", a != b}, {"-lt", a < b},
                     {"-le", a <= b}, {"-gt", a > b},  {"-ge", a >= b}};
  for (size_t i = 0; i < COUNT_OF(comparisons); i++)
    if (string_equal(symbol, comparisons[i].symbol))
      return shell_status_from_bool(comparisons[i].result);
  return SHELL_UNDECIDED;
}

/* Evaluates the three operands from `index`. */
static ShellStatus evaluate_binary_test(const TestParser *parser, size_t index,
                                        const char *symbol) {
  ShellEvaluator *evaluator = parser->evaluator;
  const ShellText *operands = parser->operands.items + index;
  const char *left = shell_text_to_string(evaluator->arena, operands[0]),
             *right = shell_text_to_string(evaluator->arena, operands[2]);
  if (!left || !right) return SHELL_UNDECIDED;
  if (*symbol == '-') return compare_integers(left, symbol, right);
  const ShellStatus is_equal =
      parser->operand_parts
          ? match_pattern(evaluator, operands[0], parser->operand_parts[index + 2])
          : shell_status_from_bool(string_equal(left, right));
  return *symbol == '!' ? shell_status_negate(is_equal) : is_equal;
}

static bool accept_operand(TestParser *parser, const char *symbol) {
  const bool is_match = shell_words_match(parser->operands, parser->index, symbol);
  parser->index += is_match;
  return is_match;
}

static ShellStatus parse_disjunction(TestParser *parser);

static ShellStatus parse_primary(TestParser *parser) {
  static const char *const binary_symbols[] = {"=",   "==",  "!=",  "-eq", "-ne",
                                               "-lt", "-le", "-gt", "-ge"};
  const size_t index = parser->index, remaining_count = parser->operands.count - index;
  if (!remaining_count) return SHELL_UNDECIDED;
  for (size_t i = 0; remaining_count >= 3 && i < COUNT_OF(binary_symbols); i++) {
    if (!shell_words_match(parser->operands, index + 1, binary_symbols[i])) continue;
    parser->index += 3;
    return evaluate_binary_test(parser, index, binary_symbols[i]);
  }
  if (accept_operand(parser, "!")) return shell_status_negate(parse_primary(parser));
  if (accept_operand(parser, "(")) {
    const ShellStatus status = parse_disjunction(parser);
    return accept_operand(parser, ")") ? status : SHELL_UNDECIDED;
  }
  const ShellText operand = parser->operands.items[parser->index++];
  if (remaining_count < 2 || operand.length != 2 || *operand.bytes != '-')
    return test_nonempty(operand);
  return evaluate_unary_test(parser->evaluator, operand.bytes[1],
                             parser->operands.items[parser->index++]);
}

static ShellStatus parse_conjunction(TestParser *parser) {
  ShellStatus status = parse_primary(parser);
  while (accept_operand(parser, parser->operand_parts ? "&&" : "-a"))
    status = combine_with_and(status, parse_primary(parser));
  return status;
}

static ShellStatus parse_disjunction(TestParser *parser) {
  ShellStatus status = parse_conjunction(parser);
  while (accept_operand(parser, parser->operand_parts ? "||" : "-o"))
    status = combine_with_or(status, parse_conjunction(parser));
  return status;
}

static ShellStatus evaluate_operands(TestParser parser) {
  if (!parser.operands.count) return SHELL_FALSE;
  if (parser.operands.count <= MAX_OPERAND_COUNT) {
    const ShellStatus status = parse_disjunction(&parser);
    if (parser.index == parser.operands.count) return status;
  }
  parser.evaluator->opaque_test_count++; /* It has another operator, such as =~. */
  return SHELL_UNDECIDED;
}

ShellStatus shell_evaluate_test(ShellEvaluator *evaluator, ShellWords operands) {
  return evaluate_operands((TestParser){.evaluator = evaluator, .operands = operands});
}

ShellStatus shell_evaluate_bracket_test(ShellEvaluator *evaluator, const ShellWord *words) {
  ShellValue operands = {};
  ARRAY(const ShellPart *) operand_parts = {};
  for (; words; words = words->next) {
    const ShellText operand = shell_expand_text(evaluator, words->parts);
    *ARRAY_PUSH(evaluator->arena, &operands) = operand;
    *ARRAY_PUSH(evaluator->arena, &operand_parts) = words->parts;
  }
  return evaluate_operands((TestParser){.evaluator = evaluator,
                                        .operands = {operands.items, operands.count},
                                        .operand_parts = operand_parts.items});
}
