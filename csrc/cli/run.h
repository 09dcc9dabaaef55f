#ifndef ACCEL_CLI_RUN_H
#define ACCEL_CLI_RUN_H

/* Runs the program, for main() and for the rock's script. Returns the exit status. */
int cli_run(int argc, char **argv);

#endif
