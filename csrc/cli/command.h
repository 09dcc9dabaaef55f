/* A command is either an operation, or a utility that only prints text. */
#ifndef ACCEL_CLI_COMMAND_H
#define ACCEL_CLI_COMMAND_H

#include "operations/table/request.h"

typedef struct Command Command;
typedef ARRAY(Command) CommandList;

struct Command {
  const OperationDescriptor *operation;
  /* Set only for a utility; called instead of the operation's `run`. It may raise. */
  void (*run_utility)(Printer *printer, const CommandList *commands, const Request *request);
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `command` is the name that it declares. */
#define COMMAND_FOREACH(command, commands)                                                         \
  for (const Command *command = (commands)->items;                                                 \
       command < (commands)->items + (commands)->count; command++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Raises ACCEL_ERROR_USAGE if no command is called `name`. */
const Command *command_find_or_raise(Arena *arena, const CommandList *commands, const char *name);

bool command_accepts_option(const Command *command, const Option *option);

/* Returns the operands as the usage line shows them: "CHIP PROFILE...", or "". */
const char *command_format_operands(Arena *arena, const Command *command);

/* Returns false for an operand that is passed as flags. */
bool operand_is_positional(const Operand *operand);
/* Returns whether `operand` consumes all the remaining arguments. */
bool operand_is_variadic(const Operand *operand);

bool option_is_repeatable(const Option *option);

const char *join_with_spaces(Arena *arena, StringList words);

#endif
