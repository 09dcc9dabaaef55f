/* Checks the requirements that depend only on the GPU: memory, capability and features. */
#ifndef ACCEL_RULES_FIT_HARDWARE_H
#define ACCEL_RULES_FIT_HARDWARE_H

#include "rules/fit/evaluation.h"

extern const Rule rule_fit_memory, rule_fit_capability, rule_fit_feature;

void evaluation_check_memory(FitEvaluation *evaluation);
/* Checks the workload's capability, and the capability that each of its features requires. */
void evaluation_check_capabilities(FitEvaluation *evaluation);

#endif
