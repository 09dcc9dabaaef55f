#include "rules/fit/toolkit.h"

#include "base/caller.h"
#include "rules/fit/hardware.h"
#include "rules/fit/image.h"
#include "rules/sources.h"

const Rule rule_fit_driver_cuda = {
    .id = "fit-driver-cuda",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The driver supports the toolkit's major version",
    .reason =
        "Otherwise the first CUDA call fails with error 35. accel assumes that no cuda-compat "
        "package is installed, unless a probe shows one.",
    .sources = {CUDA_RELEASE_NOTES, CUDA_COMPATIBILITY_GUIDE},
};

/* Returns the minimum driver release for programs built by the toolkit if the driver is older,
 * otherwise nullptr. */
static const Version *find_unmet_driver_release(const BuildContext *build) {
  const Driver *driver = build->driver;
  if (!driver->release.part_count || driver->allows_later_release || driver->uses_compat)
    return nullptr;
  const CudaToolkit *toolkit =
      catalog_find_toolkit(build->evaluation->catalog, build->toolkit_version);
  if (!toolkit) return nullptr;
  bool is_windows = driver->release.parts[0] != driver->branch;
  const Version *min_release =
      is_windows ? &toolkit->min_compatible_windows_driver : &toolkit->min_compatible_driver;
  if (min_release->part_count && version_compare(driver->cuda_version, toolkit->version) >= 0)
    return nullptr;
  if (!min_release->part_count)
    min_release = is_windows ? &toolkit->bundled_windows_driver : &toolkit->bundled_driver;
  return version_compare_common_parts(driver->release, *min_release) < 0 ? min_release : nullptr;
}

/* Returns false if the program cannot start. */
static bool check_startup(const BuildContext *build) {
  Version driver_cuda = build->driver->cuda_version;
  bool is_same_major = driver_cuda.parts[0] == build->toolkit_version.parts[0];
  bool is_driver_too_old =
      version_compare(driver_cuda, cuda_version_get_min_driver_level(build->toolkit_version)) < 0;
  const Version *min_release = find_unmet_driver_release(build);
  if (!is_driver_too_old && !min_release) return true;
  bool is_uncertain = build->driver->is_cuda_unconfirmed && is_same_major;
  FitIssue *issue =
      evaluation_add_driver_issue(build->evaluation, &rule_fit_driver_cuda,
                                  is_uncertain ? VERDICT_MAY_RUN : VERDICT_FAILS, REQUIREMENT_CUDA);
  if (!issue) return false;
  issue->required_cuda_version = build->toolkit_version;
  issue->message =
      is_driver_too_old
          ? string_format(build->arena, "%s needs a newer driver: %s", build_format_toolkit(build),
                          driver_format_cuda_support(build->arena, build->driver))
          : string_format(build->arena, "%s needs driver %s or later, not %s",
                          build_format_toolkit(build), version_format(build->arena, *min_release),
                          driver_format_name(build->arena, build->driver));
  return false;
}

const Rule rule_fit_minor_version = {
    .id = "fit-minor-version",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The driver is as new as the toolkit",
    .reason = "From CUDA 11 on, an older driver of the same major version runs cubins. It cannot "
              "compile the toolkit's PTX, and calls that it does not implement fail with error 36.",
    .sources = {CUDA_RELEASE_NOTES, CUDA_COMPATIBILITY_GUIDE},
};

/* Returns the toolkit or, if only its major version is known, the newest toolkit of that major. */
static Version get_max_toolkit_version(const BuildContext *build) {
  Version max_toolkit_version = build->toolkit_version;
  if (max_toolkit_version.part_count != 1) return max_toolkit_version;
  LIST_FOREACH (CudaToolkit, toolkit, catalog_get_toolkits(build->evaluation->catalog))
    if (toolkit->version.parts[0] == max_toolkit_version.parts[0] &&
        version_compare(toolkit->version, max_toolkit_version) > 0)
      max_toolkit_version = toolkit->version;
  return max_toolkit_version;
}

/* PyTorch loads cubins and avoids calls that an older driver of its major version lacks. */
static bool is_only_torch_newer(const BuildContext *build) {
  const Workload *workload = build->evaluation->workload;
  if (!workload->programs.count || !workload->programs.items->is_torch) return false;
  /* An image's other kernels are built with its own toolkit. */
  return workload->programs.count == 1 ||
         (workload->image->cuda.part_count &&
          version_compare(build->driver->cuda_version, workload->image->cuda) >= 0);
}

