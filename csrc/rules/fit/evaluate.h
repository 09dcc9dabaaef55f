/* Runs the checks of one evaluation, with each driver that the target may have. */
#ifndef ACCEL_RULES_FIT_EVALUATE_H
#define ACCEL_RULES_FIT_EVALUATE_H

#include "rules/fit/evaluation.h"

extern const Rule rule_fit_driver_bound, rule_fit_driver_gpu, rule_fit_driver_unknown;

/* Checks every requirement except the count, which does not apply to a single GPU. */
void evaluation_run(FitEvaluation *evaluation);
/* Returns whether the workload would have no driver-dependent issue with `driver`. */
bool evaluation_accepts_driver(const FitEvaluation *evaluation, const Driver *driver);

#endif
