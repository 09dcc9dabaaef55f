/* Finds the `accel-ignore:` directives that suppress nothing in a run. */
#ifndef ACCEL_OPERATIONS_SUPPRESSION_UNUSED_H
#define ACCEL_OPERATIONS_SUPPRESSION_UNUSED_H

#include "loader/suppression_comments.h"
#include "operations/operation.h"

extern const Rule rule_unused_ignore;

/* Starts tracking, unless `inputs` has pools that were constructed outside the run. The other
 * functions do nothing without it. */
void unused_ignores_enable(Operation *operation, InputList inputs);

/* Tracks the directives in `source`, which may be nullptr. */
void unused_ignores_add_source(Operation *operation, const Source *source);
/* Tracks the directives in each file that holds a value of `pool`. If `is_partly_checked`, those on
 * the pool's lines are not reported, since their rules may have been skipped. */
void unused_ignores_add_pool(Operation *operation, const Pool *pool, bool is_partly_checked);
/* Records that `directive`, which is in `source`, suppressed a finding. */
void unused_ignores_mark_used(Operation *operation, const Source *source,
                              SuppressionDirective *directive);
/* Reports no directive of the file of `finding` if that finding stopped its reader. */
void unused_ignores_inspect_finding(Operation *operation, const Finding *finding);

/* Call it after all pools and jobs are checked. */
void unused_ignores_report(Operation *operation);

#endif
