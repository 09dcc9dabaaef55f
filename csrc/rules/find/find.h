/* Finds the valid pools on which a workload runs. */
#ifndef ACCEL_RULES_FIND_FIND_H
#define ACCEL_RULES_FIND_FIND_H

#include "rules/find/candidate.h"

typedef ARRAY(const Provider *) ProviderArray;

extern const Rule *const find_rules[];

/* Returns the names of the providers that have offers. */
StringList find_list_provider_names(Arena *arena);

/* Returns the pools of `searched_providers` on which `workload` runs or may run, best first. If
 * there is none, `context->findings` gets the causes. The result borrows from `cache`. */
CandidateArray find_offers(RuleContext *context, const Workload *workload,
                           ProviderArray searched_providers, OfferCache *cache);

/* Returns a copy of the pool of `candidate`, with a placeholder for each user-specific name that
 * the output format `format_name` requires. Adds a note that lists the placeholders. */
const Pool *offer_fill_placeholders(RuleContext *context, const Candidate *candidate,
                                    const char *format_name);

#endif
