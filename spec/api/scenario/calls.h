/* Calls the public API within a scenario, and records the output. */
#ifndef ACCEL_SPEC_API_SCENARIO_CALLS_H
#define ACCEL_SPEC_API_SCENARIO_CALLS_H

#include "scenario.h"

void append_transcript_line(ApiScenario *scenario, const char *text);
/* Returns whether the call succeeded. Aborts unless `status` matches `scenario->error`, and
 * `output` is set exactly on success. */
bool verify_call(ApiScenario *scenario, accel_status status, const void *output);
void record_result(ApiScenario *scenario, const accel_result *result, const char *format);

/* Calls `function` with `&output` as its first argument, unless an earlier call has failed. */
#define TRY_CALL(scenario, function, output, ...)                                                  \
  (!(scenario)->first_error.status &&                                                              \
   ((scenario)->first_error.status = function(&(output), __VA_ARGS__, &(scenario)->first_error),   \
    verify_call(scenario, (scenario)->first_error.status, output)))

#define CALL_AND_RECORD(scenario, function, ...)                                                   \
  do {                                                                                             \
    accel_result *result = nullptr;                                                                \
    if (TRY_CALL(scenario, function, result, (scenario)->context, __VA_ARGS__)) {                  \
      record_result(scenario, result, "text");                                                     \
      record_result(scenario, result, "json");                                                     \
    }                                                                                              \
    accel_result_free(result);                                                                     \
  } while (0)

#endif
