/* The form of a pool that is the same in every dialect. */
#ifndef ACCEL_OPERATIONS_PROJECT_EFFECTIVE_POOL_H
#define ACCEL_OPERATIONS_PROJECT_EFFECTIVE_POOL_H

#include "rules/engine.h"

/* The fields that a provider derives from each other. */
constexpr FieldSet MUTUALLY_DERIVED_FIELDS = FIELD(GPU) | FIELD(COUNT) | FIELD(MACHINE);

/* Returns a copy of the checked `pool` with the provider's defaults and with chip ids as GPU names.
 * A derived field that cannot be determined is among its `unusable_fields`. */
Pool *effective_pool_build(RuleContext *context, const Pool *pool, const Capacity *capacity,
                           bool is_valid);

#endif
