/* The limits on the time and memory that a script takes. */
#include "base/limits.h"
#include "eval/shell/evaluator.h"

enum { BASE_BYTE_LIMIT = 4 << 20, BASE_STEP_LIMIT = 1 << 20, LIMIT_PER_INPUT_BYTE = 16 };
/* A level of the syntax takes up to three levels of the evaluator, such as a clause and its list.
 */
enum { MAX_EVALUATION_DEPTH = 3 * MAX_NESTING_DEPTH };

static size_t get_limit(const ShellRuntime *runtime, size_t base_limit) {
  return base_limit + LIMIT_PER_INPUT_BYTE * runtime->input_length;
}

static bool check_limit(ShellEvaluator *evaluator, uint32_t offset, size_t count, size_t limit,
                        const char *subject, const char *unit) {
  ShellRuntime *runtime = evaluator->runtime;
  if (runtime->is_stopped || count <= limit) return !runtime->is_stopped;
  runtime->is_stopped = true;
  Findings *findings = shell_get_error_findings(evaluator);
  if (findings)
    findings_add(findings, &rule_limit, shell_origins_locate(&runtime->origins, offset),
                 "the script's %s more than %zu %s", subject, limit, unit);
  return false;
}

bool shell_consume_bytes(ShellEvaluator *evaluator, uint32_t offset, size_t count) {
  ShellRuntime *runtime = evaluator->runtime;
  ShellValueStore *store = &evaluator->scope->store;
  count += store->concatenated_byte_count;
  store->concatenated_byte_count = 0;
  return check_limit(evaluator, offset, runtime->byte_count += count,
                     get_limit(runtime, BASE_BYTE_LIMIT), "variables expand to", "bytes");
}

bool shell_consume_steps(ShellEvaluator *evaluator, uint32_t offset, size_t count) {
  ShellRuntime *runtime = evaluator->runtime;
  return check_limit(evaluator, offset, runtime->step_count += count,
                     get_limit(runtime, BASE_STEP_LIMIT), "evaluation takes", "steps");
}

bool shell_enter_nesting_level(ShellEvaluator *evaluator, uint32_t offset) {
  return check_limit(evaluator, offset, (size_t)++evaluator->runtime->nesting_depth,
                     MAX_EVALUATION_DEPTH, "commands and calls are nested", "levels deep");
}

bool shell_is_budget_low(const ShellEvaluator *evaluator) {
  const ShellRuntime *runtime = evaluator->runtime;
  return runtime->byte_count > get_limit(runtime, BASE_BYTE_LIMIT) / 2 ||
         runtime->step_count > get_limit(runtime, BASE_STEP_LIMIT) / 2;
}
