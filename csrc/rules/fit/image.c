#include "rules/fit/image.h"

#include "rules/fit/hardware.h"
#include "rules/sources.h"

/* Returns the later number of a capability that has two: Thor is 10.1 in one toolkit and 11.0 in
 * the next. `capability_info` is its record, or nullptr. */
static int normalize_capability(const CudaCapability *capability_info, int capability) {
  return capability_info && capability_info->alias_capability > capability
             ? capability_info->alias_capability
             : capability;
}

static bool requires_exact_cubin(const BuildContext *build) {
  const CudaCapability *gpu_capability = build->gpu_capability;
  return gpu_capability && gpu_capability->requires_exact_cubin &&
         !(gpu_capability->min_cuda_for_shared_cubins.part_count &&
           version_compare(build->driver->cuda_version,
                           gpu_capability->min_cuda_for_shared_cubins) >= 0);
}

bool build_can_run_image(const BuildContext *build, Arch arch) {
  Catalog *catalog = build->evaluation->catalog;
  int gpu_capability =
      normalize_capability(build->gpu_capability, build->evaluation->target.capability);
  int image_capability =
      normalize_capability(catalog_find_capability(catalog, arch.capability), arch.capability);
  if (image_capability == gpu_capability) return true;
  if (image_capability > gpu_capability || arch.suffix == 'a') return false;
  if (arch.is_ptx && !arch.suffix) return true;
  if (image_capability / 10 != gpu_capability / 10) return false;
  const CudaCapability *capability_info = catalog_find_capability(catalog, image_capability);
  return !requires_exact_cubin(build) &&
         !(capability_info && capability_info->requires_exact_cubin);
}

/* The images that the driver would select for a program's modules. */
typedef struct {
  /* The image that the most modules use, preferring cubins; nullptr if no module has one. */
  const Arch *primary_image;
  size_t image_module_count;
  const Arch *unbuildable_image; /* A compatible image that the specified toolkit cannot build. */
  /* Modules with no image, except those with only suffixed targets. */
  const ModuleGroup *first_uncovered_group;
  size_t uncovered_module_count;
  size_t module_count;
  const Arch *unsupported_ptx; /* PTX that a module depends on and the driver cannot compile. */
  bool uses_ptx;
  bool has_compressed_image;
  bool has_suffixed_image;
} ImageSelection;

static bool are_all_suffixed(const ArchSet *archs) {
  for (size_t i = 0; i < archs->count; i++)
    if (!archs->items[i].suffix) return false;
  return true;
}

/* Returns the oldest CUDA version that can compile `ptx`. Two toolkits may share a PTX version. */
static Version get_ptx_toolkit(const BuildContext *build, const Program *program, const Arch *ptx) {
  if (program->name) return ptx->ptx_min_toolkit;
  Catalog *catalog = build->evaluation->fit->rule_context->catalog;
  const CudaToolkit *toolkit = catalog_find_toolkit(catalog, build->toolkit_version);
  if (!toolkit || !toolkit->ptx_isa_version.part_count) return build->toolkit_version;
  LIST_FOREACH (CudaToolkit, oldest, catalog_get_toolkits(catalog))
    if (version_compare(oldest->ptx_isa_version, toolkit->ptx_isa_version) == 0)
      return oldest->version;
  return toolkit->version;
}

/* Selects as the driver does: the closest cubin, otherwise the closest PTX. */
static const Arch *find_best_image(const BuildContext *build, const Program *program,
                                   const ArchSet *archs, ImageSelection *selection) {
  const Arch *best = nullptr;
  for (const Arch *arch = archs->items; arch < archs->items + archs->count; arch++) {
    if (!build_can_run_image(build, *arch)) continue;
    if (!program->name && !build->is_toolkit_inferred &&
        !toolkit_supports_arch(build->evaluation->catalog, build->toolkit_version, *arch))
      selection->unbuildable_image = arch;
    else if (!best || best->is_ptx || !arch->is_ptx)
      best = arch;
  }
  return best;
}

