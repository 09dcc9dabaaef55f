/* A project file that a host names. */
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

static const char pool_text[] =
    "{\"name\": \"a\", \"config\": {\"machineType\": \"g2-standard-8\"}}";

static accel_status set_config(accel_context *context, const char *text, accel_error *error) {
  const accel_input input = accel_input_text("site.lua", text, strlen(text));
  return accel_context_set_config(context, &input, error);
}

static void expect_violation(accel_context *context, const char *message) {
  const accel_input input = accel_input_text("pool.json", pool_text, strlen(pool_text));
  accel_result *result;
  assert_int_equal(accel_check(&result, context, &input, 1, nullptr, nullptr), ACCEL_OK);
  assert_false(accel_result_ok(result));
  const accel_finding *finding = accel_result_finding(result, 0);
  assert_string_equal(finding->rule, "site");
  assert_string_equal(finding->file, "pool.json");
  assert_string_equal(finding->message, message);
  accel_result_free(result);
}

static void test_each_operation_runs_the_file_in_a_new_state(void **) {
  accel_context *context;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  char text[] = "local count = 0 require('accel').policy('site', function(pool)\n"
                "count = count + 1 return pool.name .. count end)";
  assert_int_equal(set_config(context, text, nullptr), ACCEL_OK);
  memset(text, 0, sizeof text); /* The context has a copy. */
  expect_violation(context, "a1");
  expect_violation(context, "a1");

  accel_error error;
  assert_int_equal(set_config(context, "\nreturn { strict = 1 }", &error), ACCEL_ERROR_INVALID);
  assert_non_null(strstr(error.message, "site.lua:2: strict"));
  expect_violation(context, "a1");
  assert_int_equal(accel_context_set_config(context, nullptr, nullptr), ACCEL_ERROR_USAGE);
  accel_context_free(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_operation_runs_the_file_in_a_new_state),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
