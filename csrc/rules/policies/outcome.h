/* Reports the outcome of a policy. */
#ifndef ACCEL_RULES_POLICIES_OUTCOME_H
#define ACCEL_RULES_POLICIES_OUTCOME_H

#include "rules/policies.h"

/* Adds the finding of `outcome`. `subject_location` is that of its pool or job; for a policy over
 * all of them it is zero, and the finding is at the policy's declaration. */
Finding *policy_report_outcome(Findings *findings, const PolicyOutcome *outcome,
                               SourceLocation subject_location);

extern const Rule rule_unchecked_policy;

#endif
