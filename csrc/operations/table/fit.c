#include "operations/table/fit.h"

#include "base/caller.h"
#include "operations/operation.h"

static bool has_gpu_target(const Request *request) { return request->gpu || request->driver; }

void fit_validate_request(const Request *request) {
  Arena *arena = request->arena;
  const bool is_command_line = request->frontend == FRONTEND_CLI;
  const int target_count = (request->inputs.count > 0) + has_gpu_target(request) +
                           (request->probe_result_value != nullptr) +
                           (request->probe_options.from != nullptr);
  if (target_count > 1)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "specify one target: %s, or %s",
                is_command_line ? "a PATH, --gpu with --driver" : "the second argument",
                caller_format_option(arena, OPTION_FROM));
  /* A Lua program may pass one options table for targets of every kind. */
  const bool ignores_pool_option =
      !is_command_line && (has_gpu_target(request) || request->probe_result_value);
  if (!ignores_pool_option)
    options_require_pool_input(arena, &request->options, request->inputs.count > 0,
                               is_command_line ? "a PATH" : "the target");
}

static accel_status fit_devices(Request *request, const accel_value *probe_value) {
  return accel_fit_devices(&request->result, request->context, &request->workload, probe_value,
                           &request->options, &request->error);
}

static accel_status fit_probed_machine(Request *request) {
  accel_result *probe_result;
  accel_status status = accel_probe(&probe_result, request->context, &request->probe_options,
                                    nullptr, &request->error);
  if (status == ACCEL_OK) status = fit_devices(request, accel_result_value(probe_result));
  accel_result_free(probe_result);
  return status;
}

accel_status fit_run_request(Request *request) {
  if (request->inputs.count)
    return accel_fit_pools(&request->result, request->context, &request->workload,
                           request->inputs.items, request->inputs.count, &request->options,
                           &request->error);
  if (has_gpu_target(request))
    return accel_fit_gpu(&request->result, request->context, &request->workload, request->gpu,
                         request->driver, &request->options, &request->error);
  return request->probe_result_value ? fit_devices(request, request->probe_result_value)
                                     : fit_probed_machine(request);
}
