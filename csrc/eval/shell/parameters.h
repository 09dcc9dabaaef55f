/* Finds the value of a parameter, and applies its subscript, range or pattern. */
#ifndef ACCEL_EVAL_SHELL_PARAMETERS_H
#define ACCEL_EVAL_SHELL_PARAMETERS_H

#include "eval/shell/evaluator.h"

/* Looks up `name` in the scope, and then in the host's variables. */
ShellVariableState shell_resolve_variable(ShellEvaluator *evaluator, const char *name,
                                          ShellValue *value);
/* Returns the scope's value of the variable `name`, or nullptr if $name may expand to another. */
ShellStoredValue *shell_get_assigned_value(ShellEvaluator *evaluator, const char *name);
/* Returns the state of `part`, whose name is `name`, before any default is applied. */
ShellVariableState shell_resolve_parameter(ShellEvaluator *evaluator, const ShellPart *part,
                                           const char *name, ShellValue *value);
/* Returns the number of leading items whose index is known. */
size_t shell_value_count_indexed_items(const ShellValue *value);
/* Returns the index that `subscript` selects in `array`, `array->count` for a new item, or SIZE_MAX
 * if it is unknown. */
size_t shell_find_element(ShellEvaluator *evaluator, const ShellValue *array, ShellText subscript);
/* Returns the value of IFS, or its default. */
const char *shell_get_field_separators(const ShellEvaluator *evaluator);

#endif
