/* Suggests replacements for a GPU name that a provider does not have. */
#ifndef ACCEL_RULES_GPU_NAMES_H
#define ACCEL_RULES_GPU_NAMES_H

#include "base/strings.h"
#include "document/findings.h"

/* Set `query`, zero the other members, then add each of the provider's names as a candidate. */
typedef struct {
  const char *query;
  const char *query_without_vendor;
  StringList model_matches;  /* Candidates that differ only in case, vendor prefixes or a suffix. */
  bool has_same_model_match; /* One of `model_matches` does not differ by a suffix. */
  StringList candidates;
} GpuNameMatcher;

typedef struct {
  const char *hint; /* "use a or b", "the closest match is a" or "PROVIDER has a, b and c". */
  const char *replacement; /* nullptr unless exactly one candidate names the same model. */
  FixSafety safety;        /* FIX_SAFE if `replacement` is another spelling of the same model. */
} GpuNameSuggestion;

void gpu_name_matcher_add_candidate(Arena *arena, GpuNameMatcher *matcher, const char *name,
                                    const char *chip_id);
GpuNameSuggestion gpu_name_matcher_get_suggestion(Arena *arena, const GpuNameMatcher *matcher,
                                                  const char *provider_name);

#endif
