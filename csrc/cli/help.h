#ifndef ACCEL_CLI_HELP_H
#define ACCEL_CLI_HELP_H

#include "cli/command.h"

extern const Command help_command;

void help_print_overview(Printer *printer, const CommandList *commands);
void help_print_command(Printer *printer, const Command *command);

#endif
