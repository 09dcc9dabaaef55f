/* Parses the command line, runs the command and returns the exit status. */
#include "cli/run.h"

#include <errno.h>
#include <unistd.h>

#include "cli/help.h"
#include "cli/parser.h"
#include "cli/registry.h"
#include "cli/terminal.h"
#include "operations/result.h"
#include "report/fix/fixes.h"

enum { EXIT_PASSED, EXIT_FOUND_ERROR, EXIT_COULD_NOT_RUN };

typedef struct {
  int argc;
  char **argv;
  Arena *arena;
  Terminal terminal;
  CommandList commands;
  accel_context *context;
  int exit_status;
} Invocation;

static void raise_if_failed(Invocation *invocation, accel_status status, const accel_error *error) {
  if (status != ACCEL_OK) RAISE_ERROR(invocation->arena, status, "%s", error->message);
}

static void write_output(Invocation *invocation, FILE *stream, const char *bytes, size_t length) {
  if (fwrite(bytes, 1, length, stream) != length || fflush(stream) != 0)
    RAISE_ERROR(invocation->arena, ACCEL_ERROR_IO, "cannot write the output: %s", strerror(errno));
}

static Printer make_printer(Invocation *invocation, FILE *stream, const char *color_mode) {
  return (Printer){.arena = invocation->arena,
                   .out = buffer_make(invocation->arena),
                   .use_color = terminal_should_use_color(stream, color_mode)};
}

static void write_printer_output(Invocation *invocation, FILE *stream, Printer *printer) {
  const char *text = buffer_get_string(&printer->out);
  write_output(invocation, stream, text, printer->out.length);
}

static void write_fix_diff(Invocation *invocation, const Request *request) {
  Printer printer = make_printer(invocation, stdout, request->color_mode);
  report_fix_diff(&printer, node_get(accel_result_value(request->result), "fixes"),
                  printer.use_color || isatty(STDOUT_FILENO));
  write_printer_output(invocation, stdout, &printer);
}

typedef struct {
  Invocation *invocation;
  FILE *stream;
} ReportStream;

static void write_report_piece(void *data, const char *bytes, size_t length) {
  const ReportStream *report_stream = data;
  write_output(report_stream->invocation, report_stream->stream, bytes, length);
}

/* With --to or --dry-run, standard output contains only the rendered pools or the diff, so that it
 * can be redirected to a file. */
static void write_result(Invocation *invocation, const Request *request) {
  bool is_rendering = request->dialect && string_equal(request->report_format, "text");
  const bool has_diff = request->options.dry_run && string_equal(request->report_format, "text");
  if (has_diff) write_fix_diff(invocation, request);
  FILE *stream = is_rendering || has_diff ? stderr : stdout;
  Printer printer = make_printer(invocation, stream, request->color_mode);
  printer.sink = &(BufferSink){write_report_piece, &(ReportStream){invocation, stream}};
  result_print(&printer, request->result->value, request->result->formats, request->report_format);
  write_printer_output(invocation, stream, &printer);
  const char *rendered_pools = node_get_string(accel_result_value(request->result), "text");
  if (is_rendering && rendered_pools)
    write_output(invocation, stdout, rendered_pools, strlen(rendered_pools));
}

static void run_operation(Invocation *invocation, Request *request) {
  terminal_attach_callbacks(&invocation->terminal, &request->options);
  request_run(request);
  terminal_clear_progress(&invocation->terminal);
  write_result(invocation, request);
  invocation->exit_status = accel_result_ok(request->result) ? EXIT_PASSED : EXIT_FOUND_ERROR;
}

static void run_command(Invocation *invocation, const char *command_name) {
  const Command *command =
      command_find_or_raise(invocation->arena, &invocation->commands, command_name);
  Request *request =
      command_line_parse(invocation->arena, command, invocation->argc - 1, invocation->argv + 1);
  accel_error error;
  raise_if_failed(invocation, accel_context_new(&invocation->context, nullptr, &error), &error);
  request->context = invocation->context;
  if (!command->run_utility && !request->should_print_help) {
    run_operation(invocation, request);
    return;
  }
  Printer printer = make_printer(invocation, stdout, request->color_mode);
  if (request->should_print_help)
    help_print_command(&printer, command);
  else
    command->run_utility(&printer, &invocation->commands, request);
  write_printer_output(invocation, stdout, &printer);
}

static void run_command_line(void *data) {
  static const char version_line[] = "accel " ACCEL_VERSION "\n";
  Invocation *invocation = data;
  invocation->commands = registry_list_commands(invocation->arena);
  const char *first_argument = invocation->argc > 1 ? invocation->argv[1] : nullptr;
  if (!first_argument) {
    Printer printer = make_printer(invocation, stderr, "auto");
    help_print_overview(&printer, &invocation->commands);
    write_printer_output(invocation, stderr, &printer);
    invocation->exit_status = EXIT_COULD_NOT_RUN;
  } else if (string_equal(first_argument, "--version")) {
    if (invocation->argc > 2)
      RAISE_ERROR(invocation->arena, ACCEL_ERROR_USAGE, "--version: unexpected argument %s",
                  string_quote(invocation->arena, invocation->argv[2]));
    write_output(invocation, stdout, version_line, strlen(version_line));
  } else {
    run_command(invocation,
                string_equal(first_argument, "--help") || string_equal(first_argument, "-h")
                    ? "help"
                    : first_argument);
  }
}

int cli_run(int argc, char **argv) {
  ErrorHandler handler = {.caller = {.interface = CALLER_COMMAND}};
  Arena arena = arena_make(nullptr, &handler);
  Invocation invocation = {.argc = argc, .argv = argv, .arena = &arena};
  if (error_handler_call_protected(&handler, run_command_line, &invocation) != ACCEL_OK) {
    terminal_print_escaped_line(&invocation.terminal, "accel: ", handler.error.message);
    invocation.exit_status = EXIT_COULD_NOT_RUN;
  }
  arena_free(&arena);
  accel_context_free(invocation.context);
  return invocation.exit_status;
}
