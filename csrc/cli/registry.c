#include "cli/registry.h"

#include "cli/completion.h"
#include "cli/help.h"
#include "operations/table/operations.h"

CommandList registry_list_commands(Arena *arena) {
  CommandList commands = {};
  OPERATION_FOREACH (operation)
    if (operation->supported_frontends & FRONTEND_CLI)
      *ARRAY_PUSH(arena, &commands) = (Command){.operation = operation};
  *ARRAY_PUSH(arena, &commands) = completion_command;
  *ARRAY_PUSH(arena, &commands) = help_command;
  return commands;
}
