#include "rules/device/program.h"

#include "catalog/cuda.h"
#include "model/archs.h"
#include "model/capability.h"
#include "rules/sources.h"

#define CONTAINER_HINT_SUFFIX "; in a container, check that it requests the GPUs"

const Rule rule_old_driver = {
    .id = "probe-old-driver",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A capture does not show that the driver is too old for its program",
    .reason = "CUDA returns error 35 if its runtime needs a newer driver, and 222 if the program's "
              "PTX does. The container toolkit does not start an image whose requirement is unmet.",
    .sources = {CUDA_COMPATIBILITY_GUIDE, PROBE_MANUAL},
};

const Rule rule_no_kernel_image = {
    .id = "probe-no-kernel-image",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A capture does not show that its program lacks code for the GPU",
    .reason = "CUDA returns error 209 at the first launch of a kernel that has neither a cubin nor "
              "PTX for the GPU. PyTorch warns of it beforehand.",
    .sources = {CUDA_PROGRAMMING_GUIDE, PROBE_MANUAL},
};

const Rule rule_torch_without_cuda = {
    .id = "probe-torch-without-cuda",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The PyTorch that a capture describes can use CUDA",
    .reason = "A CPU or ROCm build uses no NVIDIA GPU. Where a CUDA build reports that CUDA is not "
              "available and the capture does not show why, this is a warning.",
    .sources = {PROBE_MANUAL},
};

/* Returns the CUDA version that the capture states or that its driver's release implies, if any. */
static Version get_driver_cuda_version(const RuleContext *context, const Snapshot *snapshot) {
  if (snapshot->max_cuda_version.part_count || snapshot_is_jetson(snapshot))
    return snapshot->max_cuda_version;
  const DriverBranch *branch =
      catalog_find_driver_branch(context->catalog, snapshot->driver.parts[0]);
  return branch && !branch->uncertainty ? branch->cuda : (Version){};
}

/* Returns "driver 535.104.05 (CUDA 12.2)", or what is known of it. */
static const char *describe_driver(const RuleContext *context, const Snapshot *snapshot) {
  Arena *arena = context->arena;
  const Version cuda = get_driver_cuda_version(context, snapshot);
  const char *name =
      snapshot->driver.part_count
          ? STRING_CONCATENATE(arena, "driver ", version_format(arena, snapshot->driver))
          : "the driver";
  if (!cuda.part_count) return name;
  return string_format(arena, "%s (CUDA %s)", name, version_format(arena, cuda));
}

static const char *describe_program(Arena *arena, const CapturedProgram *program) {
  return program->torch ? STRING_CONCATENATE(arena, "PyTorch ", program->torch) : "the program";
}

/* `required_cuda` may be unknown. A Jetson's driver is part of JetPack. Only a runtime, not PTX or
 * an image, can rely on minor-version compatibility. */
static const char *format_upgrade_hint(const RuleContext *context, const Snapshot *snapshot,
                                       Version required_cuda, const char *alternative) {
  Arena *arena = context->arena;
  const bool is_jetson = snapshot_is_jetson(snapshot);
  const char *upgrade = is_jetson ? "upgrade JetPack" : "upgrade the driver";
  if (required_cuda.part_count && !is_jetson) {
    LIST_FOREACH (DriverBranch, branch, catalog_get_driver_branches(context->catalog)) {
      if (version_compare_common_parts(branch->cuda, required_cuda) < 0) continue;
      upgrade = string_format(arena, "upgrade the driver to %s or later", branch->id);
      break;
    }
  }
  const Version cuda = get_driver_cuda_version(context, snapshot);
  if (!cuda.part_count)
    return string_format(arena, "%s, or use %s for an older CUDA version", upgrade, alternative);
  const bool allows_any_minor_version =
      snapshot->program.error == PROGRAM_ERROR_INSUFFICIENT_DRIVER &&
      cuda.parts[0] >= FIRST_MINOR_COMPATIBLE_CUDA_MAJOR;
  return string_format(arena, "%s, or use %s for CUDA %s or earlier", upgrade, alternative,
                       allows_any_minor_version ? string_format(arena, "%d.x", cuda.parts[0])
                                                : version_format(arena, cuda));
}

static ProgramDiagnosis explain_insufficient_driver(const RuleContext *context,
                                                    const Snapshot *snapshot) {
  Arena *arena = context->arena;
  const CapturedProgram *program = &snapshot->program;
  const Version driver_cuda = get_driver_cuda_version(context, snapshot),
                required_cuda = cuda_version_get_min_driver_level(program->torch_cuda);
  if (required_cuda.part_count && version_compare(driver_cuda, required_cuda) >= 0)
    return (ProgramDiagnosis){
        &rule_old_driver,
        string_format(arena,
                      "%s supports the CUDA version of PyTorch, so another library has a newer "
                      "CUDA runtime, or the driver "
                      "is not visible to the program (CUDA error 35)",
                      describe_driver(context, snapshot)),
        STRING_CONCATENATE(arena, format_upgrade_hint(context, snapshot, (Version){}, "a library"),
                           CONTAINER_HINT_SUFFIX)};
  const char *runtime =
      program->torch_cuda.part_count
          ? string_format(arena, "the CUDA %s runtime", version_format(arena, program->torch_cuda))
          : "the CUDA runtime";
  return (ProgramDiagnosis){
      &rule_old_driver,
      string_format(arena, "%s is too old for %s of %s, or is not visible to it (CUDA error 35)",
                    describe_driver(context, snapshot), runtime, describe_program(arena, program)),
      STRING_CONCATENATE(arena, format_upgrade_hint(context, snapshot, required_cuda, "a build"),
                         CONTAINER_HINT_SUFFIX)};
}

