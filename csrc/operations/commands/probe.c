#include "report/probe.h"
#include "base/caller.h"
#include "operations/operation.h"
#include "probe/capture/capture.h"
#include "probe/driver/machine.h"
#include "rules/device/diagnose.h"
#include "rules/device/expect/expect.h"
#include "rules/device/program.h"

typedef struct {
  const Snapshot *snapshot;
  size_t pool_count;
  bool expects_no_gpu;
  StringList pool_names;
} ComparisonState;

/* Compares the snapshot with the first pool, even if it is invalid: a pool that can no longer be
 * created may still have running machines. */
static void compare_snapshot_with_pool(Operation *operation, Pool *pool, const Capacity *capacity,
                                       bool, void *data) {
  ComparisonState *comparison = data;
  operation_add_suggested_pool_name(operation, &comparison->pool_names,
                                    pool->fields[FIELD_NAME].string);
  if (comparison->pool_count++) return;
  comparison->expects_no_gpu = pool->is_cpu_only;
  snapshot_compare_with_pool(&operation->rule_context, comparison->snapshot, pool, capacity);
}

/* Returns whether the pool is CPU-only. */
static bool compare_with_expected_pool(Operation *operation, const accel_input *input,
                                       const Snapshot *snapshot) {
  Arena *arena = operation->output_arena;
  ComparisonState comparison = {.snapshot = snapshot};
  operation_read_pools(operation, input, 1, nullptr, compare_snapshot_with_pool, &comparison);
  const StringList *names = &comparison.pool_names;
  if (comparison.pool_count > 1)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s matches %zu pools; select one with %s%s%s",
                caller_format_option(arena, OPTION_EXPECT), comparison.pool_count,
                caller_format_option(arena, OPTION_POOL), names->count ? ", such as " : "",
                string_list_format_series(arena, names, "or"));
  if (comparison.pool_count)
    node_add_string(arena, operation->result_value, "expected",
                    names->count ? names->items[0] : "");
  return comparison.expects_no_gpu;
}

static void run_probe(Operation *operation, const void *arguments) {
  const accel_probe_options *probe_options = arguments;
  RuleContext *rule_context = &operation->rule_context;
  if (probe_options->version < 1 || probe_options->version > ACCEL_PROBE_OPTIONS_VERSION)
    RAISE_ERROR(
        rule_context->arena, ACCEL_ERROR_USAGE,
        "invalid probe options version; initialize them with accel_probe_options_default()");
  options_require_pool_input(rule_context->arena, operation->options,
                             probe_options->expect != nullptr,
                             caller_format_option(rule_context->arena, OPTION_EXPECT));
  Snapshot *snapshot =
      probe_options->from
          ? capture_read_snapshot(rule_context->arena,
                                  input_load_source(rule_context->arena, probe_options->from))
          : machine_probe(rule_context->arena, probe_options->milliseconds);
  snapshot_identify_devices(rule_context->arena, rule_context->catalog, snapshot);
  snapshot_to_node(operation->output_arena, snapshot, operation->result_value);
  if (!probe_options->from)
    node_add_boolean(operation->output_arena, operation->result_value, LIVE_PROBE_KEY, true);
  /* The lack of a GPU is an error unless the expected pool has none, so that is diagnosed last. */
  const bool shows_no_gpu = snapshot_shows_no_gpu(snapshot);
  snapshot_diagnose_program(rule_context, snapshot);
  if (!shows_no_gpu) snapshot_diagnose(rule_context, snapshot);
  operation_flush_findings(operation);
  const bool expects_no_gpu =
      probe_options->expect &&
      compare_with_expected_pool(operation, probe_options->expect, snapshot);
  if (shows_no_gpu && !expects_no_gpu) snapshot_diagnose(rule_context, snapshot);
  operation_finalize_findings(operation);
  if (!snapshot->devices.count && !(shows_no_gpu && expects_no_gpu)) operation->is_ok = false;
  if (expects_no_gpu)
    node_add_boolean(operation->output_arena, operation->result_value, "expected_cpu_only", true);
}

accel_status accel_probe(accel_result **out, accel_context *context,
                         const accel_probe_options *probe_options, const accel_options *options,
                         accel_error *error) {
  accel_probe_options default_probe_options = accel_probe_options_default();
  return operation_run(out, context, options, error, probe_formats, run_probe,
                       probe_options ? probe_options : &default_probe_options);
}
