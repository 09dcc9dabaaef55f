#include "rules/programs/selection.h"

#include "base/caller.h"
#include "catalog/torch.h"
#include "model/arch_list.h"
#include "rules/fit/builds.h"

typedef struct {
  FitEvaluation *evaluation;
  Arena *arena;
  Workload *workload;      /* The copy that receives the toolkit and the targets. */
  Requirement requirement; /* The key that names the program. */
} Selection;

const Rule rule_fit_no_cuda = {
    .id = "fit-no-cuda",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The PyTorch build has CUDA support",
    .reason = "A +cpu, +rocm or +xpu build cannot use an NVIDIA GPU. PyPI's wheels for Windows are "
              "CPU-only, and so are those for arm64 before 2.11.",
    .sources = {"pytorch/test-infra: release/pypi/promote_pypi_to_staging.sh"},
};

const Rule rule_fit_unknown_build = {
    .id = "fit-unknown-build",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The catalog has the PyTorch build or the image",
    .reason = "The targets of a nightly, a vendor's build, a moving tag or a newer release are not "
              "guessed, so the verdict is at best may-run.",
    .sources = {"docs/reference/fit.md"},
};

static void add_issue(const Selection *selection, const Rule *rule, const char *message,
                      const char *hint) {
  const Verdict verdict = rule == &rule_fit_unknown_build ? VERDICT_MAY_RUN : VERDICT_FAILS;
  FitIssue *issue =
      evaluation_add_issue(selection->evaluation, rule, verdict, selection->requirement);
  if (!issue) return;
  issue->message = message;
  issue->hint = hint;
}

static const char *format_archs_hint(Arena *arena) {
  return string_format(arena, "give the output of torch.cuda.get_arch_list() as %s",
                       caller_format_option(arena, OPTION_ARCHS));
}

static void report_unknown_targets(const Selection *selection, const char *subject,
                                   const char *cause) {
  add_issue(selection, &rule_fit_unknown_build,
            string_format(selection->arena, "the targets of %s are not known: %s", subject, cause),
            format_archs_hint(selection->arena));
}

/* `arch_list` is from the catalog, which was validated when it was loaded. */
static Program *add_program(const Selection *selection, const char *label, const char *arch_list) {
  const ArchParseResult parsed =
      arch_set_parse(selection->arena, selection->evaluation->catalog, arch_list, nullptr);
  Program *program = workload_add_program(selection->arena, selection->workload, parsed.archs);
  program->label = label;
  return program;
}

/* PyTorch */

static const char *const package_names[TORCH_PACKAGE_COUNT] = {
    "x86-64 Linux wheel", "Windows wheel", "arm64 wheel", "conda package"};

/* A machine whose platform is not known is taken to be x86-64 Linux. */
static TorchPackage select_package(const Selection *selection, const TorchVersion *torch) {
  const FitTarget *target = &selection->evaluation->target;
  if (target->is_windows && !selection->workload->image) return TORCH_PACKAGE_WINDOWS;
  if (fit_target_is_arm64(target)) return TORCH_PACKAGE_ARM64;
  return torch->kind == TORCH_CONDA ? TORCH_PACKAGE_CONDA : TORCH_PACKAGE_LINUX;
}

/* A wheel's file name supplies the platform of a target that states none. Returns false after
 * reporting that the target has another. */
static bool check_wheel_platform(const Selection *selection, const TorchVersion *torch) {
  FitTarget *target = &selection->evaluation->target;
  if (!torch->has_package) return true;
  if (torch->package == TORCH_PACKAGE_ARM64 && !target->cpu_arch) target->cpu_arch = "arm64";
  if (torch->package == TORCH_PACKAGE_WINDOWS && !target->is_windows && !target->pool &&
      !fit_target_is_arm64(target)) {
    target->is_windows = true;
    if (target->is_probed)
      evaluation_add_unchecked(selection->evaluation, selection->requirement,
                               "whether the machine runs Windows");
  }
  const TorchPackage package = select_package(selection, torch);
  if (package == torch->package) return true;
  Arena *arena = selection->arena;
  add_issue(selection, &rule_fit_platform,
            string_format(arena, "the %s of %s is for another platform",
                          package_names[torch->package], torch_version_format(arena, torch)),
            STRING_CONCATENATE(arena, "use the ", package_names[package]));
  return false;
}