/* Returns "compute capability 8.6 or 12.0" if that of every GPU in the capture is known. */
static const char *describe_gpus(Arena *arena, const DeviceList *devices) {
  StringList capabilities = {};
  bool is_known = devices->count;
  LIST_FOREACH (Device, device, *devices) {
    is_known &= device->capability != 0;
    string_list_add_unique(arena, &capabilities, capability_format(arena, device->capability));
  }
  return is_known ? STRING_CONCATENATE(arena, "compute capability ",
                                       string_list_format_series(arena, &capabilities, "or"))
                  : "the GPU's compute capability";
}

/* Error 209 may come from an extension, so this does not attribute it to PyTorch. */
static ProgramDiagnosis explain_no_kernel_image(Arena *arena, const Snapshot *snapshot) {
  const char *capability = describe_gpus(arena, &snapshot->devices);
  return (ProgramDiagnosis){
      &rule_no_kernel_image,
      string_format(arena,
                    "the program or one of its libraries has no code for %s (CUDA error 209)",
                    capability),
      string_format(arena,
                    "install a build that supports %s, or compile for it with TORCH_CUDA_ARCH_LIST "
                    "or CMAKE_CUDA_ARCHITECTURES",
                    capability)};
}

static ProgramDiagnosis explain_unsatisfied_condition(const RuleContext *context,
                                                      const Snapshot *snapshot) {
  Arena *arena = context->arena;
  const Version required_cuda = snapshot->program.required_cuda;
  const char *level = required_cuda.part_count
                          ? STRING_CONCATENATE(arena, "CUDA ", version_format(arena, required_cuda))
                          : "a CUDA version";
  return (ProgramDiagnosis){
      &rule_old_driver,
      string_format(arena,
                    "the container did not start: its image requires %s, which %s does not support",
                    level, describe_driver(context, snapshot)),
      format_upgrade_hint(context, snapshot, required_cuda, "an image")};
}

ProgramDiagnosis snapshot_explain_program_error(const RuleContext *context,
                                                const Snapshot *snapshot) {
  Arena *arena = context->arena;
  const CapturedProgram *program = &snapshot->program;
  switch (program->error) {
  case PROGRAM_ERROR_INSUFFICIENT_DRIVER: return explain_insufficient_driver(context, snapshot);
  case PROGRAM_ERROR_NO_KERNEL_IMAGE: return explain_no_kernel_image(arena, snapshot);
  case PROGRAM_ERROR_UNSATISFIED_CONDITION: return explain_unsatisfied_condition(context, snapshot);
  case PROGRAM_ERROR_UNSUPPORTED_PTX:
    return (ProgramDiagnosis){
        &rule_old_driver,
        string_format(
            arena,
            "%s cannot compile the program's PTX, which a newer toolkit wrote (CUDA error 222)",
            describe_driver(context, snapshot)),
        string_format(arena, "%s, or one with a cubin for %s",
                      format_upgrade_hint(context, snapshot, (Version){}, "a build"),
                      describe_gpus(arena, &snapshot->devices))};
  case PROGRAM_ERROR_NO_CUDA_SUPPORT:
    return (ProgramDiagnosis){
        &rule_torch_without_cuda,
        STRING_CONCATENATE(arena, program->torch ? describe_program(arena, program) : "PyTorch",
                           " was built without CUDA"),
        "install a CUDA build, whose version ends in a tag such as +cu128"};
  case PROGRAM_ERROR_NONE: break;
  }
  if (program->cuda_availability != CUDA_UNAVAILABLE || snapshot->cuda_error.kind ||
      snapshot->nvml_error.kind)
    return (ProgramDiagnosis){};
  return (ProgramDiagnosis){
      &rule_torch_without_cuda, "PyTorch reports that CUDA is not available",
      "capture the output of `python -c \"import torch; torch.cuda.init()\"`, which has the cause"};
}

void snapshot_diagnose_program(RuleContext *context, const Snapshot *snapshot) {
  ProgramDiagnosis diagnosis = snapshot_explain_program_error(context, snapshot);
  if (!diagnosis.rule) return;
  Finding *finding =
      findings_add(context->findings, diagnosis.rule, (SourceLocation){}, "%s", diagnosis.message);
  if (!snapshot->program.error) finding->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(context->findings, "%s", diagnosis.hint);
}
