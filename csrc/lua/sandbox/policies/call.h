/* Calls policies on subjects that come from outside their Lua state. */
#ifndef ACCEL_LUA_SANDBOX_POLICIES_CALL_H
#define ACCEL_LUA_SANDBOX_POLICIES_CALL_H

#include "lua/sandbox/state.h"

/* Reads the two results of `policy` on top of the stack. Returns an outcome whose `message` is
 * nullptr if it passed, and raises if they are invalid. */
PolicyOutcome policy_read_results(lua_State *L, const Policy *policy, Arena *arena);

typedef struct {
  PolicyArgument argument;
  Arena *arena; /* Holds `outcomes`. */
  PolicyOutcomeList outcomes;
  size_t policy_index; /* The next policy or, after an error, the one that raised it. */
} PolicyCall;

/* Calls each policy from `call->policy_index` on that accepts the argument. */
void policy_call_run(lua_State *L, PolicyCall *call);

#endif
