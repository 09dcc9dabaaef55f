/* The values that GKE gives a node pool's omitted settings, and the canonical form of the others.
 */
#ifndef ACCEL_PROVIDERS_GKE_CHANGES_DEFAULTS_H
#define ACCEL_PROVIDERS_GKE_CHANGES_DEFAULTS_H

#include "model/capacity.h"
#include "providers/gke/fields.h"
#include "rules/context.h"

/* The fields whose default depends on other fields. */
constexpr FieldSet GKE_DEPENDENT_DEFAULT_FIELDS = FIELD(DRIVER) | FIELD(DISK_TYPE) |
                                                  FIELD(LOCATION_POLICY) | FIELD(UPGRADE_STRATEGY) |
                                                  FIELD(MAX_SURGE) | FIELD(MAX_UNAVAILABLE);

/* Implements ProviderChanges.apply_defaults. */
void gke_apply_effective_defaults(RuleContext *context, Pool *pool, const Capacity *capacity);

#endif
