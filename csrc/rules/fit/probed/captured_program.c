#include "rules/fit/probed/captured_program.h"

#include "base/caller.h"
#include "model/programs/captured_torch.h"
#include "rules/device/program.h"
#include "rules/fit/hints.h"
#include "rules/fit/toolkit.h"
#include "rules/sources.h"

static bool describes_torch(const CapturedProgram *program) {
  return program->torch || program->torch_cuda.part_count || program->archs.count;
}

bool snapshot_describes_program(const Snapshot *snapshot) {
  const CapturedProgram *program = &snapshot->program;
  return describes_torch(program) || program->error != PROGRAM_ERROR_NONE;
}

const Workload *workload_copy_with_captured_program(const RuleContext *context,
                                                    const Workload *workload,
                                                    const Snapshot *snapshot) {
  Workload *copy = ARENA_NEW(context->arena, Workload);
  *copy = *workload;
  if (describes_torch(&snapshot->program))
    workload_apply_captured_torch(context->arena, context->catalog, copy, &snapshot->program);
  else
    copy->is_incomplete = true; /* Only its failure is known. */
  return copy;
}

/* From PyTorch 2, the report is no proof: with PYTORCH_NVML_BASED_CUDA_CHECK, which vLLM sets,
 * PyTorch only counts the GPUs that NVML lists. */
static bool may_have_newer_libcuda(const FitEvaluation *evaluation, const TorchVersion *torch) {
  return (torch->release.part_count && torch->release.parts[0] < 2) ||
         fit_target_supports_compat_package(evaluation->catalog, &evaluation->target, torch->cuda);
}

void evaluation_allow_compat_package(FitEvaluation *evaluation, const Snapshot *snapshot) {
  const CapturedProgram *program = &snapshot->program;
  const TorchVersion *torch = evaluation->workload->torch;
  Driver *driver = evaluation->target.possible_drivers.items;
  if (!torch || program->cuda_availability != CUDA_AVAILABLE ||
      program->error == PROGRAM_ERROR_INSUFFICIENT_DRIVER ||
      evaluation->target.possible_drivers.count > 1 || !driver_is_cuda_comparable(driver) ||
      version_compare(driver->cuda_version, cuda_version_get_min_driver_level(torch->cuda)) >= 0 ||
      !may_have_newer_libcuda(evaluation, torch))
    return;
  const Version cuda = torch->cuda;
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_driver_cuda, VERDICT_MAY_RUN, REQUIREMENT_CUDA);
  issue->message = string_format(
      evaluation->arena,
      "%s is too old for CUDA %s, but PyTorch reports that CUDA is available, so a cuda-compat "
      "package is assumed",
      driver_format_subject(evaluation->arena, driver), version_format(evaluation->arena, cuda));
  issue->hint = "confirm it with `python -c \"import torch; torch.cuda.init()\"`";
  driver->cuda_version = cuda;
  driver->uses_compat = true;
}

const Rule rule_fit_reported_failure = {
    .id = "fit-reported-failure",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A capture does not report a failure of the program that is evaluated",
    .reason = "An observed error outweighs a prediction. It is reported if the capture does not "
              "describe the build that failed, such as an extension of PyTorch.",
    .sources = {PROBE_MANUAL},
};

static bool accounts_for_error(const FitIssue *issue, ProgramError error) {
  if (issue->verdict != VERDICT_FAILS ||
      (issue->requirement != REQUIREMENT_CUDA && issue->requirement != REQUIREMENT_ARCHS &&
       issue->requirement != REQUIREMENT_TORCH))
    return false;
  switch (error) {
  case PROGRAM_ERROR_NONE: return true; /* PyTorch reports only that CUDA is not available. */
  case PROGRAM_ERROR_UNSATISFIED_CONDITION: return false;
  case PROGRAM_ERROR_INSUFFICIENT_DRIVER:
  case PROGRAM_ERROR_UNSUPPORTED_PTX: return issue->depends_on_driver;
  case PROGRAM_ERROR_NO_KERNEL_IMAGE:
  case PROGRAM_ERROR_NO_CUDA_SUPPORT: break;
  }
  return !issue->depends_on_driver;
}

/* Returns whether PyTorch is known to have a cubin for each GPU of the machine. */
static bool has_cubin_for_each_device(const FitEvaluation *evaluations, const Snapshot *snapshot) {
  for (size_t i = 0; i < snapshot->devices.count; i++) {
    const char *image_name = evaluations[i].selected_image_name;
    if (!image_name || !string_strip_prefix(image_name, "sm_")) return false;
  }
  return true;
}

static const char *format_other_library_hint(Arena *arena, const char *build_hint) {
  if (!caller_can_set_option(arena, OPTION_BINARY)) return build_hint;
  return string_format(arena, "find the library with %s; then %s",
                       caller_format_option_value(arena, OPTION_BINARY, "DIRECTORY"), build_hint);
}

const FitEvaluation *evaluations_check_reported_failure(FitEvaluation *evaluations,
                                                        const Snapshot *snapshot) {
  Arena *arena = evaluations->arena;
  const ProgramError error = snapshot->program.error;
  ProgramDiagnosis diagnosis =
      snapshot_explain_program_error(evaluations->fit->rule_context, snapshot);
  if (!diagnosis.rule) return nullptr;
  for (size_t i = 0; i < snapshot->devices.count; i++)
    LIST_FOREACH (FitIssue, issue, evaluations[i].issues)
      if (accounts_for_error(issue, error)) return &evaluations[i];
  if (error == PROGRAM_ERROR_NO_KERNEL_IMAGE && has_cubin_for_each_device(evaluations, snapshot)) {
    diagnosis.message = "the capture reports no kernel image (CUDA error 209), but PyTorch has "
                        "code for the GPU, so another library or an extension lacks it";
    diagnosis.hint = format_other_library_hint(arena, diagnosis.hint);
  }
  for (size_t i = 0; i < snapshot->devices.count; i++) {
    FitIssue *issue = evaluation_add_issue(&evaluations[i], &rule_fit_reported_failure,
                                           VERDICT_FAILS, REQUIREMENT_GPU_COUNT);
    issue->message = diagnosis.message;
    issue->hint = diagnosis.hint;
  }
  return nullptr;
}
