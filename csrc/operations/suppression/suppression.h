/* The three ways to suppress a rule: the `ignore` option, a pool's `ignore` field, and a comment.
 */
#ifndef ACCEL_OPERATIONS_SUPPRESSION_SUPPRESSION_H
#define ACCEL_OPERATIONS_SUPPRESSION_SUPPRESSION_H

#include "operations/operation.h"
#include "rules/fit/fit.h"

/* Returns whether the pending `finding` is suppressed. `pool` is its pool or nullptr. */
bool suppression_matches_finding(Operation *operation, const Finding *finding, const Pool *pool);

/* Returns suppression_matches_finding as a callback, for rules whose verdict depends on it. */
Suppressor suppression_make_suppressor(Operation *operation);

/* Raises ACCEL_ERROR_USAGE if the `ignore` option has an id that no rule or policy has. Call it
 * after all definitions have run. */
void suppression_validate_ignore_option(Operation *operation);
/* Reports each id in `ids`, the `ignore` field of a pool or job, that no rule or policy has. */
void suppression_validate_ignore_field(Operation *operation, const Node *ids);

/* Terminated by nullptr. */
extern const Rule *const ignore_list_validation_rules[];

#endif
