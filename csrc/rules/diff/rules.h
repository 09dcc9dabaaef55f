/* The rules of `diff` that apply to every provider. */
#ifndef ACCEL_RULES_DIFF_RULES_H
#define ACCEL_RULES_DIFF_RULES_H

#include "rules/diff/change.h"

extern const Rule rule_ambiguous_pool, rule_not_compared, rule_assumed_unchanged;
/* Terminated by nullptr. */
extern const Rule *const diff_rules[];

/* Returns the pool for a message: `node pool "serve"`. */
const char *diff_describe_pool(Arena *arena, const Pool *pool);

/* Reports `change` if it replaces or deletes its pool. `new_address` is that of a created pool with
 * the identity of a deleted one, or nullptr. */
void diff_report_destruction(Findings *findings, const PoolChange *change, const char *new_address);
/* Records that the tool stops managing the pool of `change`, and leaves it deployed. */
void diff_forget_pool(Findings *findings, PoolChange *change);

#endif
