#include "eval/shell/parameters.h"

#include "base/glob.h"

#include "base/number.h"
#include "eval/shell/arithmetic.h"
#include "eval/shell/expand.h"
#include "eval/shell/files.h"
#include "eval/variables.h"

static ShellValue make_scalar(ShellEvaluator *evaluator, ShellText text) {
  ShellValue value = {};
  *ARRAY_PUSH(evaluator->arena, &value) = text;
  return value;
}

static ShellText make_integer_text(ShellEvaluator *evaluator, size_t integer, uint32_t offset) {
  return shell_make_text(evaluator, integer_format(evaluator->arena, (int64_t)integer), offset);
}

ShellVariableState shell_resolve_variable(ShellEvaluator *evaluator, const char *name,
                                          ShellValue *value) {
  const ShellValue *assigned_value = nullptr;
  const ShellVariableState state =
      shell_scope_get_variable(evaluator->scope, name, &assigned_value);
  if (state == SHELL_SET) *value = *assigned_value;
  const char *supplied_text =
      node_format_scalar(evaluator->arena, variables_use(evaluator->host->variables, name));
  if (!supplied_text || (state == SHELL_SET && shell_value_is_known(value))) return state;
  const size_t length = utf8_get_valid_length(supplied_text, strlen(supplied_text));
  *value = make_scalar(evaluator, (ShellText){.bytes = supplied_text, .length = length});
  return SHELL_SET;
}

const char *shell_get_field_separators(const ShellEvaluator *evaluator) {
  enum { MAX_SEPARATOR_COUNT = 64 };
  const ShellValue *value = nullptr;
  const bool is_set = shell_scope_get_variable(evaluator->scope, "IFS", &value) == SHELL_SET &&
                      value->count && value->items[0].length <= MAX_SEPARATOR_COUNT;
  /* The scope's copy of a text is NUL-terminated. */
  return is_set && shell_text_is_known(value->items[0]) ? value->items[0].bytes : " \t\r\n";
}

size_t shell_value_count_indexed_items(const ShellValue *value) {
  size_t count = 0;
  while (count < value->count &&
         !memchr(value->items[count].bytes, SHELL_UNKNOWN_WORDS_MARKER, value->items[count].length))
    count++;
  return count;
}

/* Returns `index`, or `array->count` if it is past the end, or SIZE_MAX if the item is unknown. */
static size_t check_index(const ShellValue *array, int64_t index) {
  const size_t indexed_count = shell_value_count_indexed_items(array);
  if (index < 0 && indexed_count == array->count) index += (int64_t)array->count;
  if (index < 0) return SIZE_MAX;
  if ((size_t)index < indexed_count) return (size_t)index;
  return indexed_count == array->count ? array->count : SIZE_MAX;
}

size_t shell_find_element(ShellEvaluator *evaluator, const ShellValue *array, ShellText subscript) {
  int64_t index;
  if (!array->is_associative)
    return shell_evaluate_arithmetic(evaluator, subscript, &index) ? check_index(array, index)
                                                                   : SIZE_MAX;
  const char *key = shell_text_to_string(evaluator->arena, subscript);
  for (size_t i = 0; key && i < array->count; i++)
    if (shell_text_equal(array->keys[i], key)) return i;
  return key ? array->count : SIZE_MAX;
}

/* Keeps up to `count` items of `*value` from `index`, a result of check_index. */
static ShellVariableState select_items(ShellValue *value, size_t index, size_t count) {
  if (index > value->count) return SHELL_INDETERMINATE;
  if (count > value->count - index) count = value->count - index;
  *value =
      (ShellValue){.items = value->items && count ? value->items + index : nullptr, .count = count};
  return SHELL_SET;
}

static ShellVariableState resolve_argument(ShellEvaluator *evaluator, const ShellPart *part,
                                           const char *name, ShellValue *value) {
  const ShellValue *arguments = nullptr;
  const ShellVariableState state =
      shell_scope_get_variable(evaluator->scope, SHELL_ARGUMENTS_VARIABLE, &arguments);
  int64_t position;
  const bool is_numbered = integer_parse(name, &position);
  if (state == SHELL_UNSET && is_numbered) return shell_resolve_variable(evaluator, name, value);
  if (state != SHELL_SET) return SHELL_INDETERMINATE;
  *value = *arguments;
  if (is_numbered) return select_items(value, check_index(value, position - 1), 1);
  if (*name != '#') return SHELL_SET;
  if (shell_value_count_indexed_items(value) < value->count) return SHELL_INDETERMINATE;
  *value = make_scalar(evaluator, make_integer_text(evaluator, value->count, part->offset));
  return SHELL_SET;
}

