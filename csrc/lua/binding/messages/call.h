/* The arguments and results that the functions of messages and of their types share. */
#ifndef ACCEL_LUA_BINDING_MESSAGES_CALL_H
#define ACCEL_LUA_BINDING_MESSAGES_CALL_H

#include "lua/binding/messages/value.h"

/* An array of these ends with a nullptr `name`. */
typedef struct {
  const char *name;
  unsigned flag;
} FlagOption;

/* Returns the flags of the options that are true in the optional table at `index`. */
unsigned message_call_check_options(lua_State *L, int index, const char *function_name,
                                    const FlagOption *options);

/* These return the number of results. For invalid data, the results are nil, the error message and
 * the status name. A usage error is raised instead. */

int message_call_return_failure(lua_State *L, const accel_error *error);
/* Runs `task` on `draft`, and returns the draft as a new message. */
int message_call_return_new(lua_State *L, const DraftTask *task, accel_message *draft);
/* Runs `task` on `draft` unless `task` is nullptr, commits the draft to the receiver, and returns
 * the receiver. */
int message_call_return_modified(lua_State *L, const DraftTask *task, accel_message *draft);

#endif
