#include "operations/table/diff.h"

#include "operations/table/schedule.h"

void diff_validate_request(const Request *request) {
  if (!request->inputs.count && request->old_inputs.count > 1)
    RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE,
                "diff: expected an old and a new input, or one Terraform plan, got one list");
  if (request->frontend != FRONTEND_LUA_SANDBOX || !request->inputs.count) return;
  /* A definition passes no files, so each argument is one document. */
  const Node *old_items = request->old_inputs.items->data, *new_items = request->inputs.items->data;
  schedule_limit_comparisons(request, old_items, old_items);
  schedule_limit_comparisons(request, new_items, old_items);
  schedule_limit_comparisons(request, new_items, new_items);
}

accel_status diff_run_request(Request *request) {
  if (!request->inputs.count)
    return CALL_OPERATION(request, accel_diff_plan, request->old_inputs.items, &request->options);
  return CALL_OPERATION(request, accel_diff, request->old_inputs.items, request->old_inputs.count,
                        request->inputs.items, request->inputs.count, &request->options);
}