/* Returns the path that the shell itself gives the parameter `name`, or nullptr. */
static const char *get_path_parameter(ShellEvaluator *evaluator, const ShellPart *part,
                                      const char *name) {
  if (string_equal(name, "0")) return evaluator->script->path;
  if (string_equal(name, "PWD")) return shell_make_absolute_path(evaluator, ".");
  const bool is_first_element = !part->subscript || *part->subscript->text == '0';
  return string_equal(name, "BASH_SOURCE") && is_first_element
             ? shell_origins_get_file(&evaluator->runtime->origins, part->offset)->path
             : nullptr;
}

ShellStoredValue *shell_get_assigned_value(ShellEvaluator *evaluator, const char *name) {
  ShellStoredValue *value = shell_scope_get_stored_value(evaluator->scope, name);
  if (!value || string_equal(name, "PWD") || string_equal(name, "BASH_SOURCE")) return nullptr;
  return variables_use(evaluator->host->variables, name) && !value->is_known ? nullptr : value;
}

static ShellVariableState look_up_parameter(ShellEvaluator *evaluator, const ShellPart *part,
                                            const char *name, ShellValue *value) {
  const char *path = get_path_parameter(evaluator, part, name);
  if (path) {
    *value = make_scalar(evaluator, shell_make_path_text(evaluator, path, part->offset));
    return SHELL_SET;
  }
  if (string_equal(name, "0")) return SHELL_INDETERMINATE;
  const ShellVariableState state = shell_measure_name(name)
                                       ? shell_resolve_variable(evaluator, name, value)
                                       : resolve_argument(evaluator, part, name, value);
  if (state != SHELL_SET) return state;
  if (!shell_consume_steps(evaluator, part->offset, value->count / 8)) return SHELL_INDETERMINATE;
  if (!part->subscript) return SHELL_SET;
  const ShellText subscript = shell_expand_text(evaluator, part->subscript);
  return select_items(value, shell_find_element(evaluator, value, subscript), 1);
}

/* Evaluates ${#name}, ${#name[@]}, ${!name[@]} or ${!name}. */
static ShellVariableState apply_prefix_operator(ShellEvaluator *evaluator, const ShellPart *part,
                                                ShellValue *value) {
  if (!part->expands_all_elements) {
    const char *text = value->count ? shell_text_to_string(evaluator->arena, value->items[0]) : "";
    if (!text || part->prefix_operator == '!')
      return text && *text && !text[shell_measure_name(text)]
                 ? shell_resolve_variable(evaluator, text, value)
                 : SHELL_INDETERMINATE;
    *value = make_scalar(evaluator, make_integer_text(evaluator, strlen(text), part->offset));
    return SHELL_SET;
  }
  if (shell_value_count_indexed_items(value) < value->count) return SHELL_INDETERMINATE;
  ShellValue result = {};
  if (part->prefix_operator == '#')
    result = make_scalar(evaluator, make_integer_text(evaluator, value->count, part->offset));
  for (size_t i = 0; part->prefix_operator == '!' && i < value->count; i++)
    *ARRAY_PUSH(evaluator->arena, &result) =
        value->is_associative ? value->keys[i] : make_integer_text(evaluator, i, part->offset);
  *value = result;
  return SHELL_SET;
}

/* Returns the length of the prefix or suffix of `string` that the operator of `part` removes. */
static size_t measure_match(Arena *arena, const ShellPart *part, const char *pattern,
                            const char *string) {
  const size_t length = strlen(string);
  char affix[SHELL_MAX_PATTERN_LENGTH + 1];
  for (size_t i = 0; i <= length; i++) {
    const size_t affix_length = part->matches_longest ? length - i : i;
    memcpy(affix, string + (part->expansion_operator == '#' ? 0 : length - affix_length),
           affix_length);
    affix[affix_length] = '\0';
    if (glob_matches(arena, pattern, affix, 0)) return affix_length;
  }
  return 0;
}