static const char *format_build_ids(Arena *arena, const TorchRelease *release) {
  StringList ids = {};
  LIST_FOREACH (TorchBuild, build, release->builds) *ARRAY_PUSH(arena, &ids) = build->id;
  return string_list_format_series(arena, &ids, "and");
}

/* A Jetson's own builds have no tag either, so the user may already have one. */
static const char *format_cuda_build_hint(const Selection *selection) {
  if (!selection->evaluation->target.is_jetson) return "use a build with CUDA support";
  return STRING_CONCATENATE(selection->arena, "use a build for this JetPack release, and ",
                            format_archs_hint(selection->arena));
}

/* Returns nullptr after reporting why `torch` is not a published CUDA build. */
static const TorchBuild *find_build(const Selection *selection, const TorchVersion *torch,
                                    TorchPackage package) {
  Arena *arena = selection->arena;
  Catalog *catalog = selection->evaluation->catalog;
  const char *name = torch_version_format(arena, torch);
  const TorchRelease *release = catalog_find_torch_release(catalog, torch->release);
  const bool is_default = torch->kind == TORCH_WHEEL && !torch->cuda.part_count;
  if (torch->kind == TORCH_CUSTOM || (!is_default && !torch->cuda.part_count)) {
    report_unknown_targets(selection, name, "its version does not identify a published build");
    return nullptr;
  }
  if (!release) {
    report_unknown_targets(selection, name,
                           string_format(arena, "the catalog of %s lacks that release",
                                         date_format(arena, catalog_get_date(catalog))));
    return nullptr;
  }
  if (is_default && (package == TORCH_PACKAGE_WINDOWS ||
                     (package == TORCH_PACKAGE_ARM64 && !release->has_arm64_default))) {
    add_issue(selection, &rule_fit_no_cuda,
              string_format(arena, "PyPI has no %s of %s with CUDA support", package_names[package],
                            name),
              format_cuda_build_hint(selection));
    return nullptr;
  }
  const TorchBuild *build = is_default ? torch_release_get_default_build(release)
                                       : torch_release_find_build(release, torch->cuda);
  if (!build)
    report_unknown_targets(selection, name,
                           string_format(arena, "the published builds of %s are %s", release->id,
                                         format_build_ids(arena, release)));
  return build;
}

static void add_published_torch(const Selection *selection, const TorchVersion *torch) {
  Arena *arena = selection->arena;
  const TorchPackage package = select_package(selection, torch);
  const TorchBuild *build = find_build(selection, torch, package);
  if (!build) return;
  const char *name = torch_version_format(arena, torch), *arch_list = build->arch_lists[package];
  /* Without a tag it may be a vendor's build, as on a Jetson. */
  const bool is_other_package =
      torch->kind == TORCH_CONDA &&
      (package == TORCH_PACKAGE_ARM64 || !build->arch_lists[TORCH_PACKAGE_CONDA]);
  if (!torch->tag && (!arch_list || is_other_package)) {
    report_unknown_targets(selection, name, "it is not one of PyTorch's own builds");
    return;
  }
  if (!arch_list) {
    selection->workload->cuda = (Version){};
    add_issue(selection, &rule_fit_platform,
              string_format(arena, "%s has no %s", name, package_names[package]),
              "use a build for the machine's platform");
    return;
  }
  if (!torch->tag && torch->kind == TORCH_WHEEL)
    name = STRING_CONCATENATE(arena, name, "+", build->id);
  selection->workload->cuda = build->cuda;
  Program *program = add_program(selection, name, arch_list);
  program->is_torch = true;
  ADD_REASON(selection->evaluation, "the %s of %s has %s", package_names[package], name,
             arch_set_format(arena, &program->archs));
}

static void add_torch(const Selection *selection, const TorchVersion *torch) {
  Arena *arena = selection->arena;
  Workload *workload = selection->workload;
  const ProgramList *stated_programs = &workload->request->programs;
  workload->cuda = torch->cuda;
  if (torch->kind == TORCH_NO_CUDA) {
    add_issue(selection, &rule_fit_no_cuda,
              string_format(arena, "%s is built without CUDA, so it cannot use an NVIDIA GPU",
                            torch_version_format(arena, torch)),
              "use a build with CUDA support");
  } else if (!check_wheel_platform(selection, torch)) {
    workload->cuda = (Version){};
  } else if (stated_programs->count) {
    Program *program = workload_add_program(arena, workload, stated_programs->items->archs);
    program->label = torch_version_format(arena, torch);
    program->is_torch = true;
  } else {
    add_published_torch(selection, torch);
  }
}

