#include "rules/fit/memory/total.h"

#include <inttypes.h>

#include "base/number.h"
#include "rules/fit/provider_fit.h"
#include "rules/sources.h"

const Rule rule_fit_total_memory = {
    .id = "fit-total-memory",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPUs that a job gets have the workload's total memory together",
    .reason = "A job runs on one machine, on as many whole GPUs as its count or else on all of "
              "them. It gets only one partition, fraction or share. A requirement between the "
              "usable and the nominal size may be met, and is a warning.",
    .sources = {FIT_MANUAL},
};

static bool is_gpu_share(const FitTarget *target) {
  const Capacity *capacity = target->capacity;
  if (target->chip && target->chip->is_gpu_fraction) return true;
  if (!capacity) return target->gpu_share_name;
  return capacity->partition_size || capacity->sharing != SHARING_NONE ||
         (target->machine && target->machine->fraction_denominator);
}

bool fit_target_is_additive(const FitTarget *target) {
  return !is_gpu_share(target) && !target->is_jetson &&
         !(target->chip && target->chip->shares_system_memory);
}

static int64_t get_required_gpu_count(const FitTarget *target, int64_t total_bytes) {
  if (!total_bytes || !target->usable_bytes) return 0;
  const int64_t count = (total_bytes - 1) / target->usable_bytes + 1;
  return count == 1 || fit_target_is_additive(target) ? count : 0;
}

int64_t evaluation_get_required_gpu_count(const FitEvaluation *evaluation) {
  return get_required_gpu_count(&evaluation->target, evaluation->workload->total_memory_bytes);
}

void evaluation_write_required_gpu_count(const FitEvaluation *evaluation, Node *target_node) {
  const int64_t count = evaluation_get_required_gpu_count(evaluation);
  if (target_node && count)
    node_add_integer(evaluation->fit->result_arena, target_node, "required_count", count);
}

void evaluation_compare_total_memory(FitEvaluation *evaluation, const FitTarget *target,
                                     const AvailableMemory *available) {
  FitIssue *issue = evaluation_compare_memory(evaluation, &rule_fit_total_memory,
                                              REQUIREMENT_TOTAL_MEMORY, available);
  if (!issue || evaluation->fit->omits_hints) return;
  const int64_t count = get_required_gpu_count(target, evaluation->workload->total_memory_bytes);
  issue->hint = evaluation_format_find_hint(evaluation, REQUIREMENT_TOTAL_MEMORY);
  if (is_gpu_share(target))
    issue->hint =
        string_format(evaluation->arena,
                      "partitions, fractions and shares of GPUs do not add up; %s", issue->hint);
  else if (count && target->chip)
    issue->hint = string_format(evaluation->arena, "it needs %" PRId64 " x %s; %s", count,
                                target->gpu_name, issue->hint);
}

/* Returns the memory of a job that could have `counts` GPUs of `target`; -1 is an open bound. */
static AvailableMemory get_job_memory(const FitEvaluation *evaluation, const FitTarget *target,
                                      accel_range counts) {
  Arena *arena = evaluation->arena;
  AvailableMemory memory = fit_target_get_memory(target);
  if (!fit_target_is_additive(target)) return memory;
  if (evaluation->workload->gpu_count) counts.min = counts.max = evaluation->workload->gpu_count;
  const int64_t min_count = counts.min > 1 ? counts.min : 1;
  memory.usable_bytes = integer_multiply_saturating(memory.usable_bytes, min_count);
  memory.nominal_bytes =
      counts.max > 0 ? integer_multiply_saturating(memory.nominal_bytes, counts.max) : 0;
  if (min_count > 1)
    memory.name = STRING_CONCATENATE(arena, integer_format(arena, min_count), " x ", memory.name);
  if (target->machine && target->machine->name && !evaluation->workload->gpu_count)
    memory.name = STRING_CONCATENATE(arena, memory.name, " on ", target->machine->name);
  return memory;
}

