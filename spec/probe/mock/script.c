#include "script.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCRIPT_BUFFER_SIZE = 1 << 18, CALL_BUFFER_SIZE = 128 };

/* Rereads the file on each call, so that one test program can simulate several machines. */
static const char *read_script(void) {
  static char script[SCRIPT_BUFFER_SIZE] = "\n";
  const char *path = getenv("MOCK_SCRIPT");
  FILE *file = path ? fopen(path, "r") : nullptr;
  if (!file) abort();
  script[1 + fread(script + 1, 1, sizeof script - 2, file)] = '\0';
  (void)fclose(file);
  return script;
}

static int inject_failure(const char *action) {
  while (*action == 'h') pause();
  if (*action == 'c') (void)raise(SIGSEGV);
  if (*action == 'e') exit(EXIT_SUCCESS);
  return (int)script_consume_number(&action);
}

int script_lookup_response(const char **response, int default_status, const char *format, ...) {
  char call[CALL_BUFFER_SIZE], line_prefix[CALL_BUFFER_SIZE + 2];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(call, sizeof call, format, arguments);
  va_end(arguments);
  (void)snprintf(line_prefix, sizeof line_prefix, "\n%s=", call);
  const char *line = strstr(read_script(), line_prefix);
  *response = line ? line + strlen(line_prefix) : "";
  if (!line) return default_status;
  return **response == '!' ? inject_failure(*response + 1) : 0;
}

unsigned long long script_consume_number(const char **response) {
  char *end;
  unsigned long long number = strtoull(*response, &end, 0);
  *response = end;
  return number;
}

void script_read_string(const char *response, char *out, size_t size) {
  (void)snprintf(out, size, "%.*s", (int)strcspn(response, "\n"), response);
}
