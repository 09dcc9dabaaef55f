#include "calls.h"

#include <stdlib.h>
#include <string.h>

void append_transcript_line(ApiScenario *scenario, const char *text) {
  size_t length = text ? strlen(text) : 0;
  if (length + 2 > sizeof scenario->transcript - scenario->transcript_length) abort();
  if (text) memcpy(scenario->transcript + scenario->transcript_length, text, length);
  scenario->transcript_length += length;
  scenario->transcript[scenario->transcript_length++] = '\n';
  scenario->transcript[scenario->transcript_length] = '\0';
}

bool verify_call(ApiScenario *scenario, accel_status status, const void *output) {
  if (status ? output || scenario->first_error.status != status || !scenario->first_error.message[0]
             : !output)
    abort();
  return status == ACCEL_OK;
}

void record_result(ApiScenario *scenario, const accel_result *result, const char *format) {
  accel_text *text = nullptr;
  if (TRY_CALL(scenario, accel_result_format, text, result, format, false))
    append_transcript_line(scenario, accel_text_data(text));
  accel_text_free(text);
}
