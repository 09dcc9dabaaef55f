#include "operations/diff/diff.h"
#include "operations/diff/plan.h"
#include "report/diff/diff.h"

typedef struct {
  InputList old_inputs;
  InputList new_inputs;
} DiffRequest;

static void run_diff(Operation *operation, const void *arguments) {
  const DiffRequest *request = arguments;
  diff_run(operation, (DiffSide){.inputs = request->old_inputs},
           (DiffSide){.inputs = request->new_inputs});
}

accel_status accel_diff(accel_result **out, accel_context *context, const accel_input *old_inputs,
                        size_t old_input_count, const accel_input *new_inputs,
                        size_t new_input_count, const accel_options *options, accel_error *error) {
  const DiffRequest request = {{old_inputs, old_input_count}, {new_inputs, new_input_count}};
  return operation_run(out, context, options, error, diff_formats, run_diff, &request);
}

static void run_plan_diff(Operation *operation, const void *arguments) {
  const accel_input plan = diff_load_plan(operation->rule_context.arena, arguments);
  const DiffSide side = {.inputs = {&plan, 1}, .is_plan = true};
  diff_run(operation, side, side);
}

accel_status accel_diff_plan(accel_result **out, accel_context *context, const accel_input *plan,
                             const accel_options *options, accel_error *error) {
  return operation_run(out, context, options, error, diff_formats, run_plan_diff, plan);
}
