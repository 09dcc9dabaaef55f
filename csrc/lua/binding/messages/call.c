#include "lua/binding/messages/call.h"

#include "base/strings.h"

/* NOLINTBEGIN(clang-analyzer-security.ArrayBound): it misses each list's terminator. */
[[noreturn]] static void raise_invalid_options(lua_State *L, const char *function_name,
                                               const FlagOption *options) {
  Arena *arena = binding_push_scratch_arena(L);
  StringList names = {};
  for (; options->name; options++) string_list_add_unique(arena, &names, options->name);
  binding_raise_error(L, &rule_unknown_key, nullptr, "%s accepts only the boolean options %s",
                      function_name, string_list_format_series(arena, &names, "and"));
}

unsigned message_call_check_options(lua_State *L, int index, const char *function_name,
                                    const FlagOption *options) {
  unsigned flags = 0;
  if (lua_isnoneornil(L, index)) return flags;
  if (!lua_istable(L, index))
    message_value_raise_type_error(L, index, function_name, "a table of options");
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : nullptr;
    const FlagOption *option = options;
    while (option->name && !string_equal(option->name, key)) option++;
    if (!option->name || !lua_isboolean(L, -1)) raise_invalid_options(L, function_name, options);
    if (lua_toboolean(L, -1)) flags |= option->flag;
  }
  return flags;
}
/* NOLINTEND(clang-analyzer-security.ArrayBound) */

int message_call_return_failure(lua_State *L, const accel_error *error) {
  if (error->status == ACCEL_ERROR_USAGE || error->status == ACCEL_ERROR_MEMORY)
    RAISE_ERROR(binding_push_scratch_arena(L), error->status, "%s", error->message);
  luaL_pushfail(L);
  lua_pushstring(L, error->message);
  lua_pushstring(L, accel_status_name(error->status));
  return 3;
}

/* Returns 0 on success, otherwise the result count of the failure. */
static int run_task(lua_State *L, const DraftTask *task, accel_message *draft) {
  Arena *arena = binding_push_scratch_arena(L);
  return draft_run_task(task, arena, draft) ? message_call_return_failure(L, &arena->handler->error)
                                            : 0;
}

int message_call_return_new(lua_State *L, const DraftTask *task, accel_message *draft) {
  const int failure_result_count = run_task(L, task, draft);
  if (failure_result_count) return failure_result_count;
  message_value_push_new(L, draft, false);
  return 1;
}

int message_call_return_modified(lua_State *L, const DraftTask *task, accel_message *draft) {
  const int failure_result_count = task ? run_task(L, task, draft) : 0;
  if (failure_result_count) return failure_result_count;
  message_value_commit_draft(L, 1, draft);
  lua_pushvalue(L, 1);
  return 1;
}