static ImageSelection select_group_images(const BuildContext *build, const Program *program,
                                          const ModuleGroupList *groups) {
  ImageSelection selection = {};
  for (size_t i = 0; i < groups->count; i++) {
    const ModuleGroup *group = &groups->items[i];
    const Arch *image = find_best_image(build, program, &group->archs, &selection);
    selection.module_count += group->module_count;
    if (!image) {
      if (are_all_suffixed(&group->archs)) continue;
      if (!selection.first_uncovered_group) selection.first_uncovered_group = group;
      selection.uncovered_module_count += group->module_count;
      continue;
    }
    const Arch *primary_image = selection.primary_image;
    if (!primary_image ||
        (primary_image->is_ptx == image->is_ptx ? group->module_count > selection.image_module_count
                                                : primary_image->is_ptx)) {
      selection.primary_image = image;
      selection.image_module_count = group->module_count;
    }
    if (image->is_ptx && build->driver->cuda_version.part_count &&
        version_compare(build->driver->cuda_version, get_ptx_toolkit(build, program, image)) < 0)
      selection.unsupported_ptx = image;
    selection.uses_ptx |= image->is_ptx;
    selection.has_compressed_image |= image->is_compressed;
    selection.has_suffixed_image |= image->suffix != '\0';
  }
  return selection;
}

/* The module that nvcc links from relocatable objects has only cubins. If none is compatible, the
 * driver compiles the objects' PTX and links that. */
static ImageSelection select_images(const BuildContext *build, const Program *program) {
  ImageSelection linked_selection = select_group_images(build, program, &program->module_groups);
  if (linked_selection.uncovered_module_count > 1 ||
      (linked_selection.primary_image && !linked_selection.first_uncovered_group))
    return linked_selection;
  ImageSelection relinked_selection =
      select_group_images(build, program, &program->relocatable_object_groups);
  return relinked_selection.uses_ptx && !relinked_selection.first_uncovered_group
             ? relinked_selection
             : linked_selection;
}

const Rule rule_fit_no_image = {
    .id = "fit-no-image",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The program has a cubin or PTX that the GPU can run",
    .reason =
        "Otherwise a launch fails with error 209, no kernel image. A cubin runs on later minor "
        "versions of its major capability, but most Jetsons need their own. PTX runs on any later "
        "GPU. An `a` target runs on one capability and an `f` target on one family.",
    .sources = {CUDA_COMPILER_BEHAVIOR, "pytorch/pytorch: torch/cuda/__init__.py",
                "jax-ml/jax#40492"},
};

static const char *get_program_name(const Program *program) {
  return program->name ? program->name : program->label ? program->label : "the program";
}

static const char *format_build_hint(const BuildContext *build, char suffix) {
  Catalog *catalog = build->evaluation->catalog;
  Arch native_arch = {.capability = build->evaluation->target.capability, .suffix = suffix};
  const char *arch_name = arch_format(build->arena, native_arch);
  if (build->evaluation->target.is_jetson && build->evaluation->workload->request && !suffix)
    return string_format(build->arena, "use a build for this JetPack release, which has %s",
                         arch_name);
  if (!build->toolkit_version.part_count ||
      toolkit_supports_arch(catalog, build->toolkit_version, native_arch))
    return string_format(build->arena, "use a build that has %s", arch_name);
  return string_format(build->arena, "use a build that has %s, which requires CUDA %s or later",
                       arch_name,
                       version_format(build->arena, arch_get_first_toolkit(catalog, native_arch)));
}

static const char *format_no_image_cause(const BuildContext *build, const Program *program,
                                         const ImageSelection *selection) {
  if (selection->unbuildable_image)
    return string_format(build->arena, "%s cannot build %s", build_format_toolkit(build),
                         arch_format(build->arena, *selection->unbuildable_image));
  return string_format(build->arena, "it has %s%s", arch_set_format(build->arena, &program->archs),
                       requires_exact_cubin(build) ? ", and a Jetson needs its own cubin or PTX"
                                                   : "");
}

/* Returns whether `program` has code only for later GPUs or suffixed targets, which is usually an
 * optional fast path. */
static bool may_be_optional_code(const BuildContext *build, const Program *program) {
  if (program->label) return program->is_optional;
  for (size_t i = 0; i < program->archs.count; i++) {
    Arch arch = program->archs.items[i];
    if (!arch.suffix && arch.capability < build->evaluation->target.capability) return false;
  }
  return true;
}

/* The files that have no image and get the same verdict. */
typedef struct {
  const Program *first_program;
  ImageSelection first_selection;
  size_t file_count;
} MissingImages;

