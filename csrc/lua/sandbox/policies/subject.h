/* Passes a pool or a job to a policy, in tables that detect the read of an unknown or a sensitive
 * value. Such a value is left out of its table, so that reading it calls a metamethod. */
#ifndef ACCEL_LUA_SANDBOX_POLICIES_SUBJECT_H
#define ACCEL_LUA_SANDBOX_POLICIES_SUBJECT_H

#include "lua/sandbox/state.h"

/* Pushes the table of `subject`. Reading a sensitive value from it sets the sandbox's
 * `has_read_sensitive_value`. Reading an unknown one sets `has_read_unknown_value`, and raises a
 * string: its key, a newline, and a hint that may be empty. */
void subject_push(lua_State *L, const PolicySubject *subject);
/* Implements core.stop_policy(key), for a helper whose result depends on the unknown value `key`.
 * It does nothing unless a policy is running on such a table. */
int subject_stop_policy(lua_State *L);

#endif
