#include "fuzz.h"

/* Uses low limits, since many inputs do not terminate. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static accel_context *context;
  if (!context) accel_context_new(&context, nullptr, nullptr);
  accel_input input = accel_input_text("fuzz.lua", (const char *)data, size);
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.limits =
      (accel_limits){.milliseconds = 50, .memory_bytes = 4 << 20, .result_values = 20000};
  accel_result *result;
  accel_check(&result, context, &input, 1, &options, nullptr);
  accel_result_free(result);
  return 0;
}
