#include "report/fit.h"
#include "base/caller.h"
#include "operations/suppression/suppression.h"
#include "operations/workload.h"
#include "rules/fit/fit.h"

typedef struct FitRequest FitRequest;
struct FitRequest {
  const accel_workload *workload;
  void (*evaluate_target)(Operation *operation, FitContext *fit_context, const FitRequest *request);
  const accel_input *inputs;
  size_t input_count;
  const char *gpu_name;
  const char *driver_version;
  const Node *probe_result;
};

[[noreturn]] static void raise_no_requirements(Arena *arena, const char *message_suffix) {
  StringList examples = {};
  *ARRAY_PUSH(arena, &examples) = caller_format_option_value(arena, OPTION_MEMORY, "20GiB");
  *ARRAY_PUSH(arena, &examples) = caller_format_option_value(arena, OPTION_CUDA, "12.8");
  *ARRAY_PUSH(arena, &examples) = caller_format_option_value(arena, OPTION_TORCH, "2.6.0+cu124");
  if (caller_can_set_option(arena, OPTION_BINARY))
    *ARRAY_PUSH(arena, &examples) = caller_format_option_value(arena, OPTION_BINARY, "PATH");
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
              "the workload is empty; specify a requirement, such as %s%s",
              string_list_format_series(arena, &examples, "or"), message_suffix);
}

static void evaluate_pool(Operation *, Pool *pool, const Capacity *capacity, bool is_valid,
                          void *fit_context) {
  fit_evaluate_pool(fit_context, pool, capacity, is_valid);
}

static void evaluate_pools(Operation *operation, FitContext *fit_context,
                           const FitRequest *request) {
  if (workload_is_empty(fit_context->workload)) fit_context->workload = nullptr;
  operation->should_skip_workload_checks = true;
  operation_read_pools(operation, request->inputs, request->input_count, nullptr, evaluate_pool,
                       fit_context);
  operation_flush_findings(operation);
  /* An unreadable file may contain any pool. */
  if (operation->severity_counts[ACCEL_SEVERITY_ERROR])
    fit_context->verdict = VERDICT_FAILS;
  else if (operation->pool_count && !fit_context->target_nodes && !fit_context->cpu_pool_names)
    raise_no_requirements(operation->rule_context.arena, ", or give the pools a workload");
}

static void evaluate_gpu(Operation *operation, FitContext *fit_context, const FitRequest *request) {
  if (workload_is_empty(fit_context->workload))
    raise_no_requirements(operation->rule_context.arena, "");
  fit_evaluate_gpu(fit_context, request->gpu_name, request->driver_version);
}

static void evaluate_devices(Operation *operation, FitContext *fit_context,
                             const FitRequest *request) {
  if (!fit_evaluate_devices(fit_context, request->probe_result))
    raise_no_requirements(operation->rule_context.arena,
                          ", or use a capture that describes the program");
}

static void run_fit(Operation *operation, const void *arguments) {
  const FitRequest *request = arguments;
  const accel_options *options = operation->options;
  FitContext fit_context = {.rule_context = &operation->rule_context,
                            .workload = operation_load_workload(operation, request->workload),
                            .suppressor = suppression_make_suppressor(operation),
                            .result_arena = operation->output_arena};
  request->evaluate_target(operation, &fit_context, request);
  fit_write_result(&fit_context, operation->result_value);
  operation_finalize_findings(operation);
  if (fit_context.verdict >= (options->strict ? VERDICT_MAY_RUN : VERDICT_FAILS))
    operation->is_ok = false;
}

accel_status accel_fit_pools(accel_result **out, accel_context *context,
                             const accel_workload *workload, const accel_input *inputs,
                             size_t input_count, const accel_options *options, accel_error *error) {
  FitRequest request = {workload, evaluate_pools, .inputs = inputs, .input_count = input_count};
  return operation_run(out, context, options, error, fit_formats, run_fit, &request);
}

accel_status accel_fit_gpu(accel_result **out, accel_context *context,
                           const accel_workload *workload, const char *gpu, const char *driver,
                           const accel_options *options, accel_error *error) {
  FitRequest request = {workload, evaluate_gpu, .gpu_name = gpu, .driver_version = driver};
  return operation_run(out, context, options, error, fit_formats, run_fit, &request);
}

accel_status accel_fit_devices(accel_result **out, accel_context *context,
                               const accel_workload *workload, const accel_value *probe,
                               const accel_options *options, accel_error *error) {
  FitRequest request = {workload, evaluate_devices, .probe_result = probe};
  return operation_run(out, context, options, error, fit_formats, run_fit, &request);
}

accel_verdict accel_result_verdict(const accel_result *result) {
  const char *name = node_get_string(accel_result_value(result), "verdict");
  if (string_equal(name, verdict_get_name(VERDICT_RUNS))) return ACCEL_VERDICT_RUNS;
  if (string_equal(name, verdict_get_name(VERDICT_MAY_RUN))) return ACCEL_VERDICT_MAY_RUN;
  return name ? ACCEL_VERDICT_FAILS : ACCEL_VERDICT_NONE;
}
