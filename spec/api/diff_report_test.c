/* The totals and the Markdown of accel_diff. A g2-standard-24 has two L4s. */
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

#define DEFINITION(machine)                                                                        \
  "local accel = require 'accel'\n"                                                                \
  "return accel.config{\n"                                                                         \
  "  pools = accel.gke.pool{ name = 'l4', machine = '" machine "', nodes = { max = 4 } },\n"       \
  "  jobs = accel.job{ name = 'train', workload = { count = 2 } } }\n"

static accel_input make_input(const char *text) {
  return accel_input_text("pools.accel.lua", text, strlen(text));
}

static void test_formats_a_regression_after_the_context_is_freed(void **) {
  const accel_input old_input = make_input(DEFINITION("g2-standard-24")),
                    new_input = make_input(DEFINITION("g2-standard-4"));
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.region = "us-central1";
  accel_context *context;
  accel_result *result;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  assert_int_equal(accel_diff(&result, context, &old_input, 1, &new_input, 1, &options, nullptr),
                   ACCEL_OK);
  accel_context_free(context);
  assert_false(accel_result_ok(result));
  const accel_value *totals = accel_value_get(accel_result_value(result), "totals");
  assert_non_null(accel_value_get(accel_value_first(totals), "hourly_usd"));
  accel_text *text;
  assert_int_equal(accel_result_format(&text, result, "markdown", true, nullptr), ACCEL_OK);
  assert_non_null(strstr(accel_text_data(text), "| `l4` | **replace** | 0 to 8 → 0 to 4 (-4) |"));
  assert_non_null(strstr(accel_text_data(text), "job train can no longer run"));
  assert_null(strchr(accel_text_data(text), '\x1b'));
  accel_text_free(text);
  accel_result_free(result);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_formats_a_regression_after_the_context_is_freed)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
