/* The values that Deadline Cloud gives to the settings that a fleet omits. */
#ifndef ACCEL_PROVIDERS_DEADLINE_CHANGES_DEFAULTS_H
#define ACCEL_PROVIDERS_DEADLINE_CHANGES_DEFAULTS_H

#include "model/capacity.h"
#include "rules/context.h"

/* Implements ProviderChanges.apply_defaults. */
void deadline_apply_service_defaults(RuleContext *context, Pool *pool, const Capacity *capacity);

#endif
