/* Support for Lua C functions that call core code, both in a definition and in a host's own Lua
 * state. */
#ifndef ACCEL_LUA_BINDING_BINDING_H
#define ACCEL_LUA_BINDING_BINDING_H

#include <lauxlib.h>
#include <lua.h>

#include "document/findings.h"

enum { DEFAULT_MAX_RESULT_VALUES = 1000 * 1000 };

/* The behaviour that differs between the sandbox and the module. Each embeds one as the first
 * member of its own state. */
typedef struct BindingContext BindingContext;
struct BindingContext {
  const accel_allocator *allocator; /* nullptr selects malloc. */
  uint64_t max_values_per_conversion;
  Caller caller;   /* Selects the syntax in which messages name options. */
  bool is_trusted; /* The host's own code is running, not a definition. */
  bool is_out_of_memory;

  /* Returns the source of the Lua function in `frame`, and pushes a value that keeps it alive. For
   * a built-in helper it returns nullptr and pushes nothing. */
  const Source *(*push_frame_source)(lua_State *L, BindingContext *binding, const lua_Debug *frame);
  /* Reports an error in the calling Lua code. It may raise; if it returns, the caller may continue.
   */
  void (*report_error)(lua_State *L, BindingContext *binding, Arena *arena, const Finding *finding);
  /* Raises if the time limit is exceeded. May be nullptr. */
  void (*check_timeout)(lua_State *L);
};

/* Stores `binding` in the registry. It must outlive the state's use of accel. */
void binding_install(lua_State *L, BindingContext *binding);
BindingContext *binding_get_context(lua_State *L);

/* Raises if the time limit, if there is one, is exceeded. */
void binding_check_timeout(lua_State *L);

/* Returns an arena for the running C function. Pushes one to-be-closed value, which must stay on
 * the stack, so read optional arguments first. The arena is emptied when the function returns or
 * raises, and RAISE_ERROR on it raises a Lua error at the user's line. */
Arena *binding_push_scratch_arena(lua_State *L);

/* Raises an error at the user's line; in a definition it is a finding of `rule`. `hint` may be
 * nullptr. `format` is as for printf. */
PRINTF_LIKE(4, 5)
[[noreturn]] void binding_raise_error(lua_State *L, const Rule *rule, const char *hint,
                                      const char *format, ...);
PRINTF_LIKE(5, 6)
[[noreturn]] void binding_raise_located_error(lua_State *L, SourceLocation location,
                                              const Rule *rule, const char *hint,
                                              const char *format, ...);
/* Raises unless every argument after the first `max_count` is nil. For a method `receiver_count` is
 * 1, and `max_count` excludes the receiver. */
void binding_check_argument_count(lua_State *L, const char *function_name, int receiver_count,
                                  int max_count);
/* Raises nil as the Lua error. The cause must already be recorded. */
[[noreturn]] void binding_abort(lua_State *L);

/* Returns the location of the running user code, skipping built-in helpers, and pushes a value that
 * keeps its source alive. */
SourceLocation binding_push_caller_location(lua_State *L);

/* Returns `text` in a form that a finding can contain: valid UTF-8, on one line, and truncated if
 * it is long. */
const char *binding_sanitize_message(Arena *arena, const char *text);

/* Pushes an empty table with weak values, and with capacity for `item_count` list items. */
void binding_push_weak_table(lua_State *L, int item_count);

/* Returns whether the value at `index` is a table with at least one array item. */
static inline bool binding_is_nonempty_list(lua_State *L, int index) {
  return lua_istable(L, index) && lua_rawlen(L, index) > 0;
}

#endif
