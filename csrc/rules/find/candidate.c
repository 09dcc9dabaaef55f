#include "rules/find/candidate.h"

#include <stdlib.h>

#include "base/number.h"
#include "rules/fit/evaluate.h"

/* `offer` must have a capacity. */
static void evaluate_candidate(const CandidateSearch *search, CheckedOffer *offer,
                               Candidate *candidate) {
  RuleContext context = *search->rule_context;
  const Capacity *capacity = offer->capacity;
  *candidate = (Candidate){.offer = offer, .findings = {.arena = context.arena}};
  context.findings = &candidate->findings;
  LIST_FOREACH (Finding, finding, offer->findings)
    *ARRAY_PUSH(context.arena, context.findings) = *finding;
  context.arena = search->scratch_arena;
  FitContext fit = {.rule_context = &context,
                    .workload = search->workload,
                    .omits_hints = true,
                    .omits_failures = search->omits_failures,
                    .program_cache = search->program_cache};
  fit_evaluate_pool(&fit, offer->pool, capacity, true);
  arena_release(search->scratch_arena, (ArenaMark){});
  candidate->verdict = fit.verdict;
  candidate->machine = capacity->machines.items;
  candidate->gpu_memory = capacity_get_gpu_memory(context.catalog, capacity, candidate->machine);
  candidate->capability =
      catalog_find_chip(context.catalog, candidate->machine->chip_id)->capability;
  for (size_t i = 0; i < candidate->findings.count; i++) {
    candidate->error_count += candidate->findings.items[i].severity == ACCEL_SEVERITY_ERROR;
    candidate->warning_count += candidate->findings.items[i].severity == ACCEL_SEVERITY_WARNING;
  }
}

static bool has_uncertain_driver(const Candidate *candidate) {
  for (size_t i = 0; i < candidate->findings.count; i++)
    if (candidate->findings.items[i].rule == &rule_fit_driver_unknown) return true;
  return false;
}

static bool is_better_candidate(const Workload *workload, const Candidate *a, const Candidate *b) {
  if (a->verdict != b->verdict) return a->verdict < b->verdict;
  if (a->error_count != b->error_count) return a->error_count < b->error_count;
  if (a->warning_count != b->warning_count) return a->warning_count < b->warning_count;
  /* Of two drivers that may be too old, the newer is more likely to work. */
  return has_uncertain_driver(b) && !workload->max_driver.part_count &&
         a->offer->capacity->driver.min_branch > b->offer->capacity->driver.min_branch;
}

/* Evaluates the pool with each driver; the first one wins a tie. Returns false if none is valid. */
static bool select_best_driver(const CandidateSearch *search, const SourceOffers *offers,
                               size_t template_index, Candidate *best) {
  const DriverOptionList drivers = offers->templates.items[template_index].driver_options;
  bool has_best = false;
  for (size_t i = 0; i == 0 || i < drivers.count; i++) {
    CheckedOffer *offer = offer_cache_get_offer(search->cache, offers, template_index, i);
    if (!offer->capacity) continue;
    Candidate candidate;
    evaluate_candidate(search, offer, &candidate);
    if (has_best && !is_better_candidate(search->workload, &candidate, best)) continue;
    *best = candidate;
    best->driver_name = drivers.count ? drivers.items[i].name : nullptr;
    has_best = true;
    if (best->verdict == VERDICT_RUNS && !best->warning_count) break;
  }
  return has_best;
}

const Finding *candidate_find_error(const Candidate *candidate, const Rule *rule) {
  for (size_t i = 0; i < candidate->findings.count; i++) {
    const Finding *finding = &candidate->findings.items[i];
    if (finding->rule == rule && finding->severity == ACCEL_SEVERITY_ERROR) return finding;
  }
  return nullptr;
}

static void add_size_errors(Candidate *candidate, const OfferTemplate *offer_template) {
  LIST_FOREACH (OfferError, error, offer_template->size_errors) {
    if (candidate_find_error(candidate, error->rule)) continue;
    findings_add(&candidate->findings, error->rule, (SourceLocation){}, "%s", error->message);
    candidate->error_count++;
    candidate->verdict = VERDICT_FAILS;
  }
}

/* The candidates that fail have no price, so that they stay sorted by size. */
static void set_price(const RuleContext *context, Candidate *candidate) {
  if (candidate->verdict == VERDICT_FAILS || !context->default_region) return;
  const Capacity *capacity = candidate->offer->capacity;
  candidate->price =
      pool_get_machine_price(context, candidate->offer->pool, capacity, candidate->machine);
  candidate->max_hourly_usd =
      pool_get_price(context, candidate->offer->pool, capacity).max_hourly_usd;
}

void candidates_add_from_source(CandidateArray *candidates, const CandidateSearch *search,
                                const OfferSource *source) {
  const RuleContext *context = search->rule_context;
  const SourceOffers offers = offer_cache_get_source(search->cache, source);
  for (size_t i = 0; i < offers.templates.count; i++) {
    const OfferTemplate *offer_template = &offers.templates.items[i];
    Candidate candidate = {};
    if (!select_best_driver(search, &offers, i, &candidate)) continue;
    add_size_errors(&candidate, offer_template);
    if (search->omits_failures && candidate.verdict == VERDICT_FAILS) continue;
    set_price(context, &candidate);
    if (offer_template->gpu_removal_date <= context->as_of + DATE_ONE_YEAR)
      candidate.gpu_end_date = offer_template->gpu_removal_date;
    candidate.source = source;
    candidate.note = offer_template->note;
    candidate.size_note = offer_template->size_note;
    candidate.insertion_index = candidates->count;
    *ARRAY_PUSH(context->arena, candidates) = candidate;
  }
}

