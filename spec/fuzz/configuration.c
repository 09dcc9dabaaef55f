#include "fuzz.h"

static void report_every_value(accel_validation *validation, const accel_value *value) {
  accel_validation_report(validation, value, ACCEL_SEVERITY_NOTE, "visited");
  for (const accel_value *item = accel_value_first(value); item; item = accel_value_next(item))
    report_every_value(validation, item);
}

static void validate(accel_validation *validation, const accel_fleet *fleet, void *) {
  static const accel_key key = {"port", ACCEL_INTEGER, true};
  accel_validation_check_keys(validation, accel_fleet_settings(fleet), &key, 1);
  report_every_value(validation, accel_fleet_settings(fleet));
}

/* Searches the input for the key of each setting. Uses low limits, since many inputs do not
 * terminate. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static accel_context *context;
  if (!context) accel_context_new(&context, nullptr, nullptr);
  accel_input input = accel_input_text("fuzz.lua", (const char *)data, size);
  accel_options options = accel_options_default();
  options.allow_empty = true;
  options.validate = validate;
  options.limits =
      (accel_limits){.milliseconds = 50, .memory_bytes = 4 << 20, .result_values = 2000};
  accel_fleet *fleet;
  accel_load(&fleet, nullptr, context, &input, 1, &options, nullptr);
  accel_fleet_free(fleet);
  return 0;
}