/* Images */

static void report_unknown_image(const Selection *selection, const ContainerImage *image) {
  Arena *arena = selection->arena;
  const ImageRepository *repository = image->repository;
  const char *date = date_format(arena, catalog_get_date(selection->evaluation->catalog));
  if (repository && (!image->tag_id || string_strip_prefix(image->tag_id, "latest"))) {
    add_issue(selection, &rule_fit_unknown_build,
              string_format(arena, "the image names no release of %s", repository->id),
              "give a version as its tag");
    return;
  }
  add_issue(selection, &rule_fit_unknown_build,
            string_format(arena, "the catalog of %s has no image %s", date,
                          string_quote(arena, image->name)),
            string_format(arena, "name the image that it is built on, or add it with %s",
                          caller_format_option(arena, OPTION_CATALOG)));
}

static void add_image_programs(const Selection *selection, const ContainerImage *image) {
  const ImageTag *tag = image->tag;
  const bool is_arm64 = fit_target_is_arm64(&selection->evaluation->target);
  const char *arch_list = is_arm64 ? tag->arm64_arch_list : tag->arch_list;
  if (!arch_list && (image->repository->has_kernels || tag->arch_list)) {
    report_unknown_targets(selection, image->name,
                           is_arm64 ? "the catalog has none for arm64" : "the catalog has none");
    return;
  }
  if (image->torch) add_torch(selection, image->torch);
  if (arch_list)
    add_program(selection, image->name, arch_list)->is_optional =
        image->repository->has_optional_kernels;
  cuda_version_update_max(&selection->workload->cuda, image->cuda);
}

/* An image for one CPU architecture supplies that of a target that states none. Returns false after
 * reporting that the target has another. */
static bool check_image_platform(const Selection *selection, const ContainerImage *image) {
  FitTarget *target = &selection->evaluation->target;
  if (!target->cpu_arch) target->cpu_arch = image->cpu_architecture;
  if (!image->cpu_architecture || string_equal(image->cpu_architecture, target->cpu_arch))
    return true;
  add_issue(selection, &rule_fit_platform,
            string_format(selection->arena, "%s is built for %s, but the machine runs %s",
                          image->name, image->cpu_architecture, target->cpu_arch),
            STRING_CONCATENATE(selection->arena, "use an image for ", target->cpu_arch));
  return false;
}

static void add_image(const Selection *selection, const ContainerImage *image) {
  const FitTarget *target = &selection->evaluation->target;
  Workload *workload = selection->workload;
  const Workload *request = workload->request;
  if (!check_image_platform(selection, image)) {
    workload->image = nullptr;
    return;
  }
  if (!image->tag) report_unknown_image(selection, image);
  if (target->is_windows)
    evaluation_add_unchecked(selection->evaluation, REQUIREMENT_IMAGE,
                             "whether this Windows machine runs Linux containers");
  const bool has_binary = request->programs.count && request->programs.items->name;
  if (request->torch || has_binary) return;
  if (!workload->cuda.part_count)
    workload->cuda = image->cuda.part_count ? image->cuda : container_image_get_program_cuda(image);
  if (image->tag && !request->programs.count) add_image_programs(selection, image);
}

void evaluation_select_program(FitEvaluation *evaluation) {
  const Workload *request = evaluation->workload;
  if (!request->torch && !request->image) return;
  Workload *workload = ARENA_NEW(evaluation->arena, Workload);
  *workload = *request;
  workload->request = request;
  if (request->torch || !request->programs.count) workload->programs = (ProgramList){};
  const SourceLocation location =
      request->locations[request->torch ? REQUIREMENT_TORCH : REQUIREMENT_IMAGE];
  if (!request->cuda.part_count) workload->locations[REQUIREMENT_CUDA] = location;
  if (!request->programs.count) workload->locations[REQUIREMENT_ARCHS] = location;
  evaluation->workload = workload;
  if (request->image)
    add_image(&(Selection){evaluation, evaluation->arena, workload, REQUIREMENT_IMAGE},
              request->image);
  if (request->torch)
    add_torch(&(Selection){evaluation, evaluation->arena, workload, REQUIREMENT_TORCH},
              request->torch);
}
