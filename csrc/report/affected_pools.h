/* The pools that inherit a finding, as every text format describes them. */
#ifndef ACCEL_REPORT_AFFECTED_POOLS_H
#define ACCEL_REPORT_AFFECTED_POOLS_H

#include "document/node.h"

enum { MAX_LISTED_NAMES = 4 };

/* Returns the name of `pool`, an item of a finding's `pools`, or "file:line" if it has none. */
const char *report_identify_pool(Arena *arena, const Node *pool);
/* Returns "affects 6 pools: a, b, c, d and 2 more", or nullptr if `finding` has no `pools`. */
const char *report_format_affected_pools(Arena *arena, const Node *finding);

#endif
