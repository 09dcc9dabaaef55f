/* The state of one run of a definition, shared by the parts of the sandbox. */
#ifndef ACCEL_LUA_SANDBOX_STATE_H
#define ACCEL_LUA_SANDBOX_STATE_H

#include <locale.h>

#include "base/hash_map.h"
#include "lua/sandbox/limits.h"
#include "lua/sandbox/sandbox.h"

struct Sandbox {
  BindingContext binding;
  ResourceLimiter limiter;
  const LuaDefinition *definition;
  ReadContext *read_context;
  Arena *arena;          /* Freed, with the Lua state, when the run ends. */
  lua_State *main_state; /* The definition itself runs in a thread of this state. */
  lua_State *thread;
  locale_t host_locale;
  locale_t c_locale;
  bool has_internal_error;   /* accel itself raised the error in `arena->handler`. */
  bool has_failed;           /* The last sandbox_call did. */
  bool is_in_guarded_policy; /* A policy is running on the result of subject_push. */
  bool has_read_unknown_value, has_read_sensitive_value; /* In the running policy. */

  /* Indexed by the number in a chunk's name; nullptr for a built-in module. */
  ARRAY(const Source *) chunk_sources;
  uint64_t loaded_source_bytes;
  bool has_searched_require_root; /* `require` searched the root, whether or not it found the
                                     module. */
  size_t printed_bytes;
  PolicyList policies;
  DeclaredPolicies *operation_policies; /* Shared by all the definitions of the operation. */
  bool has_definition_returned; /* Its policies are running, or its pools are being emitted. */
  SourceLocation compile_stop_location; /* Where the compiler was interrupted, if it was. */
  SourceLocation fallback_location;     /* Used when no line of user code is running. */
  HashMap reported_errors;              /* Keyed by location and message. */
  void *call_data;                      /* The argument of sandbox_call. */
};

/* The result is freed with its `arena`, a child of the context's. */
Sandbox *sandbox_new(const LuaDefinition *definition, ReadContext *context,
                     DeclaredPolicies *declared_policies);
/* Runs `function` in the sandbox's thread, with an empty stack. Returns false after it reports an
 * error. */
bool sandbox_call(Sandbox *sandbox, lua_CFunction function, void *data);
/* Opens the libraries and runs the definition's source, which leaves its results on the stack. */
void sandbox_run_chunk(lua_State *L);

static inline Sandbox *sandbox_from_state(lua_State *L) {
  return *(Sandbox **)lua_getextraspace(L);
}

#endif
