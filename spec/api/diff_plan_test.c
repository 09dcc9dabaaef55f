/* The diff of a Terraform plan through accel.h. */
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

#define POOL_BODY "{\"name\": \"gpu\", \"node_config\": [{\"machine_type\": \"g2-standard-8\"}]}"

static accel_status diff_plan_text(accel_result **result, const char *text, accel_error *error) {
  const accel_input plan = accel_input_text("plan.json", text, strlen(text));
  accel_context *context;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  const accel_status status = accel_diff_plan(result, context, &plan, nullptr, error);
  accel_context_free(context);
  return status;
}

static void reports_a_tainted_pool(void **) {
  const char *text = "{\"format_version\": \"1.2\", \"resource_changes\": [{"
                     "\"address\": \"google_container_node_pool.a\","
                     "\"type\": \"google_container_node_pool\","
                     "\"action_reason\": \"replace_because_tainted\","
                     "\"change\": {\"actions\": [\"delete\", \"create\"],"
                     "\"before\": " POOL_BODY ", \"after\": " POOL_BODY "}}]}";
  accel_result *result;
  assert_int_equal(diff_plan_text(&result, text, nullptr), ACCEL_OK);
  const accel_finding *finding = accel_result_finding(result, 0);
  assert_string_equal(finding->rule, "pool-replaced");
  assert_non_null(strstr(finding->message, "tainted"));
  accel_result_free(result);
}

static void rejects_other_inputs(void **) {
  accel_result *result;
  accel_error error;
  assert_int_equal(diff_plan_text(&result, POOL_BODY, &error), ACCEL_ERROR_USAGE);
  assert_non_null(strstr(error.message, "plan.json is not a Terraform plan"));
  assert_int_equal(diff_plan_text(&result, "{", &error), ACCEL_ERROR_INVALID);

  accel_context *context;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  assert_int_equal(accel_diff_plan(&result, context, nullptr, nullptr, &error), ACCEL_ERROR_USAGE);
  accel_context_free(context);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reports_a_tainted_pool),
                                     cmocka_unit_test(rejects_other_inputs)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