static void check_minor_version(const BuildContext *build) {
  if (version_compare(build->driver->cuda_version, get_max_toolkit_version(build)) >= 0) {
    if (!build->is_toolkit_inferred)
      ADD_REASON(build->evaluation, "%s, which covers %s",
                 driver_format_cuda_support(build->arena, build->driver),
                 build_format_toolkit(build));
    return;
  }
  if (is_only_torch_newer(build)) {
    ADD_REASON(build->evaluation, "%s, and runs PyTorch's cubins by minor-version compatibility",
               driver_format_cuda_support(build->arena, build->driver));
    return;
  }
  int saved_driver_penalty = build->evaluation->driver_penalty;
  FitIssue *issue = evaluation_add_driver_issue(build->evaluation, &rule_fit_minor_version,
                                                VERDICT_MAY_RUN, REQUIREMENT_CUDA);
  /* An unknown minor version does not justify a hint to change the driver. */
  if (build->toolkit_version.part_count == 1)
    build->evaluation->driver_penalty = saved_driver_penalty;
  if (!issue) return;
  issue->required_cuda_version = build->toolkit_version;
  issue->message = string_format(
      build->arena, "%s %s on minor-version compatibility, without PTX or newer calls: %s",
      build_format_toolkit(build), build->toolkit_version.part_count == 1 ? "may rely" : "relies",
      driver_format_cuda_support(build->arena, build->driver));
  if (build->toolkit_version.part_count == 1)
    issue->hint = "specify the full CUDA version, including the minor version";
}

const Rule rule_fit_toolkit = {
    .id = "fit-toolkit",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The CUDA toolkit supports the GPU",
    .reason =
        "Each major toolkit drops support for the oldest GPUs. A toolkit that is older than the "
        "GPU supports it only through PTX, which is a warning if the targets are not specified.",
    .sources = {CUDA_RELEASE_NOTES, "JuliaGPU/CUDA.jl: compatibility.jl"},
};

/* Returns false if the toolkit no longer supports the GPU. */
static bool check_toolkit_supports_gpu(const BuildContext *build) {
  FitEvaluation *evaluation = build->evaluation;
  const CudaCapability *gpu_capability = build->gpu_capability;
  if (!gpu_capability || !build->toolkit_version.part_count || build->is_toolkit_inferred)
    return true;
  if (gpu_capability->alias_capability ||
      version_compare_common_parts(build->toolkit_version, gpu_capability->last_toolkit) <= 0)
    return true;
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_toolkit, VERDICT_FAILS, REQUIREMENT_CUDA);
  if (!issue) return false;
  issue->message =
      string_format(build->arena, "%s dropped support for %s", build_format_toolkit(build),
                    fit_target_format(build->arena, &evaluation->target));
  issue->hint = string_format(build->arena, "use a build for CUDA %s or earlier",
                              version_format(build->arena, gpu_capability->last_toolkit));
  return false;
}

/* Returns the first toolkit with an "a" or "f" target that has `feature` and runs on the GPU, if
 * any. */
static Version find_min_toolkit_for_feature(const BuildContext *build, const CudaFeature *feature) {
  Version min_toolkit_version = {};
  LIST_FOREACH (CudaCapability, capability, catalog_get_capabilities(build->evaluation->catalog)) {
    for (const char *suffix = "af"; *suffix && capability->capability >= feature->min_capability;
         suffix++) {
      Arch arch = {.capability = capability->capability, .suffix = *suffix};
      Version toolkit = arch_get_first_toolkit(build->evaluation->catalog, arch);
      if (build_can_run_image(build, arch) &&
          (!min_toolkit_version.part_count || version_compare(toolkit, min_toolkit_version) < 0))
        min_toolkit_version = toolkit;
    }
  }
  return min_toolkit_version;
}

/* Returns false if a feature requires an "a" or "f" target that the toolkit is too old to build. */
static bool check_toolkit_supports_features(const BuildContext *build) {
  FitEvaluation *evaluation = build->evaluation;
  for (size_t i = 0; i < evaluation->workload->features.count; i++) {
    const CudaFeature *feature = evaluation->workload->features.items[i];
    if (!feature->requires_target_suffix) continue;
    Version min_toolkit_version = find_min_toolkit_for_feature(build, feature);
    if (version_compare_common_parts(build->toolkit_version, min_toolkit_version) >= 0) continue;
    FitIssue *issue =
        evaluation_add_issue(evaluation, &rule_fit_feature, VERDICT_FAILS, REQUIREMENT_FEATURES);
    if (!issue) return false;
    issue->message =
        string_format(build->arena, "%s cannot build %s code for %s", build_format_toolkit(build),
                      feature->id, evaluation->target.gpu_name);
    issue->hint = string_format(build->arena, "use a build for CUDA %s or later",
                                version_format(build->arena, min_toolkit_version));
    return false;
  }
  return true;
}

