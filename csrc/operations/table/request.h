/* One call of an operation, independent of the frontend that made it. */
#ifndef ACCEL_OPERATIONS_TABLE_REQUEST_H
#define ACCEL_OPERATIONS_TABLE_REQUEST_H

#include "document/findings.h"
#include "model/pool.h"
#include "operations/table/descriptor.h"

typedef ARRAY(accel_input) InputArray;
typedef ARRAY(accel_variable) VariableArray;
typedef ARRAY(accel_function) FunctionArray;
typedef ARRAY(accel_module) ModuleArray;

typedef struct {
  accel_input file;
  size_t position; /* The number of variables that come before it. */
} PositionedFile;

struct Request {
  Arena *arena; /* Owns the request and its result. Errors are raised through it. */
  const OperationDescriptor *operation;
  Frontend frontend;
  accel_context *context;

  /* The operands. */
  InputArray inputs;
  InputArray pool_inputs; /* If there are any, `inputs` supplies only jobs. */
  InputArray old_inputs;
  StringList string_operands;
  const Node *probe_result_value;

  /* The options. request_run copies the lists to `options`. */
  accel_options options;
  accel_workload workload;
  accel_probe_options probe_options;
  const char *dialect, *provider, *gpu, *driver;
  InputArray catalogs, listings, variable_files;
  StringList ignored_rule_ids, exclude_patterns;
  VariableArray variables;
  ARRAY(PositionedFile) positioned_variable_files; /* Those given among `variables`. */
  FunctionArray functions; /* Each `user` is the `object` of its Node; the frontend sets `call`. */
  ModuleArray modules;
  InputArray policies;
  size_t unnamed_input_count;
  const char *report_format, *color_mode;
  const accel_input *config;
  bool should_ignore_config;
  bool should_print_help;

  /* The outcome. */
  accel_result *result;
  accel_error error;  /* `get_lua_value` also sets it if it returns a value despite an error. */
  accel_fleet *fleet; /* Set by "load". */
  FieldSet *sensitive_fields_by_pool; /* Set by "load". */
};

/* Returns a request with the default options. The frontend sets its `context`. */
Request *request_new(Arena *arena, const OperationDescriptor *operation, Frontend frontend);

/* Returns nullptr if the optional string operand at `index` is absent. */
static inline const char *request_get_string_operand(const Request *request, size_t index) {
  return index < request->string_operands.count ? request->string_operands.items[index] : nullptr;
}

/* Validates `request` and runs its operation. Raises if the operation produces no result. */
void request_run(Request *request);

/* Helpers for `get_lua_value`. A value that is not a whole result cannot contain findings, so they
 * are raised as errors. */

/* Formats the first finding of the highest severity as one line. */
const char *request_format_most_severe_finding(const Request *request);
/* Returns the value of the result. Raises ACCEL_ERROR_REFUSED if the result is not ok. */
const Node *request_get_value_or_raise(const Request *request);
/* Raises ACCEL_ERROR_REFUSED if the result has findings of `rule`, which reports omissions. */
void request_reject_omissions(const Request *request, const Rule *rule);

/* Calls `function` of accel.h with the request's result and context, then the variadic arguments,
 * then the request's error. */
#define CALL_OPERATION(request, function, ...)                                                     \
  function(&(request)->result, (request)->context, __VA_ARGS__, &(request)->error)

#endif
