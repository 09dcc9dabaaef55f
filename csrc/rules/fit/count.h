/* Checks the number of GPUs that a job gets on a pool. */
#ifndef ACCEL_RULES_FIT_COUNT_H
#define ACCEL_RULES_FIT_COUNT_H

#include "rules/fit/evaluation.h"

extern const Rule rule_fit_count, rule_fit_no_device;

/* The target of `evaluation` must be a pool, and the evaluation must not be score-only. */
void evaluation_check_gpu_presence(FitEvaluation *evaluation);
void evaluation_check_gpu_count(FitEvaluation *evaluation);

#endif
