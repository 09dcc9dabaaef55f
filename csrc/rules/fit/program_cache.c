#include "rules/fit/program_cache.h"

static bool are_versions_identical(Version a, Version b) {
  return a.part_count == b.part_count && memcmp(a.parts, b.parts, sizeof a.parts) == 0;
}

static bool are_drivers_equal(const Driver *a, const Driver *b) {
  return a->branch == b->branch && are_versions_identical(a->release, b->release) &&
         a->allows_later_release == b->allows_later_release &&
         are_versions_identical(a->cuda_version, b->cuda_version) &&
         a->is_cuda_unconfirmed == b->is_cuda_unconfirmed && a->uses_compat == b->uses_compat &&
         a->jetpack == b->jetpack;
}

static bool are_targets_equivalent(const FitTarget *a, const FitTarget *b) {
  if (!a->chip || a->chip != b->chip || a->pool->provider != b->pool->provider ||
      !string_equal(a->cpu_arch, b->cpu_arch) || a->is_windows != b->is_windows ||
      a->first_mig_driver.part_count || b->first_mig_driver.part_count ||
      a->possible_drivers.count != b->possible_drivers.count)
    return false;
  for (size_t i = 0; i < a->possible_drivers.count; i++)
    if (!are_drivers_equal(&a->possible_drivers.items[i], &b->possible_drivers.items[i]))
      return false;
  return true;
}

static const FitEvaluation *get_or_run_check(ProgramCache *cache, const FitEvaluation *evaluation,
                                             void (*check)(FitEvaluation *evaluation)) {
  LIST_FOREACH (FitEvaluation, cached, cache->evaluations)
    if (are_targets_equivalent(&cached->target, &evaluation->target)) return cached;
  FitEvaluation outcome =
      evaluation_make(evaluation->fit, evaluation->workload, evaluation->target);
  outcome.arena = cache->arena;
  outcome.omits_failures = evaluation->omits_failures;
  outcome.target.possible_drivers = (DriverArray){};
  LIST_FOREACH (Driver, driver, evaluation->target.possible_drivers)
    *ARRAY_PUSH(cache->arena, &outcome.target.possible_drivers) = *driver;
  check(&outcome);
  FitEvaluation *cached = ARRAY_PUSH(cache->arena, &cache->evaluations);
  *cached = outcome;
  return cached;
}

void program_cache_run_check(ProgramCache *cache, FitEvaluation *evaluation,
                             void (*check)(FitEvaluation *evaluation)) {
  /* An image's checks depend on the pool's other fields too. */
  if (evaluation->workload->image) {
    check(evaluation);
    return;
  }
  const FitEvaluation *outcome = get_or_run_check(cache, evaluation, check);
  evaluation->workload = outcome->workload;
  verdict_merge(&evaluation->verdict, outcome->verdict);
  evaluation->penalty += outcome->penalty;
  evaluation->driver_penalty += outcome->driver_penalty;
  LIST_FOREACH (FitIssue, issue, outcome->issues)
    *ARRAY_PUSH(evaluation->arena, &evaluation->issues) = *issue;
}
