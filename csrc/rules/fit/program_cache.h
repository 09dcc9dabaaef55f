/* The outcomes of one workload's program and driver checks. Many of the pools that `find` evaluates
 * differ only in the number or the share of their GPUs, which these checks ignore. */
#ifndef ACCEL_RULES_FIT_PROGRAM_CACHE_H
#define ACCEL_RULES_FIT_PROGRAM_CACHE_H

#include "rules/fit/evaluation.h"

struct ProgramCache {
  Arena *arena;
  ARRAY(FitEvaluation) evaluations; /* Initially empty. */
};

/* Has the effect of `check(evaluation)`, but calls it only for the first of several equivalent
 * targets. The target must be a pool's, with no source locations or suppressions, and must not have
 * failed. Its FitContext must omit hints and have no result arena. */
void program_cache_run_check(ProgramCache *cache, FitEvaluation *evaluation,
                             void (*check)(FitEvaluation *evaluation));

#endif
