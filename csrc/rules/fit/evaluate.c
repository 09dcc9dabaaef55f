#include "rules/fit/evaluate.h"

#include "base/caller.h"
#include "model/driver_version.h"
#include "rules/fit/builds.h"
#include "rules/fit/hardware.h"
#include "rules/fit/program_cache.h"
#include "rules/fit/provider_fit.h"
#include "rules/programs/container.h"
#include "rules/programs/selection.h"
#include "rules/sources.h"

const Rule rule_fit_driver_gpu = {
    .id = "fit-driver-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The driver supports the GPU",
    .reason = "A driver does not support GPUs released after it, and NVIDIA ends each "
              "architecture's support with an announced branch.",
    .sources = {"NVIDIA/open-gpu-kernel-modules: README.md", "NVIDIA's Unix deprecation schedule"},
};

static void check_driver_supports_gpu(FitEvaluation *evaluation, const Driver *driver) {
  DriverSupport support =
      fit_target_get_driver_support(evaluation->catalog, &evaluation->target, driver);
  if (evaluation->target.is_probed || support == DRIVER_SUPPORTED) return;
  Verdict verdict = support == DRIVER_POSSIBLY_TOO_OLD ? VERDICT_MAY_RUN : VERDICT_FAILS;
  FitIssue *issue = evaluation_add_driver_issue(evaluation, &rule_fit_driver_gpu, verdict,
                                                REQUIREMENT_MIN_DRIVER);
  if (!issue) return;
  issue->message = driver_support_format(evaluation->arena, support, driver, &evaluation->target);
  const Pool *pool = evaluation->target.pool; /* Its own rule has reported the same warning. */
  issue->is_suppressed |= pool && provider_get_fit(pool->provider)->describes_existing_machines;
}

const Rule rule_fit_driver_bound = {
    .id = "fit-driver-bound",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The driver is between the workload's min_driver and max_driver",
    .reason = "Some programs reject an old driver, and some fail on a new one. A branch as a bound "
              "includes all its releases.",
    .sources = {FIT_MANUAL},
};

/* `direction` is -1 if `bound` is a minimum and 1 if it is a maximum. */
static Verdict get_bound_verdict(Catalog *catalog, const Driver *driver, Version bound,
                                 int direction) {
  int branch_difference = driver->branch - driver_get_branch(catalog, bound);
  if (branch_difference) return branch_difference * direction > 0 ? VERDICT_FAILS : VERDICT_RUNS;
  if (bound.part_count == 1 && (direction > 0 || bound.parts[0] == driver->branch))
    return VERDICT_RUNS;
  if (!driver->release.part_count) return VERDICT_MAY_RUN;
  bool is_out_of_bounds = version_compare_common_parts(driver->release, bound) * direction > 0;
  /* A later release may reach a minimum or exceed a maximum. */
  if (driver->allows_later_release && is_out_of_bounds == (direction < 0)) return VERDICT_MAY_RUN;
  return is_out_of_bounds ? VERDICT_FAILS : VERDICT_RUNS;
}

static void check_driver_bound(FitEvaluation *evaluation, const Driver *driver,
                               Requirement requirement, Version bound) {
  Arena *arena = evaluation->arena;
  bool is_minimum = requirement == REQUIREMENT_MIN_DRIVER;
  if (!bound.part_count) return;
  if (!driver->branch) {
    evaluation_add_unchecked(evaluation, requirement,
                             "the desktop release that this driver matches");
    return;
  }
  Verdict verdict = get_bound_verdict(evaluation->catalog, driver, bound, is_minimum ? -1 : 1);
  if (verdict == VERDICT_RUNS) {
    ADD_REASON(evaluation, "%s is no %s than %s", driver_format_subject(arena, driver),
               is_minimum ? "older" : "newer", driver_version_format(arena, bound));
    return;
  }
  FitIssue *issue =
      evaluation_add_driver_issue(evaluation, &rule_fit_driver_bound, verdict, requirement);
  if (issue)
    issue->message =
        string_format(arena, "%s %s %s than %s, the %s that the workload supports",
                      driver_format_subject(arena, driver),
                      verdict == VERDICT_FAILS ? "is" : "may be", is_minimum ? "older" : "newer",
                      driver_version_format(arena, bound), is_minimum ? "oldest" : "newest");
}

static void check_program(FitEvaluation *evaluation, const Driver *driver) {
  const size_t issue_count = evaluation->issues.count;
  const Driver loaded_driver = evaluation_check_container(evaluation, driver);
  const bool is_driver_assumed = evaluation->issues.count > issue_count;
  const size_t reason_count = evaluation->success_reasons.count;
  evaluation_check_builds(evaluation, &loaded_driver);
  if (is_driver_assumed) evaluation->success_reasons.count = reason_count;
}

static void check_driver(FitEvaluation *evaluation, const Driver *driver) {
  check_driver_supports_gpu(evaluation, driver);
  check_program(evaluation, driver);
  check_driver_bound(evaluation, driver, REQUIREMENT_MIN_DRIVER, evaluation->workload->min_driver);
  check_driver_bound(evaluation, driver, REQUIREMENT_MAX_DRIVER, evaluation->workload->max_driver);
}