/* Formats the options that specify a program's targets. */
static const char *format_target_options(Arena *arena) {
  const char *archs_option = caller_format_option(arena, OPTION_ARCHS);
  if (!caller_can_set_option(arena, OPTION_BINARY)) return archs_option;
  return string_format(arena, "%s or %s", archs_option, caller_format_option(arena, OPTION_BINARY));
}

/* If no targets are specified, checks only that the toolkit can build a cubin for the GPU. */
static void check_cubin_is_buildable(const BuildContext *build) {
  FitEvaluation *evaluation = build->evaluation;
  LIST_FOREACH (CudaCapability, capability, catalog_get_capabilities(evaluation->catalog)) {
    Arch arch = {.capability = capability->capability};
    if (build_can_run_image(build, arch) &&
        toolkit_supports_arch(evaluation->catalog, build->toolkit_version, arch)) {
      ADD_REASON(evaluation, "not checked: the program's targets, which %s",
                 evaluation->workload->programs.count
                     ? "its files do not record"
                     : string_format(evaluation->arena, "%s specifies",
                                     format_target_options(evaluation->arena)));
      return;
    }
  }
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_toolkit, VERDICT_MAY_RUN, REQUIREMENT_CUDA);
  if (!issue) return;
  issue->message = string_format(
      build->arena, "%s builds no cubin for %s, so the program runs only if it has PTX",
      build_format_toolkit(build), fit_target_format(build->arena, &evaluation->target));
  issue->hint =
      !build->gpu_capability
          ? "specify its archs"
          : string_format(build->arena, "specify its archs, or use a build for CUDA %s or later",
                          version_format(build->arena, build->gpu_capability->first_toolkit));
}

/* A list of cubins implies no toolkit requirement. A binary has one even if it is not detectable,
 * and the toolkit version determines whether the driver can compile PTX. */
static void report_unknown_toolkit(FitEvaluation *evaluation, bool uses_ptx) {
  const char *binary_name = evaluation->workload->programs.items->name;
  if (!binary_name && !uses_ptx) {
    ADD_REASON(evaluation, "not checked: the program's CUDA version, which %s specifies",
               caller_format_option(evaluation->arena, OPTION_CUDA));
    return;
  }
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_unchecked, VERDICT_MAY_RUN, REQUIREMENT_CUDA);
  if (!issue) return;
  issue->message =
      binary_name
          ? string_format(evaluation->arena,
                          "%s does not record its CUDA version, so the driver may be too old",
                          binary_name)
          : "the program's CUDA version is not specified, so its PTX may be too new for the driver";
  issue->hint = string_format(evaluation->arena, "specify the version with %s",
                              caller_format_option(evaluation->arena, OPTION_CUDA));
}

void evaluation_check_single_build(FitEvaluation *evaluation, const Driver *driver) {
  const Workload *workload = evaluation->workload;
  if (!workload->cuda.part_count && !workload->programs.count) return;
  BuildContext build = build_context_make(evaluation, driver);
  if (!check_toolkit_supports_gpu(&build)) return;
  bool can_compare_cuda_versions =
      build.toolkit_version.part_count && driver_is_cuda_comparable(driver);
  bool can_start = !can_compare_cuda_versions || check_startup(&build);
  int previous_driver_penalty = evaluation->driver_penalty;
  bool has_known_archs = workload_has_known_archs(workload), uses_ptx = false;
  if (!evaluation->target.capability)
    evaluation_add_unchecked(evaluation, has_known_archs ? REQUIREMENT_ARCHS : REQUIREMENT_CUDA,
                             "the GPU's capability");
  else if (has_known_archs)
    uses_ptx = build_check_images(&build, can_start);
  else if (check_toolkit_supports_features(&build))
    check_cubin_is_buildable(&build);
  if (has_known_archs && workload->programs.items->label && !build.is_toolkit_inferred &&
      evaluation->verdict != VERDICT_FAILS)
    check_toolkit_supports_features(&build);
  if (can_compare_cuda_versions && can_start &&
      evaluation->driver_penalty == previous_driver_penalty)
    check_minor_version(&build);
  if (build.is_toolkit_inferred)
    report_unknown_toolkit(evaluation, uses_ptx);
  else if (!can_compare_cuda_versions)
    evaluation_add_unchecked(evaluation, REQUIREMENT_CUDA, "the driver's CUDA version");
}
