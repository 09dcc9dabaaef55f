/* The mock libraries simulate a machine from the file that MOCK_SCRIPT names. A line has a
 * call, its arguments and the response: "cuDeviceGetAttribute 0 16=8". The response "!802" returns
 * that status; "!hang", "!crash" and "!exit" inject that failure. The mocks share no code or
 * constants with accel. */
#ifndef ACCEL_SPEC_PROBE_MOCK_SCRIPT_H
#define ACCEL_SPEC_PROBE_MOCK_SCRIPT_H

#include <stddef.h>

#define EXPORTED_INT [[gnu::visibility("default")]] int

/* Returns the call's status, or `default_status` if it has no line. On success, `*response` is the
 * text after "=". */
[[gnu::format(printf, 3, 4)]]
int script_lookup_response(const char **response, int default_status, const char *format, ...);

/* Reads the next number of `*response`, and advances past it. */
unsigned long long script_consume_number(const char **response);
void script_read_string(const char *response, char *out, size_t size);

#endif