/* Returns a score-only evaluation of the driver-dependent requirements with `driver`. */
static FitEvaluation score_driver(const FitEvaluation *evaluation, const Driver *driver) {
  FitEvaluation score = evaluation_make(evaluation->fit, evaluation->workload, evaluation->target);
  score.is_score_only = true;
  check_driver(&score, driver);
  return score;
}

bool evaluation_accepts_driver(const FitEvaluation *evaluation, const Driver *driver) {
  return !score_driver(evaluation, driver).driver_penalty;
}

const Rule rule_fit_driver_unknown = {
    .id = "fit-driver-unknown",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The workload runs on each driver that the target may have",
    .reason = "If the driver is not specified, or depends on an unspecified GKE version, accel "
              "evaluates each possible branch.",
    .sources = {FIT_MANUAL},
};

/* Returns the hint for an uncertain driver. `best_branch` is the oldest branch with the lowest
 * penalty. */
static const char *get_unknown_driver_hint(const FitEvaluation *evaluation, int best_branch) {
  const Capacity *capacity = evaluation->target.capacity;
  if (!capacity)
    return evaluation->target.is_probed
               ? "add the output of `nvidia-smi` or, on a Jetson, `jetson_release`"
               : string_format(
                     evaluation->arena, "specify the driver, as in %s or %s",
                     caller_format_option_value(evaluation->arena, OPTION_DRIVER, "r580"),
                     caller_format_option_value(evaluation->arena, OPTION_DRIVER, "jetpack:6.2"));
  if (capacity->driver.selection == DRIVER_USER_INSTALLED || capacity->is_customer_managed)
    return "the provider installs no driver here; install one of those";
  const ProviderFit *provider_fit = provider_get_fit(capacity->provider);
  return provider_fit->get_uncertain_driver_hint
             ? provider_fit->get_uncertain_driver_hint(capacity, evaluation->workload, best_branch)
             : nullptr;
}

static void check_possible_drivers(FitEvaluation *evaluation) {
  const DriverArray *drivers = &evaluation->target.possible_drivers;
  const Driver *first_best_driver = drivers->items, *last_best_driver = first_best_driver,
               *last_driver = &drivers->items[drivers->count - 1];
  FitEvaluation best_score = {};
  bool has_differing_penalties = false;
  for (const Driver *driver = first_best_driver; drivers->count > 1 && driver <= last_driver;
       driver++) {
    FitEvaluation score = score_driver(evaluation, driver);
    has_differing_penalties |= driver != drivers->items && score.penalty != best_score.penalty;
    /* An image admits only some older branches, so the range starts again after a gap. */
    if (driver == drivers->items || score.penalty < best_score.penalty ||
        (score.penalty == best_score.penalty && last_best_driver + 1 != driver))
      first_best_driver = driver, best_score = score;
    if (score.penalty == best_score.penalty) last_best_driver = driver;
  }
  /* A success is reported with the oldest driver that passes, and a failure with the closest
   * driver. */
  Version max_driver = evaluation->workload->max_driver;
  bool is_too_new = max_driver.part_count && first_best_driver->branch > max_driver.parts[0];
  check_driver(evaluation,
               best_score.penalty && !is_too_new ? last_best_driver : first_best_driver);
  if (!has_differing_penalties || best_score.verdict == VERDICT_FAILS) return;
  FitIssue *issue =
      evaluation_add_issue(evaluation, &rule_fit_driver_unknown, VERDICT_MAY_RUN, REQUIREMENT_CUDA);
  if (!issue) return;
  issue->message = string_format(
      evaluation->arena, "the driver may be any from %s, and the workload runs best on %s",
      driver_format_range(evaluation->arena, drivers->items, last_driver, false),
      driver_format_range(evaluation->arena, first_best_driver, last_best_driver,
                          last_best_driver == last_driver));
  issue->hint = get_unknown_driver_hint(evaluation, first_best_driver->branch);
}

/* If it comes to depend on another member of the target, program_cache.c must compare that. */
static void check_program_and_drivers(FitEvaluation *evaluation) {
  evaluation_select_program(evaluation);
  evaluation_check_platform(evaluation);
  evaluation_check_library_path(evaluation);
  check_possible_drivers(evaluation);
}

void evaluation_run(FitEvaluation *evaluation) {
  evaluation->omits_failures = evaluation->fit->omits_failures;
  evaluation_check_memory(evaluation);
  evaluation_check_capabilities(evaluation);
  if (evaluation->omits_failures && evaluation->verdict == VERDICT_FAILS) return;
  if (evaluation->fit->program_cache)
    program_cache_run_check(evaluation->fit->program_cache, evaluation, check_program_and_drivers);
  else
    check_program_and_drivers(evaluation);
  if (evaluation->workload->is_incomplete) verdict_merge(&evaluation->verdict, VERDICT_MAY_RUN);
}
