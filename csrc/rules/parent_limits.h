/* Compares the GPUs of the pools of one parent, such as a cluster, with its resource limits. */
#ifndef ACCEL_RULES_PARENT_LIMITS_H
#define ACCEL_RULES_PARENT_LIMITS_H

#include "model/capacity.h"
#include "model/deployment.h"
#include "rules/context.h"

/* Adds the checked `pool` to its parent's total, and reports it if that exceeds the limit. */
void rules_check_parent_limit(RuleContext *context, const Pool *pool, const Capacity *capacity,
                              DeploymentScope scope);

#endif