/* Returns the memory of all the machine's GPUs. They are allocated together, so a partition counts
 * once per GPU; otherwise one partition on a machine with eight large GPUs would rank above one
 * small GPU. */
static int64_t get_total_memory_mib(const Candidate *candidate) {
  return candidate->machine->gpu_count * candidate->gpu_memory.usable_mib;
}

int candidate_get_job_gpu_count(const Candidate *candidate) {
  return candidate->offer->capacity->partition_size ? 1 : candidate->machine->gpu_count;
}

int64_t candidate_get_job_memory_mib(const Candidate *candidate, const Workload *workload) {
  int64_t gpu_count = candidate_get_job_gpu_count(candidate);
  if (workload->gpu_count && workload->gpu_count < gpu_count) gpu_count = workload->gpu_count;
  return gpu_count * candidate->gpu_memory.usable_mib;
}

static Usd get_ranking_price(const Candidate *candidate) {
  return candidate->price.date ? candidate->price.max_hourly_usd : INT64_MAX;
}

static int compare_by_rank(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  const int64_t differences[] = {(int64_t)a->verdict - (int64_t)b->verdict,
                                 (a->gpu_end_date != 0) - (b->gpu_end_date != 0),
                                 get_ranking_price(a) - get_ranking_price(b),
                                 get_total_memory_mib(a) - get_total_memory_mib(b),
                                 (int64_t)a->warning_count - (int64_t)b->warning_count,
                                 a->machine->gpu_count - b->machine->gpu_count,
                                 a->machine->vcpu_count - b->machine->vcpu_count,
                                 (int64_t)a->insertion_index - (int64_t)b->insertion_index};
  for (size_t i = 0; i < COUNT_OF(differences); i++)
    if (differences[i]) return differences[i] < 0 ? -1 : 1;
  return 0;
}

void candidates_sort(CandidateArray *candidates) {
  if (candidates->count)
    qsort(candidates->items, candidates->count, sizeof(Candidate), compare_by_rank);
}

static void add_notes(Arena *arena, Node *notes, const Candidate *candidate) {
  if (candidate->note) node_append(notes, node_new_string(arena, candidate->note));
  if (candidate->size_note) node_append(notes, node_new_string(arena, candidate->size_note));
  if (candidate->machine->is_arm)
    node_append(notes, node_new_string(arena, "this machine has Arm processors"));
  for (size_t i = 0; i < candidate->findings.count; i++)
    if (candidate->findings.items[i].severity == ACCEL_SEVERITY_WARNING)
      node_append(notes, node_new_string(arena, candidate->findings.items[i].message));
}

static void add_price(Arena *arena, Node *map, const Candidate *candidate) {
  const PoolPrice *price = &candidate->price;
  if (!price->date) return;
  price_add_amount(arena, map, "hourly_usd", price->max_hourly_usd);
  if (candidate->max_hourly_usd > price->max_hourly_usd)
    price_add_amount(arena, map, "max_hourly_usd", candidate->max_hourly_usd);
  node_add_string(arena, map, "market", price->scope.market);
  node_add_string(arena, map, "region", price->scope.region);
  node_add_string(arena, map, "price_date", date_format(arena, price->date));
}

Node *candidate_to_node(Arena *arena, const Candidate *candidate, const Workload *workload) {
  /* The memory and the count fit in the candidate, so their product cannot overflow. */
  int64_t required_mib =
      (workload->memory_bytes + MIB - 1) / MIB * (workload->gpu_count ? workload->gpu_count : 1);
  const int64_t total_mib = (workload->total_memory_bytes + MIB - 1) / MIB;
  if (total_mib > required_mib) required_mib = total_mib;
  Node *map = node_new(arena, NODE_MAP);
  const Machine *machine = candidate->machine;
  node_add_string(arena, map, "provider", candidate->offer->capacity->provider->name);
  node_add_string(arena, map, "gpu", machine->chip_id);
  node_add_integer(arena, map, "count", machine->gpu_count);
  node_add_string(arena, map, "machine", machine->name);
  node_add_string(arena, map, "verdict", verdict_get_name(candidate->verdict));
  node_add_string(arena, map, "accelerator", machine->accelerator_name);
  node_add_string(arena, map, "partition", candidate->offer->capacity->partition_size);
  if (machine->fraction_denominator)
    node_add_integer(arena, map, "fraction", machine->fraction_denominator);
  node_add_string(arena, map, "driver", candidate->driver_name);
  node_add_integer(arena, map, "usable_mib", candidate->gpu_memory.usable_mib);
  if (total_mib)
    node_add_integer(arena, map, "total_mib", candidate_get_job_memory_mib(candidate, workload));
  node_add_integer(arena, map, "surplus_mib", get_total_memory_mib(candidate) - required_mib);
  if (candidate->gpu_end_date)
    node_add_string(arena, map, "ends", date_format(arena, candidate->gpu_end_date));
  add_price(arena, map, candidate);
  add_notes(arena, node_add_list(arena, map, "notes"), candidate);
  return map;
}
