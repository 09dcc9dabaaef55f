/* Writing checked pools: the context of an output dialect, and a pool as a Lua table. */
#ifndef ACCEL_OPERATIONS_POOL_WRITING_H
#define ACCEL_OPERATIONS_POOL_WRITING_H

#include "mapping/writer.h"
#include "rules/context.h"

/* Returns a write context that applies pool defaults using `rule_context`, which it borrows. */
WriteContext operation_make_write_context(Arena *arena, Findings *findings,
                                          const RuleContext *rule_context);

/* Returns `pool` as Lua code receives it. Each unknown field is an accel.ref, which the rules skip;
 * an omitted field would take Lua's default and change the pool. Raises ACCEL_ERROR_REFUSED if Lua
 * cannot represent the pool. */
Node *operation_build_pool_table(Arena *arena, const RuleContext *rule_context, const Pool *pool);

#endif
