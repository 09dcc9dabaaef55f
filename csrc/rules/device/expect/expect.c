#include "rules/device/expect/expect.h"

#include <inttypes.h>

#include "rules/device/expect/expectation.h"
#include "rules/fit/provider_fit.h"

static void collect_machines(ExpectationContext *context) {
  LIST_FOREACH (Machine, machine, context->capacity->machines)
    if (string_equal(machine->chip_id, context->gpus.items[0]->chip_id))
      *ARRAY_PUSH(context->arena, &context->candidate_machines) = machine;
  if (context->candidate_machines.count) return;
  LIST_FOREACH (Machine, machine, context->capacity->machines)
    *ARRAY_PUSH(context->arena, &context->candidate_machines) = machine;
}

static void compare_with_cpu_pool(const ExpectationContext *context) {
  const Snapshot *snapshot = context->snapshot;
  const size_t gpu_count =
      context->gpus.count ? context->gpus.count : snapshot->nvml_only_devices.count;
  if (gpu_count)
    findings_add(context->findings, &rule_expect_count,
                 pool_get_field_location(context->pool, nullptr, FIELD_ACCELERATORS),
                 "the pool has no GPUs, but the machine has %" PRId64,
                 (int64_t)gpu_count + snapshot->omitted_device_count);
  else
    expectation_report_unchecked(context, "hardware",
                                 "the probe detects only GPUs that have a driver");
}

void snapshot_compare_with_pool(RuleContext *rule_context, const Snapshot *snapshot,
                                const Pool *pool, const Capacity *capacity) {
  ExpectationContext context = {.arena = rule_context->arena,
                                .catalog = rule_context->catalog,
                                .findings = rule_context->findings,
                                .snapshot = snapshot,
                                .pool = pool,
                                .capacity = capacity,
                                .gpus = snapshot_list_physical_gpus(rule_context->arena, snapshot)};
  const bool states_platform = provider_get_fit(pool->provider)->describes_existing_machines;
  if (pool->is_cpu_only) {
    compare_with_cpu_pool(&context);
    if (states_platform) expectation_compare_platform(&context);
    return;
  }
  if (snapshot_has_unknown_devices(snapshot)) {
    expectation_report_unchecked(&context, "GPU", "the capture names none");
    expectation_compare_driver(&context);
    return;
  }
  if (!context.gpus.count) {
    expectation_report_unchecked(&context, "pool", "the machine reports no GPU");
    return;
  }
  collect_machines(&context);
  expectation_compare_chips(&context);
  expectation_compare_gpu_count(&context);
  if (capacity->unresolved_fields & FIELD(PARTITION) || capacity->is_customer_managed)
    expectation_report_unchecked(&context, "MIG layout", "the pool does not determine it");
  else
    expectation_compare_partitions(&context);
  expectation_compare_gpu_memory(&context);
  expectation_compare_driver(&context);
  if (states_platform) expectation_compare_platform(&context);
}
