#include "rules/fit/count.h"

#include <inttypes.h>

#include "base/caller.h"
#include "base/number.h"
#include "rules/fit/provider_fit.h"
#include "rules/sources.h"

const Rule rule_fit_no_device = {
    .id = "fit-no-device",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine has a GPU that CUDA can use",
    .reason =
        "Nothing runs without a working driver, on a GPU whose compute mode forbids it, or on a "
        "pool that declares no GPU.",
    .sources = {PROBE_MANUAL, FIT_MANUAL},
};

void evaluation_check_gpu_presence(FitEvaluation *evaluation) {
  const Capacity *capacity = evaluation->target.capacity;
  const accel_range gpu_count_range = capacity->gpus_per_machine;
  const bool is_cpu_only = evaluation->target.pool->is_cpu_only;
  if (!(capacity->is_customer_managed || is_cpu_only) || gpu_count_range.min != 0 ||
      workload_is_empty(evaluation->workload))
    return;
  const bool has_no_gpu = gpu_count_range.max == 0;
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_no_device,
                           has_no_gpu ? VERDICT_FAILS : VERDICT_MAY_RUN, REQUIREMENT_GPU_COUNT);
  issue->message =
      string_format(evaluation->arena,
                    has_no_gpu ? "the %s declares no GPU"
                               : "the %s's minimum GPU count is 0, so a worker may have no GPU",
                    capacity->provider->pool_noun);
  issue->hint = is_cpu_only  ? "remove its workload, or name a GPU"
                : has_no_gpu ? "if its workers have GPUs, declare their accelerator type and count"
                             : "set the minimum GPU count to 1 or more";
}

const Rule rule_fit_count = {
    .id = "fit-count",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "One job can get as many GPUs as the workload needs",
    .reason = "A job runs on one machine, and a fleet may launch its smallest. Where GPUs are "
              "partitioned or shared, a job gets part of one.",
    .sources = {"GKE documentation: multi-instance GPUs, GPU sharing strategies"},
};

/* Returns the machine with the fewest GPUs, preferring a confirmed one; nullptr if there is none.
 */
static const Machine *find_smallest_machine(const Capacity *capacity) {
  const Machine *smallest = nullptr;
  LIST_FOREACH (Machine, machine, capacity->machines)
    if (!smallest || machine->gpu_count < smallest->gpu_count ||
        (machine->gpu_count == smallest->gpu_count && smallest->is_unconfirmed &&
         !machine->is_unconfirmed))
      smallest = machine;
  return smallest;
}

static int get_max_gpu_count(const Capacity *capacity) {
  int max_count = 0;
  LIST_FOREACH (Machine, machine, capacity->machines)
    if (machine->gpu_count > max_count) max_count = machine->gpu_count;
  return max_count;
}

void evaluation_check_gpu_count(FitEvaluation *evaluation) {
  const Capacity *capacity = evaluation->target.capacity;
  int64_t required_count = evaluation->workload->gpu_count;
  if (required_count < 2) return;
  const Machine *smallest_machine = find_smallest_machine(capacity);
  int64_t max_gpu_count = get_max_gpu_count(capacity);
  int64_t min_gpu_count =
      smallest_machine ? smallest_machine->gpu_count : capacity->gpus_per_machine.min;
  bool is_partitioned_or_shared = capacity->partition_size || capacity->sharing != SHARING_NONE;
  /* No division of too few GPUs gives a job enough. */
  bool is_uncertain =
      min_gpu_count <= 0 || capacity->unresolved_fields & FIELD(COUNT) ||
      (capacity->unresolved_fields & GPU_DIVISION_FIELDS && min_gpu_count >= required_count) ||
      (capacity_has_unresolved_filter(capacity) && min_gpu_count < required_count &&
       (!smallest_machine || max_gpu_count >= required_count));
  if (!is_partitioned_or_shared && is_uncertain) {
    evaluation_add_unchecked(evaluation, REQUIREMENT_GPU_COUNT,
                             "the number of GPUs that a job gets");
    return;
  }
  if (!is_partitioned_or_shared && min_gpu_count >= required_count) {
    ADD_REASON(evaluation, "the workload needs %" PRId64 " GPUs, and each machine has %s%" PRId64,
               required_count, max_gpu_count > min_gpu_count ? "at least " : "", min_gpu_count);
    return;
  }
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_count, VERDICT_FAILS, REQUIREMENT_GPU_COUNT);
  const char *available_text =
      is_partitioned_or_shared
          ? string_format(evaluation->arena, "a job gets one %s",
                          capacity->partition_size ? "partition" : "share of one")
          : string_format(evaluation->arena, "%s has %" PRId64,
                          smallest_machine && smallest_machine->name ? smallest_machine->name
                                                                     : "a machine",
                          min_gpu_count);
  issue->message = string_format(evaluation->arena, "the workload needs %" PRId64 " GPUs, but %s",
                                 required_count, available_text);
  issue->hint =
      is_partitioned_or_shared
          ? "use a pool with no partitions or sharing"
          : string_format(
                evaluation->arena,
                "increase the %sGPU count; %s lists the available configurations",
                max_gpu_count > min_gpu_count ? "minimum " : "",
                caller_format_workload_call(evaluation->arena, "find", OPTION_GPU_COUNT,
                                            integer_format(evaluation->arena, required_count)));
}
