/* Declares policies, and applies them to a list of pools. */
#ifndef ACCEL_LUA_SANDBOX_POLICIES_POLICIES_H
#define ACCEL_LUA_SANDBOX_POLICIES_POLICIES_H

#include "lua/binding/convert.h"
#include "lua/sandbox/state.h"

typedef struct {
  lua_Integer pool_index; /* 1-based; 0 for the whole list. */
  const Policy *policy;
  const char *message;
  const char *hint;
} PolicyViolation;

typedef ARRAY(PolicyViolation) PolicyViolations;

/* Implements accel.policy. */
int policies_declare(lua_State *L);
/* Returns the violations of the flat list of pools at `list_index`, in the order of `pool_index`,
 * and charges them to `converter`. Skips the policies over all pools unless `is_list_complete`. */
PolicyViolations policies_apply(Converter *converter, int list_index, bool is_list_complete);
/* Adds a finding at `pool` or, if that is nullptr, at the policy's declaration. */
Finding *policies_report_violation(Findings *findings, const PolicyViolation *violation,
                                   const Pool *pool);
/* Applies the declared policies to the definition's `policy_targets`, and reports the violations.
 */
void policies_check_targets(lua_State *L);

#endif
