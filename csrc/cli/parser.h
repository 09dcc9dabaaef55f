/* Parses a command's flags and operands. */
#ifndef ACCEL_CLI_PARSER_H
#define ACCEL_CLI_PARSER_H

#include "cli/command.h"

/* `argv` starts at the command's name. Raises ACCEL_ERROR_USAGE. */
Request *command_line_parse(Arena *arena, const Command *command, int argc, char **argv);

#endif
