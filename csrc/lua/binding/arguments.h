/* Reads the arguments of a Lua call to an operation: its operands, and then the options table. */
#ifndef ACCEL_LUA_BINDING_ARGUMENTS_H
#define ACCEL_LUA_BINDING_ARGUMENTS_H

#include "operations/table/request.h"

/* Stores the list `arguments` in `request`. Raises ACCEL_ERROR_USAGE for an invalid argument. */
void arguments_parse(Request *request, const Node *arguments);

#endif
