/* The diff of one Terraform plan. */
#include <stdlib.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static accel_context *context; /* Static, so that the catalog is parsed once. */
  if (!context && accel_context_new(&context, nullptr, nullptr) != ACCEL_OK) abort();
  const accel_input plan = accel_input_text("plan.json", (const char *)data, size);
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  accel_result *result = nullptr;
  if (accel_diff_plan(&result, context, &plan, &options, nullptr) != ACCEL_OK) return 0;
  accel_text *text = nullptr;
  if (accel_result_format(&text, result, "text", false, nullptr) != ACCEL_OK) abort();
  accel_text_free(text);
  accel_result_free(result);
  return 0;
}
