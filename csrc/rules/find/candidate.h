/* A pool that `find` has checked with the provider's rules and the fit rules. */
#ifndef ACCEL_RULES_FIND_CANDIDATE_H
#define ACCEL_RULES_FIND_CANDIDATE_H

#include "rules/find/offer_cache.h"
#include "rules/fit/fit.h"
#include "rules/prices.h"

/* A valid pool, whether or not the workload runs on it. */
typedef struct {
  const OfferSource *source;
  CheckedOffer *offer;
  const char *driver_name; /* DriverOption.name, or nullptr. */
  const char *note;        /* OfferTemplate.note. */
  const char *size_note;   /* OfferTemplate.size_note. */
  const Machine *machine;  /* The smallest machine type that the pool may launch. */
  PoolPrice price;    /* Of `machine`. Its date is 0 if it is unknown, and for VERDICT_FAILS. */
  Usd max_hourly_usd; /* Of any machine type that the pool may launch; set with `price`. */
  GpuMemory gpu_memory;
  int capability;
  Date gpu_end_date; /* Set if the provider removes the GPU within a year. */
  Verdict verdict;
  Findings findings; /* From the provider's rules and the fit rules. */
  size_t error_count;
  size_t warning_count;
  size_t insertion_index; /* In the order of the providers and their templates. */
} Candidate;

typedef ARRAY(Candidate) CandidateArray;

/* Returns how many GPUs one job can get. On a partitioned pool it gets one partition. */
int candidate_get_job_gpu_count(const Candidate *candidate);
/* Returns the usable memory of the GPUs that a job of `workload` gets. */
int64_t candidate_get_job_memory_mib(const Candidate *candidate, const Workload *workload);
/* Returns the error of `rule` in `candidate->findings`, or nullptr. */
const Finding *candidate_find_error(const Candidate *candidate, const Rule *rule);

typedef struct {
  const RuleContext *rule_context;
  const Workload *workload;
  OfferCache *cache;
  bool omits_failures;         /* Finding out why a pool fails takes most of the time. */
  ProgramCache *program_cache; /* Set with `omits_failures`. */
  Arena *scratch_arena;        /* Released after each pool. */
} CandidateSearch;

/* Appends each pool of `source` with its best driver, unless it is invalid with every driver. */
void candidates_add_from_source(CandidateArray *candidates, const CandidateSearch *search,
                                const OfferSource *source);
/* Sorts by verdict, then a GPU that is ending after the others, then by ascending price with
 * unknown ones last, then by ascending size. */
void candidates_sort(CandidateArray *candidates);

/* Returns a map that describes `candidate` as an offer, without its pool. It borrows no memory. The
 * verdict must not be VERDICT_FAILS. */
Node *candidate_to_node(Arena *arena, const Candidate *candidate, const Workload *workload);

#endif
