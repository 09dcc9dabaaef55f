/* Determines the one Region of the stack that a rendered template creates. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_STACK_REGION_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_STACK_REGION_H

#include "mapping/output_format.h"

/* Sets `*name` to the Region of `pools`, or to nullptr if it is absent or unknown. Returns false,
 * after one error, if they need several stacks. */
bool cloudformation_resolve_stack_region(WriteContext *context, const PoolList *pools,
                                         const char **name);

extern const Rule rule_implied_region;

#endif