static ShellVariableState remove_affix(ShellEvaluator *evaluator, const ShellPart *part,
                                       ShellValue *value) {
  const char *pattern = shell_expand_pattern(evaluator, part->operand);
  ShellValue result = {};
  for (size_t i = 0; i < value->count; i++) {
    ShellText text = value->items[i];
    const char *string = shell_text_to_path(evaluator->arena, text);
    const size_t length = string ? strlen(string) : 0;
    if (!pattern || !string || length > SHELL_MAX_PATTERN_LENGTH ||
        !shell_consume_steps(evaluator, part->offset, length * (length + strlen(pattern)) / 256))
      return SHELL_INDETERMINATE;
    const size_t match_length = measure_match(evaluator->arena, part, pattern, string),
                 start = part->expansion_operator == '#' ? match_length : 0,
                 end = start + length - match_length;
    *ARRAY_PUSH(evaluator->arena, &result) =
        shell_text_is_known(text)
            ? shell_text_slice(text, start, end)
            : shell_make_path_text(evaluator,
                                   string_copy_slice(evaluator->arena, string + start, end - start),
                                   part->offset);
  }
  *value = result;
  return SHELL_SET;
}

/* Evaluates ${name:offset} or ${name:offset:length}, if neither number is negative. */
static ShellVariableState select_range(ShellEvaluator *evaluator, const ShellPart *part,
                                       ShellValue *value) {
  const ShellText range = shell_expand_text(evaluator, part->operand);
  const size_t colon_index = shell_text_find(range, ":");
  int64_t start, length = INT32_MAX;
  if (!shell_evaluate_arithmetic(evaluator, shell_text_slice(range, 0, colon_index), &start) ||
      (colon_index < range.length &&
       !shell_evaluate_arithmetic(evaluator, shell_text_slice(range, colon_index + 1, range.length),
                                  &length)))
    return SHELL_INDETERMINATE;
  const bool starts_at_one = part->expands_all_elements && !shell_measure_name(part->text);
  if (start < starts_at_one || length < 0) return SHELL_INDETERMINATE;
  if (part->expands_all_elements)
    return select_items(value, check_index(value, start - starts_at_one), (size_t)length);
  if (!value->count || !shell_text_is_known(value->items[0])) return SHELL_INDETERMINATE;
  const ShellText text = value->items[0];
  for (size_t i = 0; i < text.length; i++)
    if ((unsigned char)text.bytes[i] > '~') return SHELL_INDETERMINATE; /* The locale decides. */
  const size_t first = (size_t)start < text.length ? (size_t)start : text.length;
  const size_t end = (size_t)length < text.length - first ? first + (size_t)length : text.length;
  *value = make_scalar(evaluator, shell_text_slice(text, first, end));
  return SHELL_SET;
}

/* Locates the items that have no origin at `part`, so that they can be sliced. */
static void locate_items(ShellEvaluator *evaluator, const ShellPart *part, ShellValue *value) {
  ShellValue located = {};
  for (size_t i = 0; i < value->count; i++) {
    const ShellText text = value->items[i];
    *ARRAY_PUSH(evaluator->arena, &located) =
        text.offsets ? text
                     : shell_make_text(evaluator,
                                       string_copy_slice(evaluator->arena, text.bytes, text.length),
                                       part->offset);
  }
  *value = located;
}

ShellVariableState shell_resolve_parameter(ShellEvaluator *evaluator, const ShellPart *part,
                                           const char *name, ShellValue *value) {
  const bool is_slice = part->expansion_operator && strchr("#%:", part->expansion_operator);
  ShellVariableState state = look_up_parameter(evaluator, part, name, value);
  if (state == SHELL_UNSET && (part->prefix_operator || part->subscript))
    state = SHELL_INDETERMINATE;
  if (state == SHELL_SET && part->prefix_operator)
    state = apply_prefix_operator(evaluator, part, value);
  if (state != SHELL_SET || !is_slice) return state;
  locate_items(evaluator, part, value);
  return part->expansion_operator == ':' ? select_range(evaluator, part, value)
                                         : remove_affix(evaluator, part, value);
}
