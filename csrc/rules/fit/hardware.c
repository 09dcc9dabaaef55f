#include "rules/fit/hardware.h"

#include <inttypes.h>

#include "base/caller.h"
#include "base/number.h"
#include "rules/fit/memory/comparison.h"
#include "rules/fit/provider_fit.h"
#include "rules/sources.h"

const Rule rule_fit_memory = {
    .id = "fit-memory",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Each GPU that a job gets has the memory that the workload requires",
    .reason = "CUDA reports less than a GPU's nominal size, and a partition, fraction or MPS "
              "client gets only its share. A requirement between the usable and the nominal size "
              "may be met, and is a warning.",
    .sources = {FIT_MANUAL},
};

/* Returns nullptr unless the pool divides a GPU whose whole memory is enough for the workload. */
static const char *format_gpu_share_hint(const FitEvaluation *evaluation) {
  const FitTarget *target = &evaluation->target;
  int64_t required_bytes = evaluation->workload->memory_bytes;
  if (!target->machine || required_bytes > target->chip->usable_mib * MIB) return nullptr;
  Capacity unshared_capacity = *target->capacity;
  bool uses_mps = unshared_capacity.sharing == SHARING_MPS;
  unshared_capacity.sharing = SHARING_NONE;
  int64_t max_client_count =
      capacity_get_gpu_memory(evaluation->catalog, &unshared_capacity, target->machine).usable_mib /
      ((required_bytes + MIB - 1) / MIB);
  if (uses_mps && max_client_count > 1)
    return string_format(evaluation->arena,
                         "allow at most %" PRId64
                         " clients; each MPS client is limited to an equal share",
                         max_client_count);
  if (uses_mps && max_client_count)
    return "disable MPS, which limits each client to an equal share";
  if (!unshared_capacity.partition_size) return nullptr;
  return uses_mps ? "disable MPS, and choose a larger partition or none"
                  : "choose a larger partition, or none";
}

static const char *format_memory_hint(const FitEvaluation *evaluation) {
  const FitTarget *target = &evaluation->target;
  const char *share_hint = target->chip ? format_gpu_share_hint(evaluation) : nullptr;
  if (share_hint) return share_hint;
  if (target->chip && target->chip->max_memory_gb && !target->is_probed &&
      !(target->machine && target->machine->ram_mib) &&
      evaluation->workload->memory_bytes <= target->nominal_bytes)
    return string_format(
        evaluation->arena, "%s has %d to %d GB; %s", target->gpu_name, target->chip->memory_gb,
        target->chip->max_memory_gb,
        target->pool ? "set the pool's ram"
                     : string_format(evaluation->arena, "use %s with a probe of your device",
                                     caller_format_option(evaluation->arena, OPTION_FROM)));
  return evaluation_format_find_hint(evaluation, REQUIREMENT_MEMORY);
}

void evaluation_check_memory(FitEvaluation *evaluation) {
  if (!evaluation->workload->memory_bytes) return;
  const AvailableMemory available = fit_target_get_memory(&evaluation->target);
  FitIssue *issue =
      evaluation_compare_memory(evaluation, &rule_fit_memory, REQUIREMENT_MEMORY, &available);
  if (issue && !evaluation->fit->omits_hints) issue->hint = format_memory_hint(evaluation);
}

const Rule rule_fit_capability = {
    .id = "fit-capability",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPU has at least the compute capability that the workload specifies",
    .reason = "The capability names the instructions that a GPU has; no driver adds to them.",
    .sources = {CUDA_PROGRAMMING_GUIDE},
};

const Rule rule_fit_feature = {
    .id = "fit-feature",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPU has the number formats that the workload needs",
    .reason = "Tensor cores support bf16 from capability 8.0, fp8 from 8.9 and fp4 from 10.0. Only "
              "code built for an `a` or `f` target can use fp4.",
    .sources = {CUDA_COMPILER_BEHAVIOR},
};

/* `feature` is nullptr for the workload's `capability` requirement. */
static void check_capability(FitEvaluation *evaluation, int min_capability,
                             const CudaFeature *feature) {
  const FitTarget *target = &evaluation->target;
  Requirement requirement = feature ? REQUIREMENT_FEATURES : REQUIREMENT_CAPABILITY;
  if (!target->capability) {
    evaluation_add_unchecked(evaluation, requirement, "the GPU's capability");
    return;
  }
  const char *subject = feature ? feature->id : "the workload";
  if (target->capability >= min_capability) {
    ADD_REASON(evaluation, "%s needs capability %s, and the GPU has %s", subject,
               capability_format(evaluation->arena, min_capability),
               capability_format(evaluation->arena, target->capability));
    return;
  }
  FitIssue *issue = evaluation_add_issue(
      evaluation, feature ? &rule_fit_feature : &rule_fit_capability, VERDICT_FAILS, requirement);
  if (!issue) return;
  const char *required_text = capability_format(evaluation->arena, min_capability);
  issue->message = string_format(
      evaluation->arena, "%s needs capability %s or later, but %s has %s", subject, required_text,
      target->gpu_name, capability_format(evaluation->arena, target->capability));
  if (target->pool && provider_get_fit(target->pool->provider)->chooses_among_gpu_models)
    issue->hint = string_format(evaluation->arena,
                                "the %s may launch any GPU that it selects, so "
                                "select only those of capability %s or later",
                                target->pool->provider->pool_noun, required_text);
  else
    issue->hint =
        string_format(evaluation->arena, "%s lists pools that have it",
                      caller_format_workload_call(evaluation->arena, "find",
                                                  feature ? OPTION_NEEDS : OPTION_CAPABILITY,
                                                  feature ? feature->id : required_text));
}

void evaluation_check_capabilities(FitEvaluation *evaluation) {
  const Workload *workload = evaluation->workload;
  if (workload->min_capability) check_capability(evaluation, workload->min_capability, nullptr);
  for (size_t i = 0; i < workload->features.count; i++)
    check_capability(evaluation, workload->features.items[i]->min_capability,
                     workload->features.items[i]);
}
