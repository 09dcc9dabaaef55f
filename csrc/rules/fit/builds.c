#include "rules/fit/builds.h"

#include "base/number.h"
#include "rules/fit/toolkit.h"
#include "rules/sources.h"

typedef bool (*ProgramFilter)(const Program *program, const void *filter_data);

static const Workload *filter_programs(const FitEvaluation *evaluation, ProgramFilter filter,
                                       const void *filter_data) {
  const Workload *original_workload = evaluation->workload;
  Workload *filtered_workload = ARENA_NEW(evaluation->arena, Workload);
  *filtered_workload = *original_workload;
  filtered_workload->programs = (ProgramList){};
  for (size_t i = 0; i < original_workload->programs.count; i++)
    if (filter(&original_workload->programs.items[i], filter_data))
      *ARRAY_PUSH(evaluation->arena, &filtered_workload->programs) =
          original_workload->programs.items[i];
  return filtered_workload;
}

const Rule rule_fit_platform = {
    .id = "fit-platform",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A compiled program matches the machine's processor and operating system",
    .reason =
        "Jetsons and Grace machines have Arm processors, and Windows does not load ELF files.",
    .sources = {"System V Application Binary Interface, ELF header"},
};

static bool matches_cpu(const Program *program, const void *cpu) {
  return string_equal(program->cpu_architecture, cpu);
}

void evaluation_check_platform(FitEvaluation *evaluation) {
  const FitTarget *target = &evaluation->target;
  const Program *first_program = evaluation->workload->programs.items;
  if (!first_program || !first_program->cpu_architecture) return;
  if (!target->is_windows && !target->cpu_arch) {
    ADD_REASON(evaluation, "not checked: the machine's processor, which must be %s",
               first_program->cpu_architecture);
    return;
  }
  const Workload *native_workload =
      target->is_windows ? nullptr : filter_programs(evaluation, matches_cpu, target->cpu_arch);
  if (native_workload && native_workload->programs.count) {
    evaluation->workload = native_workload;
    return;
  }
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_platform, VERDICT_FAILS, REQUIREMENT_ARCHS);
  if (!issue) return;
  const char *platform = target->is_windows ? "Windows" : target->cpu_arch;
  issue->message = string_format(
      evaluation->arena, "%s is built for %s, but the machine runs %s", first_program->name,
      target->is_windows ? "Linux" : first_program->cpu_architecture, platform);
  issue->hint = string_format(evaluation->arena, "use a build for %s", platform);
}

const Rule rule_fit_builds = {
    .id = "fit-builds",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "Each build in a directory can run",
    .reason =
        "A package with libraries for several major versions of CUDA usually loads the set that is "
        "compatible with the machine. Its files do not record this, so it may load any.",
    .sources = {FIT_MANUAL},
};

static bool matches_cuda_major(const Program *program, const void *major) {
  return !program->toolkit_version.part_count ||
         program->toolkit_version.parts[0] == *(const int *)major;
}

/* Returns the highest CUDA major version below `bound` that built a file; 0 if there is none. */
static int find_major_below(const Workload *workload, int bound) {
  int highest_major = 0;
  for (size_t i = 0; i < workload->programs.count; i++) {
    int major = workload->programs.items[i].toolkit_version.parts[0];
    if (major < bound && major > highest_major) highest_major = major;
  }
  return highest_major;
}

/* Returns whether the kernels were built by more than one CUDA major version. */
static bool has_several_builds(const Workload *workload) {
  int previous_major = 0;
  for (size_t i = 0; i < workload->programs.count; i++) {
    const Program *program = &workload->programs.items[i];
    if (!program->archs.count || !program->toolkit_version.part_count) continue;
    if (previous_major && program->toolkit_version.parts[0] != previous_major) return true;
    previous_major = program->toolkit_version.parts[0];
  }
  return false;
}

static void report_unusable_builds(FitEvaluation *evaluation, const StringList *cuda_majors,
                                   int best_major) {
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_builds, VERDICT_MAY_RUN, REQUIREMENT_CUDA);
  if (!issue) return;
  issue->message = string_format(evaluation->arena, "the files built with CUDA %s cannot run here",
                                 string_list_format_series(evaluation->arena, cuda_majors, "or"));
  issue->hint = string_format(evaluation->arena,
                              "it runs if it loads only those built with CUDA %d", best_major);
}

void evaluation_check_builds(FitEvaluation *evaluation, const Driver *driver) {
  const Workload *original_workload = evaluation->workload;
  if (original_workload->cuda.part_count || !has_several_builds(original_workload)) {
    evaluation_check_single_build(evaluation, driver);
    return;
  }
  FitEvaluation best_evaluation = {};
  StringList unusable_majors = {};
  int best_major = 0;
  for (int major = find_major_below(original_workload, INT32_MAX); major;
       major = find_major_below(original_workload, major)) {
    FitEvaluation build_evaluation =
        evaluation_make(evaluation->fit, filter_programs(evaluation, matches_cuda_major, &major),
                        evaluation->target);
    build_evaluation.is_score_only = true;
    evaluation_check_single_build(&build_evaluation, driver);
    if (workload_has_known_archs(build_evaluation.workload) &&
        (!best_major || build_evaluation.penalty < best_evaluation.penalty))
      best_major = major, best_evaluation = build_evaluation;
    if (build_evaluation.verdict == VERDICT_FAILS)
      string_list_add_unique(evaluation->arena, &unusable_majors,
                             integer_format(evaluation->arena, major));
  }
  evaluation->workload = best_evaluation.workload;
  evaluation_check_single_build(evaluation, driver);
  evaluation->workload = original_workload;
  if (unusable_majors.count && best_evaluation.verdict != VERDICT_FAILS)
    report_unusable_builds(evaluation, &unusable_majors, best_major);
}
