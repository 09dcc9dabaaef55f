/* Selects among several builds of a library in one directory, for different CPUs or CUDA versions.
 */
#ifndef ACCEL_RULES_FIT_BUILDS_H
#define ACCEL_RULES_FIT_BUILDS_H

#include "rules/fit/evaluation.h"

extern const Rule rule_fit_platform, rule_fit_builds;

/* Checks the CPU and operating system, and removes files for other CPUs from the evaluated
 * workload. */
void evaluation_check_platform(FitEvaluation *evaluation);
/* Checks the toolkit and the compiled code of the build that is most compatible with `driver`. */
void evaluation_check_builds(FitEvaluation *evaluation, const Driver *driver);

#endif
