#ifndef ACCEL_CLI_REGISTRY_H
#define ACCEL_CLI_REGISTRY_H

#include "cli/command.h"

/* Returns every command, in the order in which the help lists them. */
CommandList registry_list_commands(Arena *arena);

#endif
