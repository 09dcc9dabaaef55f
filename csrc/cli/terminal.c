#include "cli/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/date.h"
#include "base/strings.h"

#define CLEAR_LINE_SEQUENCE "\r\x1b[K"

enum { PROGRESS_DELAY_MS = 300, PROGRESS_INTERVAL_MS = 100 };

static bool supports_escape_sequences(FILE *stream) {
  return isatty(fileno(stream)) && !string_equal(getenv("TERM"), "dumb");
}

bool terminal_should_use_color(FILE *stream, const char *color_mode) {
  if (!string_equal(color_mode, "auto")) return string_equal(color_mode, "always");
  const char *no_color = getenv("NO_COLOR");
  return !(no_color && *no_color) && supports_escape_sequences(stream);
}

/* Omits the path so that the line cannot wrap; CLEAR_LINE_SEQUENCE erases only the last row. */
static void show_progress(const char *, size_t file_count, void *user) {
  Terminal *terminal = user;
  uint64_t now_ms = clock_get_milliseconds();
  if (now_ms < terminal->next_progress_time_ms) return;
  *terminal =
      (Terminal){.next_progress_time_ms = now_ms + PROGRESS_INTERVAL_MS, .is_progress_shown = true};
  (void)fprintf(stderr, CLEAR_LINE_SEQUENCE "%zu file%s read", file_count,
                get_plural_suffix((int64_t)file_count));
}

void terminal_clear_progress(Terminal *terminal) {
  if (terminal->is_progress_shown) (void)fputs(CLEAR_LINE_SEQUENCE, stderr);
  terminal->is_progress_shown = false;
}

typedef struct {
  Buffer out;
  const char *prefix;
  const char *text;
} OutputLine;

static void write_line(void *data) {
  OutputLine *line = data;
  buffer_append_string(&line->out, line->prefix);
  for (const char *text = line->text;; text++) {
    size_t length = strcspn(text, "\t");
    buffer_append_escaped(&line->out, string_copy_slice(line->out.arena, text, length));
    text += length;
    buffer_append_char(&line->out, *text ? '\t' : '\n');
    if (!*text) break;
  }
  (void)fputs(buffer_get_string(&line->out), stderr);
}

/* Uses its own error handler, because a callback must not unwind through the library. */
void terminal_print_escaped_line(Terminal *terminal, const char *prefix, const char *text) {
  terminal_clear_progress(terminal);
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  OutputLine line = {buffer_make(&arena), prefix, text};
  if (error_handler_call_protected(&handler, write_line, &line) != ACCEL_OK)
    (void)fprintf(stderr, "accel: %s\n", handler.error.message);
  arena_free(&arena);
}

static void forward_print_output(const char *line, void *user) {
  terminal_print_escaped_line(user, "", line);
}

void terminal_attach_callbacks(Terminal *terminal, accel_options *options) {
  options->user = terminal;
  options->print = forward_print_output;
  if (!supports_escape_sequences(stderr)) return;
  options->progress = show_progress;
  terminal->next_progress_time_ms = clock_get_milliseconds() + PROGRESS_DELAY_MS;
}
