/* Checks a program's toolkit against the driver and the GPU. */
#ifndef ACCEL_RULES_FIT_TOOLKIT_H
#define ACCEL_RULES_FIT_TOOLKIT_H

#include "rules/fit/evaluation.h"

extern const Rule rule_fit_toolkit, rule_fit_driver_cuda, rule_fit_minor_version;

/* Checks the toolkit and the compiled code against `driver`, treating all of the workload's files
 * as one build. */
void evaluation_check_single_build(FitEvaluation *evaluation, const Driver *driver);

#endif