static void report_missing_images(const BuildContext *build, const MissingImages *missing,
                                  Verdict verdict) {
  FitEvaluation *evaluation = build->evaluation;
  FitIssue *issue = missing->file_count ? evaluation_add_issue(evaluation, &rule_fit_no_image,
                                                               verdict, REQUIREMENT_ARCHS)
                                        : nullptr;
  if (!issue) return;
  size_t other_file_count = missing->first_program->label ? 0 : missing->file_count - 1;
  issue->message = string_format(
      build->arena, "%s has no kernel image for %s: %s%s", get_program_name(missing->first_program),
      fit_target_format(build->arena, &evaluation->target),
      format_no_image_cause(build, missing->first_program, &missing->first_selection),
      other_file_count
          ? string_format(build->arena, " (likewise %zu more file%s)", other_file_count,
                          get_plural_suffix((int64_t)other_file_count))
          : "");
  issue->hint = verdict == VERDICT_FAILS ? format_build_hint(build, '\0')
                : missing->first_program->label
                    ? "its PyTorch has one, so it runs if it does not use these kernels"
                    : "other files have one, so it runs if it does not use these kernels";
}

static void report_partial_coverage(const BuildContext *build, const Program *program,
                                    const ImageSelection *selection) {
  FitIssue *issue = evaluation_add_issue(build->evaluation, &rule_fit_no_image, VERDICT_MAY_RUN,
                                         REQUIREMENT_ARCHS);
  if (!issue) return;
  issue->message = string_format(
      build->arena,
      "%s has no kernel image for %s in %zu of its %zu modules, such as one with only %s",
      get_program_name(program), fit_target_format(build->arena, &build->evaluation->target),
      selection->uncovered_module_count, selection->module_count,
      arch_set_format(build->arena, &selection->first_uncovered_group->archs));
  issue->hint = "this is intentional in a library that selects kernels by GPU; otherwise build "
                "each object for the same targets";
}

const Rule rule_fit_ptx = {
    .id = "fit-ptx",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "PTX that the GPU depends on is no newer than the driver",
    .reason = "The driver compiles PTX, and rejects a later version of the language with error "
              "222. Minor-version compatibility does not cover it.",
    .sources = {CUDA_COMPATIBILITY_GUIDE},
};

static void report_unsupported_ptx(const BuildContext *build, const Program *program,
                                   const ImageSelection *selection) {
  Verdict verdict = selection->primary_image->is_ptx && !build->driver->is_cuda_unconfirmed
                        ? VERDICT_FAILS
                        : VERDICT_MAY_RUN;
  FitIssue *issue =
      evaluation_add_driver_issue(build->evaluation, &rule_fit_ptx, verdict, REQUIREMENT_ARCHS);
  if (!issue) return;
  issue->required_cuda_version = get_ptx_toolkit(build, program, selection->unsupported_ptx);
  issue->message = string_format(
      build->arena, "%s depends on PTX (%s) from CUDA %s, which is newer than the driver: %s",
      get_program_name(program), arch_format(build->arena, *selection->unsupported_ptx),
      version_format(build->arena, issue->required_cuda_version),
      driver_format_cuda_support(build->arena, build->driver));
}

const Rule rule_fit_compression = {
    .id = "fit-compression",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The driver can decompress the program's GPU code",
    .reason = "Drivers before R550 reject code built with nvcc's --compress-mode as invalid.",
    .sources = {"ml-explore/mlx#2407", "ollama/ollama#12258"},
};

static bool supports_compressed_code(const BuildContext *build) {
  LIST_FOREACH (DriverBranch, branch, catalog_get_driver_branches(build->evaluation->catalog))
    if (branch->supports_compressed_code)
      return version_compare(build->driver->cuda_version, branch->cuda) >= 0;
  return true;
}

static void report_unsupported_compression(const BuildContext *build, const Program *program) {
  FitIssue *issue = evaluation_add_driver_issue(build->evaluation, &rule_fit_compression,
                                                VERDICT_FAILS, REQUIREMENT_ARCHS);
  if (issue)
    issue->message = string_format(
        build->arena, "%s cannot decompress the code that --compress-mode compressed in %s",
        driver_format_subject(build->arena, build->driver), get_program_name(program));
}

static void report_missing_suffixed_image(const BuildContext *build) {
  const Workload *workload = build->evaluation->workload;
  for (size_t i = 0; i < workload->features.count; i++) {
    const CudaFeature *feature = workload->features.items[i];
    if (!feature->requires_target_suffix ||
        build->evaluation->target.capability < feature->min_capability)
      continue;
    FitIssue *issue = evaluation_add_issue(build->evaluation, &rule_fit_feature, VERDICT_FAILS,
                                           REQUIREMENT_FEATURES);
    if (!issue) continue;
    issue->message = string_format(
        build->arena,
        "%s needs code built for an \"a\" or \"f\" target, and none is compatible with %s",
        feature->id, fit_target_format(build->arena, &build->evaluation->target));
    issue->hint = format_build_hint(build, 'a');
  }
}