void evaluation_check_total_memory_of_chip(FitEvaluation *evaluation) {
  const FitTarget *target = &evaluation->target;
  const int64_t count = evaluation_get_required_gpu_count(evaluation);
  if (count > 1 && !evaluation->workload->gpu_count) {
    ADD_REASON(evaluation, "%s needs %" PRId64 " x %s, each with %" PRId64 " MiB usable",
               evaluation_format_required_memory(evaluation, REQUIREMENT_TOTAL_MEMORY), count,
               target->gpu_name, target->usable_bytes / MIB);
    evaluation_add_unchecked(evaluation, REQUIREMENT_TOTAL_MEMORY, "the number of GPUs");
    return;
  }
  const AvailableMemory memory = get_job_memory(evaluation, target, (accel_range){1, -1});
  evaluation_compare_total_memory(evaluation, target, &memory);
}

static accel_range get_gpu_counts(const FitTarget *target) {
  if (target->capacity->unresolved_fields & FIELD(COUNT)) return (accel_range){-1, -1};
  const Machine *machine = target->machine;
  return machine ? (accel_range){machine->gpu_count, machine->gpu_count}
                 : target->capacity->gpus_per_machine;
}

static void compare_worst_machine(FitEvaluation *evaluation, const FitTarget *targets,
                                  size_t target_count) {
  const int64_t required_bytes = evaluation->workload->total_memory_bytes;
  AvailableMemory *memories = ARENA_ARRAY(evaluation->arena, AvailableMemory, target_count);
  bool has_sufficient_machine = false;
  for (size_t i = 0; i < target_count; i++) {
    memories[i] = get_job_memory(evaluation, &targets[i], get_gpu_counts(&targets[i]));
    has_sufficient_machine |=
        available_memory_get_verdict(&memories[i], required_bytes) != VERDICT_FAILS;
  }
  size_t worst_index = 0;
  Verdict worst_verdict = VERDICT_RUNS;
  for (size_t i = 0; i < target_count; i++) {
    const Machine *machine = targets[i].machine;
    /* A machine type that may never launch does not decide the verdict. */
    memories[i].is_uncertain =
        has_sufficient_machine && machine &&
        (machine->is_unconfirmed || capacity_has_unresolved_filter(targets[i].capacity));
    const Verdict verdict = available_memory_get_verdict(&memories[i], required_bytes);
    if (verdict > worst_verdict ||
        (verdict == worst_verdict && memories[i].usable_bytes < memories[worst_index].usable_bytes))
      worst_index = i, worst_verdict = verdict;
  }
  const FitTarget *target = &targets[worst_index];
  if (worst_verdict == VERDICT_MAY_RUN && !evaluation->workload->gpu_count &&
      get_gpu_counts(target).min < 0 && get_required_gpu_count(target, required_bytes))
    evaluation_add_unchecked(evaluation, REQUIREMENT_TOTAL_MEMORY,
                             "the number of GPUs that a job gets");
  else
    evaluation_compare_total_memory(evaluation, target, &memories[worst_index]);
}

void evaluation_check_total_memory_of_machines(FitEvaluation *evaluation, const FitTarget *targets,
                                               size_t target_count) {
  /* A machine with fewer GPUs than the workload's count is reported as a count. */
  ARRAY(FitTarget) eligible_targets = {};
  for (size_t i = 0; i < target_count; i++) {
    const int64_t max_gpu_count = get_gpu_counts(&targets[i]).max;
    if (max_gpu_count <= 0 || max_gpu_count >= evaluation->workload->gpu_count)
      *ARRAY_PUSH(evaluation->arena, &eligible_targets) = targets[i];
  }
  if (eligible_targets.count) {
    compare_worst_machine(evaluation, eligible_targets.items, eligible_targets.count);
    return;
  }
  /* The total memory is a second error only if that many GPUs would not have it either. */
  const FitTarget *target = &evaluation->target;
  const AvailableMemory memory = get_job_memory(evaluation, target, get_gpu_counts(target));
  if (available_memory_get_verdict(&memory, evaluation->workload->total_memory_bytes) ==
      VERDICT_FAILS)
    evaluation_compare_total_memory(evaluation, target, &memory);
}
