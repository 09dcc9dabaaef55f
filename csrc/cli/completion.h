#ifndef ACCEL_CLI_COMPLETION_H
#define ACCEL_CLI_COMPLETION_H

#include "cli/command.h"

extern const Command completion_command;

#endif
