#include "operations/fix/fix.h"
#include "operations/jobs.h"
#include "operations/mig/configs.h"
#include "operations/project/hooks.h"
#include "operations/skipped.h"
#include "operations/suppression/unused.h"
#include "report/findings.h"

static void add_summary_count(Operation *operation, const char *key, size_t count) {
  node_add_integer(operation->output_arena, operation->result_value, key, (int64_t)count);
}

void operation_add_check_summary(Operation *operation) {
  node_add_boolean(operation->output_arena, operation->result_value, "ok",
                   operation_is_passing(operation));
  add_summary_count(operation, "pools", operation->pool_count);
  add_summary_count(operation, "jobs", operation->jobs ? operation->jobs->job_count : 0);
  add_summary_count(operation, "partly_checked", operation->partly_checked_pool_count);
  if (operation->jobs && operation->jobs->partial_job_count)
    add_summary_count(operation, "incomplete_jobs", operation->jobs->partial_job_count);
  if (operation->resource_limits_count)
    add_summary_count(operation, "resource_limits", operation->resource_limits_count);
  const MigCollection *mig_configs = operation->mig_configs;
  if (mig_configs && mig_configs->file_count)
    add_summary_count(operation, "mig_configs", mig_configs->config_count);
  if (mig_configs && mig_configs->partly_checked_count)
    add_summary_count(operation, "partly_checked_mig_configs", mig_configs->partly_checked_count);
  add_summary_count(operation, "files", operation->counted_file_names.count);
  add_summary_count(operation, "errors", operation->severity_counts[ACCEL_SEVERITY_ERROR]);
  add_summary_count(operation, "warnings", operation->severity_counts[ACCEL_SEVERITY_WARNING]);
  add_summary_count(operation, "notes", operation->severity_counts[ACCEL_SEVERITY_NOTE]);
  operation_finalize_findings(operation);
  operation_add_skipped_list(operation);
  node_add(operation->result_value, "rules", operation->rule_summaries);
}

typedef struct {
  InputList inputs;
  const CheckObserver *observer;
} CheckArguments;

static void run_check(Operation *operation, const void *data) {
  const CheckArguments *arguments = data;
  const InputList *inputs = &arguments->inputs;
  operation->observer = arguments->observer;
  /* A job would be compared with only the selected pools. */
  if (!operation->options->pool) {
    operation_enable_jobs(operation, arena_new_child(operation->rule_context.arena));
    operation->mig_configs = ARENA_NEW(operation->rule_context.arena, MigCollection);
    unused_ignores_enable(operation, *inputs);
  }
  operation_read_pools(operation, inputs->items, inputs->count, nullptr, nullptr, nullptr);
  unused_ignores_report(operation);
  operation_add_check_summary(operation);
  if (arguments->observer)
    arguments->observer->finish(arguments->observer->data, project_hooks_new(operation));
}

static accel_status check_inputs(accel_result **out, accel_context *context, InputList inputs,
                                 const accel_options *options, const CheckObserver *observer,
                                 accel_error *error) {
  return operation_run(out, context, options, error, check_formats, run_check,
                       &(CheckArguments){inputs, observer});
}

accel_status accel_check(accel_result **out, accel_context *context, const accel_input *inputs,
                         size_t input_count, const accel_options *options, accel_error *error) {
  const InputList input_list = {inputs, input_count};
  return out && context && fix_is_requested(options)
             ? fix_run(out, context, input_list, options, check_inputs, error)
             : check_inputs(out, context, input_list, options, nullptr, error);
}
