/* Compares the GPUs of the pools that exist together with the quotas in the user's listings. */
#ifndef ACCEL_RULES_QUOTA_H
#define ACCEL_RULES_QUOTA_H

#include "model/capacity.h"
#include "model/deployment.h"
#include "rules/context.h"

/* The totals over all inputs of one operation. Zero-initialize all members but `arena`. */
typedef struct {
  Arena *arena; /* Not released between two pools. */
  HashMap totals_by_quota;
  HashMap counted_pools;
} QuotaTotals;

/* Adds the checked `pool` to `totals`, and reports it if it makes one of them exceed its quota. */
void rules_check_quota(const RuleContext *context, QuotaTotals *totals, const Pool *pool,
                       const Capacity *capacity, DeploymentScope scope);

extern const Rule rule_quota, rule_quota_unchecked, rule_listing_incomplete;

#endif