/* Returns whether a named program's libraries predate the GPU although `image` runs on it: it is
 * PTX, or a cubin that a Jetson shares only from a later major version of CUDA. */
static bool may_lack_libraries(const BuildContext *build, const Program *program, Arch image) {
  const CudaCapability *gpu = build->gpu_capability;
  if (image.is_ptx) return program->label;
  return program->is_torch && gpu && image.capability != gpu->capability &&
         build->toolkit_version.parts[0] < gpu->min_cuda_for_shared_cubins.parts[0];
}

static void report_older_libraries(const BuildContext *build, const Program *program, Arch image) {
  FitIssue *issue = evaluation_add_issue(build->evaluation, &rule_fit_no_image, VERDICT_MAY_RUN,
                                         REQUIREMENT_ARCHS);
  if (!issue) return;
  issue->message = string_format(
      build->arena, "%s is not built for %s: its %s code loads, but its %s may fail",
      program->label, fit_target_format(build->arena, &build->evaluation->target),
      arch_format(build->arena, image), program->is_torch ? "cuBLAS and cuDNN" : "libraries");
  issue->hint = format_build_hint(build, '\0');
}

static void add_image_reason(const BuildContext *build, const Program *program, Arch image) {
  if (!evaluation_records_reasons(build->evaluation) || build->evaluation->selected_image_name)
    return;
  build->evaluation->selected_image_name = arch_format(build->arena, image);
  ADD_REASON(build->evaluation,
             image.is_ptx ? "%s uses its %s PTX, which the driver compiles at first use"
                          : "%s uses its %s cubin",
             get_program_name(program), build->evaluation->selected_image_name);
}

/* Reports each kind of issue for one file only. */
bool build_check_images(const BuildContext *build, bool can_start) {
  const Workload *workload = build->evaluation->workload;
  MissingImages required_files = {}, optional_files = {};
  const Program *older_program = nullptr;
  Arch older_image = {};
  bool has_image = false, has_suffixed_image = false, has_reported_partial_coverage = false,
       uses_ptx = false, can_load = can_start;
  for (size_t i = 0; i < workload->programs.count; i++) {
    const Program *program = &workload->programs.items[i];
    ImageSelection selection = select_images(build, program);
    if (!selection.primary_image) {
      MissingImages *missing =
          may_be_optional_code(build, program) ? &optional_files : &required_files;
      if (program->archs.count && !missing->file_count++)
        missing->first_program = program, missing->first_selection = selection;
      continue;
    }
    has_image = true;
    /* A named program adds suffixed targets for the kernels that need them. */
    has_suffixed_image |= selection.has_suffixed_image || program->label;
    uses_ptx |= selection.uses_ptx;
    if (selection.first_uncovered_group && !has_reported_partial_coverage)
      report_partial_coverage(build, program, &selection);
    has_reported_partial_coverage |= selection.first_uncovered_group != nullptr;
    bool cannot_decompress = selection.has_compressed_image &&
                             build->driver->cuda_version.part_count &&
                             !supports_compressed_code(build);
    if (can_load && cannot_decompress)
      report_unsupported_compression(build, program);
    else if (can_load && selection.unsupported_ptx)
      report_unsupported_ptx(build, program, &selection);
    else if (can_load && may_lack_libraries(build, program, *selection.primary_image))
      older_program = program, older_image = *selection.primary_image;
    else if (can_load)
      add_image_reason(build, program, *selection.primary_image);
    can_load &=
        !cannot_decompress && !(selection.unsupported_ptx && selection.primary_image->is_ptx);
  }
  report_missing_images(build, &required_files, VERDICT_FAILS);
  /* An image and its PyTorch have one cause, the image's age, so they get one finding. */
  if (older_program && !required_files.file_count)
    report_older_libraries(build, older_program, older_image);
  else if (!required_files.file_count || !required_files.first_program->label)
    report_missing_images(build, &optional_files, has_image ? VERDICT_MAY_RUN : VERDICT_FAILS);
  if (has_image && !has_suffixed_image) report_missing_suffixed_image(build);
  return uses_ptx;
}
