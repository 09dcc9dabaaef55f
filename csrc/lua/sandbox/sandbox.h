/* Runs a Lua definition in a new, sandboxed state. docs/reference/sandbox.md lists the guarantees.
 */
#ifndef ACCEL_LUA_SANDBOX_SANDBOX_H
#define ACCEL_LUA_SANDBOX_SANDBOX_H

#include "mapping/reader.h"
#include "operations/table/descriptor.h"
#include "rules/policies.h"

typedef struct Sandbox Sandbox;
typedef struct LuaDefinition LuaDefinition;
struct LuaDefinition {
  const Source *source;
  const char *require_root; /* The directory that `require` searches. If nullptr, only accel can be
                               required. */
  const accel_options *options; /* For the limits, the host functions and `print`. */

  /* Sets the context and the inherited options of an operation that the definition calls. */
  void (*prepare_request)(const LuaDefinition *definition, Request *request);
  /* Calls `function` with the list `arguments`. Allocates the return value (nullptr represents nil)
   * in `arena`, and raises errors through `arena`. */
  const Node *(*call_host_function)(const LuaDefinition *definition, Arena *arena,
                                    const accel_function *function, const Node *arguments);
  void *user_data;
  /* If set, `source` is a host's policy file. It returns nothing, and its policies check these. */
  const PolicyTargets *policy_targets;
  const char *second_require_root; /* Searched after `require_root`; may be nullptr. */
};

/* Passes the definition's pools to the sink of `context`, one at a time, each after the findings of
 * the policies that it violates. Every error in the definition is a finding. A policy's Rule is
 * allocated in the context's arena, and its id is added to `declared_policies` before the first
 * pool is passed. Returns whether the outcome depends on the definition's `require_root`. */
bool sandbox_run(const LuaDefinition *definition, ReadContext *context,
                 DeclaredPolicies *declared_policies);

#endif
