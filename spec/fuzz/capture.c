/* Captures in any format. An accepted capture must print in each format, and its JSON snapshot must
 * round-trip. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

static accel_result *probe_text(const char *text, size_t length) {
  static accel_context *context; /* Static, so that the catalog is parsed once. */
  if (!context && accel_context_new(&context, nullptr, nullptr) != ACCEL_OK) abort();
  accel_input input = accel_input_text("capture", text, length);
  accel_probe_options probe_options = accel_probe_options_default();
  probe_options.from = &input;
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  accel_result *result = nullptr;
  accel_probe(&result, context, &probe_options, &options, nullptr);
  return result;
}

static accel_text *format_result(const accel_result *result, const char *format) {
  accel_text *text = nullptr;
  if (!result || accel_result_format(&text, result, format, false, nullptr) != ACCEL_OK) abort();
  return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const formats[] = {"text", "devicequery", "markdown"};
  accel_result *result = probe_text((const char *)data, size);
  if (!result) return 0;
  for (size_t i = 0; i < COUNT_OF(formats); i++) accel_text_free(format_result(result, formats[i]));

  accel_text *snapshot = format_result(result, "json");
  accel_result *reparsed = probe_text(accel_text_data(snapshot), accel_text_length(snapshot));
  accel_text *reparsed_snapshot = format_result(reparsed, "json");
  if (strcmp(accel_text_data(snapshot), accel_text_data(reparsed_snapshot)) != 0) abort();
  accel_text_free(reparsed_snapshot);
  accel_result_free(reparsed);
  accel_text_free(snapshot);
  accel_result_free(result);
  return 0;
}
