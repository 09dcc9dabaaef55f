#include "rules/find/find.h"

#include "rules/fit/count.h"
#include "rules/fit/hardware.h"
#include "rules/fit/machine_size.h"
#include "rules/fit/memory/total.h"
#include "rules/fit/program_cache.h"
#include "rules/fit/provider_fit.h"
#include "rules/sources.h"

static const Rule rule_find_no_offer = {
    .id = "find-no-offer",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Some valid pool meets all the requirements",
    .reason = "Each finding names a requirement that excludes the closest pools, so relaxing it "
              "would produce an offer.",
    .sources = {FIT_MANUAL},
};

/* Candidates are sorted smallest first, so `earlier` is closer unless `rule` concerns an amount or
 * a capability. */
static bool is_closer_match(const Workload *workload, const Rule *rule, const Candidate *later,
                            const Candidate *earlier) {
  if (rule == &rule_fit_memory)
    return later->gpu_memory.nominal_mib > earlier->gpu_memory.nominal_mib;
  if (rule == &rule_fit_total_memory)
    return candidate_get_job_memory_mib(later, workload) >
           candidate_get_job_memory_mib(earlier, workload);
  if (rule == &rule_fit_capability || rule == &rule_fit_feature)
    return later->capability > earlier->capability;
  if (rule == &rule_fit_vcpus) return later->machine->vcpu_count > earlier->machine->vcpu_count;
  if (rule == &rule_fit_ram) return later->machine->ram_mib > earlier->machine->ram_mib;
  return rule == &rule_fit_count &&
         candidate_get_job_gpu_count(later) > candidate_get_job_gpu_count(earlier);
}

static void report_closest_candidate(RuleContext *context, const Candidate *candidate,
                                     const Finding *cause) {
  const Machine *machine = candidate->machine;
  const char *partition = candidate->offer->capacity->partition_size;
  findings_add(context->findings, &rule_find_no_offer, (SourceLocation){},
               "excluded %d x %s%s%s on %s (%s): %s", machine->gpu_count, machine->chip_id,
               partition ? " " : "", partition ? partition : "", machine->name,
               candidate->offer->capacity->provider->name, cause->message);
  if (candidate->error_count == 1)
    findings_set_hint(context->findings, "it meets every other requirement");
  else
    findings_set_hint(context->findings, "every pool fails at least %zu requirements",
                      candidate->error_count);
}

/* Reports why the closest of the sorted `candidates` were rejected. */
static void report_no_offer(RuleContext *context, const Workload *workload,
                            const CandidateArray *candidates) {
  size_t min_error_count = SIZE_MAX;
  for (size_t i = 0; i < candidates->count; i++)
    if (candidates->items[i].error_count < min_error_count)
      min_error_count = candidates->items[i].error_count;
  if (!candidates->count)
    findings_add(context->findings, &rule_find_no_offer, (SourceLocation){},
                 "the catalog has no GPU available%s%s on %s",
                 context->default_region ? " in " : "",
                 context->default_region ? context->default_region : "",
                 date_format(context->arena, context->as_of));
  for (const Rule *const *rule = fit_rules; *rule; rule++) {
    const Candidate *closest = nullptr;
    for (size_t i = 0; i < candidates->count; i++) {
      const Candidate *candidate = &candidates->items[i];
      if (candidate->error_count == min_error_count && candidate_find_error(candidate, *rule) &&
          (!closest || is_closer_match(workload, *rule, candidate, closest)))
        closest = candidate;
    }
    if (closest) report_closest_candidate(context, closest, candidate_find_error(closest, *rule));
  }
}

StringList find_list_provider_names(Arena *arena) {
  StringList names = {};
  PROVIDER_FOREACH (provider)
    if (provider_get_fit(provider)->offer_source) *ARRAY_PUSH(arena, &names) = provider->name;
  return names;
}

static CandidateArray list_sorted_candidates(const CandidateSearch *search,
                                             ProviderArray searched_providers) {
  CandidateArray candidates = {};
  for (size_t i = 0; i < searched_providers.count; i++) {
    const OfferSource *source = provider_get_fit(searched_providers.items[i])->offer_source;
    if (source) candidates_add_from_source(&candidates, search, source);
  }
  candidates_sort(&candidates);
  return candidates;
}

CandidateArray find_offers(RuleContext *context, const Workload *workload,
                           ProviderArray searched_providers, OfferCache *cache) {
  offer_cache_select(cache, context, workload);
  CandidateSearch search = {context,
                            workload,
                            cache,
                            .omits_failures = true,
                            .program_cache = &(ProgramCache){.arena = context->arena},
                            .scratch_arena = arena_new_child(context->arena)};
  const CandidateArray offers = list_sorted_candidates(&search, searched_providers);
  if (offers.count) return offers;
  search.omits_failures = false;
  search.program_cache = nullptr;
  const CandidateArray failures = list_sorted_candidates(&search, searched_providers);
  report_no_offer(context, workload, &failures);
  return offers;
}

static const Rule rule_find_placeholder = {
    .id = "find-placeholder",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The placeholders of a rendered offer are replaced before use",
    .reason = "Some dialects require a cluster or a farm, and some machines require a reservation, "
              "but an offer has none.",
    .sources = {FIT_MANUAL},
};

const Pool *offer_fill_placeholders(RuleContext *context, const Candidate *candidate,
                                    const char *format_name) {
  const OfferSource *source = candidate->source;
  if (!source->add_placeholders) return candidate->offer->pool;
  Pool *pool = pool_copy(context->arena, candidate->offer->pool);
  StringList placeholders = source->add_placeholders(context->arena, pool, format_name);
  if (placeholders.count)
    findings_add(context->findings, &rule_find_placeholder, (SourceLocation){},
                 "replace %s with your own",
                 string_list_format_series(context->arena, &placeholders, "and"));
  return pool;
}

const Rule *const find_rules[] = {&rule_find_no_offer, &rule_find_placeholder, nullptr};
