/* The runtime queries, as functions of accel.h and as rows of the operation table. */
#include "operations/operation.h"
#include "operations/table/request.h"
#include "providers/deadline/provider.h"
#include "providers/deadline/runtime_queries.h"

typedef struct {
  const char *gpu_name;
  const char *runtime_name;
} ResolveArguments;

static void list_runtimes(Operation *operation, const void *chip) {
  deadline_query_runtimes(&operation->rule_context, chip, operation->output_arena,
                          operation->result_value);
}

static void resolve_runtime(Operation *operation, const void *arguments) {
  const ResolveArguments *selection = arguments;
  PoolDriver driver = deadline_check_selection(&operation->rule_context, selection->gpu_name,
                                               selection->runtime_name);
  operation_finalize_findings(operation);
  if (operation->is_ok)
    deadline_add_resolved_runtime(operation->output_arena, &driver, operation->result_value);
}

accel_status accel_deadline_runtimes(accel_result **out, accel_context *context, const char *chip,
                                     const accel_options *options, accel_error *error) {
  return operation_run(out, context, options, error, deadline_runtime_report_formats, list_runtimes,
                       chip);
}

accel_status accel_deadline_resolve(accel_result **out, accel_context *context, const char *chip,
                                    const char *runtime, const accel_options *options,
                                    accel_error *error) {
  ResolveArguments selection = {chip, runtime};
  return operation_run(out, context, options, error, deadline_runtime_report_formats,
                       resolve_runtime, &selection);
}

static accel_status run_deadline_runtimes(Request *request) {
  return CALL_OPERATION(request, accel_deadline_runtimes, request_get_string_operand(request, 0),
                        &request->options);
}

static const Node *get_runtimes_value(Request *request) {
  return node_get(request_get_value_or_raise(request), "runtimes");
}

static accel_status run_deadline_resolve(Request *request) {
  return CALL_OPERATION(request, accel_deadline_resolve, request_get_string_operand(request, 0),
                        request_get_string_operand(request, 1), &request->options);
}

static const Node *get_runtime_value(Request *request) {
  return node_get(request_get_value_or_raise(request), "runtime");
}

const OperationDescriptor deadline_provider_operations[] = {
    {
        .name = "deadline.runtimes",
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_STRING, .name = "chip"}},
        .option_groups = CATALOG_AND_DATE_GROUPS,
        .run = run_deadline_runtimes,
        .get_lua_value = get_runtimes_value,
    },
    {
        .name = "deadline.resolve",
        .supported_frontends = LUA_FRONTENDS,
        .operands = {{OPERAND_RECORD, .name = "selection",
                      .record_keys = (const char *const[]){"name", "runtime", nullptr}}},
        .option_groups = CATALOG_AND_DATE_GROUPS,
        .run = run_deadline_resolve,
        .get_lua_value = get_runtime_value,
    },
    {},
};
