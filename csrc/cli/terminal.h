/* Writes to standard error: messages, a definition's `print` output, and the progress line. */
#ifndef ACCEL_CLI_TERMINAL_H
#define ACCEL_CLI_TERMINAL_H

#include <stdio.h>

#include "accel.h"

typedef struct {
  uint64_t next_progress_time_ms; /* In milliseconds of the monotonic clock. */
  bool is_progress_shown;
} Terminal;

/* `color_mode` is the value of --color. */
bool terminal_should_use_color(FILE *stream, const char *color_mode);

/* Sets the `print` callback of `options` and, if standard error is a terminal, the `progress`
 * callback. */
void terminal_attach_callbacks(Terminal *terminal, accel_options *options);
void terminal_clear_progress(Terminal *terminal);

/* Prints `prefix` and `text` as one line, escaping control characters other than tabs. Never raises
 * an error. */
void terminal_print_escaped_line(Terminal *terminal, const char *prefix, const char *text);

#endif
