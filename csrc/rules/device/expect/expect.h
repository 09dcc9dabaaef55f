/* The boot check: compares a probed machine with the machines that a pool would launch. */
#ifndef ACCEL_RULES_DEVICE_EXPECT_EXPECT_H
#define ACCEL_RULES_DEVICE_EXPECT_EXPECT_H

#include "model/capacity.h"
#include "model/device.h"
#include "rules/context.h"

/* Adds an error for each difference, and a note for each property that could not be compared. */
void snapshot_compare_with_pool(RuleContext *rule_context, const Snapshot *snapshot,
                                const Pool *pool, const Capacity *capacity);

extern const Rule *const expect_rules[];

#endif
