/* The inputs and the result of accel_diff. A g2-standard-24 has two L4s. */
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

#define POOL_TEXT(settings)                                                                        \
  "return require('accel').gke.pool{ name = 'l4', gpu = 'l4', count = 2, " settings " }"

typedef struct {
  accel_context *context;
  accel_options options;
  accel_result *result;
  accel_error error;
} Host;

static int set_up(void **state) {
  Host *host = *state = test_calloc(1, sizeof *host);
  host->options = accel_options_default();
  host->options.as_of = "2027-01-04";
  return accel_context_new(&host->context, nullptr, nullptr);
}

static int tear_down(void **state) {
  Host *host = *state;
  accel_context_free(host->context);
  accel_result_free(host->result);
  test_free(host);
  return 0;
}

static accel_input make_input(const char *text) {
  return accel_input_text("a.lua", text, strlen(text));
}

/* Returns the only change. Either input may be nullptr. */
static const accel_value *get_only_change(Host *host, const accel_input *old_input,
                                          const accel_input *new_input) {
  accel_result_free(host->result);
  assert_int_equal(accel_diff(&host->result, host->context, old_input, old_input ? 1 : 0, new_input,
                              new_input ? 1 : 0, &host->options, &host->error),
                   ACCEL_OK);
  const accel_value *changes = accel_value_get(accel_result_value(host->result), "changes");
  assert_int_equal(accel_value_count(changes), 1);
  return accel_value_first(changes);
}

static const char *get_action(const accel_value *change) {
  return accel_value_string(accel_value_get(change, "action"));
}

static void a_loaded_fleet_is_compared_with_text_and_the_result_outlives_both(void **state) {
  Host *host = *state;
  const accel_input old_text = make_input(POOL_TEXT("nodes = 3")),
                    new_text = make_input(POOL_TEXT("nodes = 5"));
  accel_fleet *fleet;
  assert_int_equal(
      accel_load(&fleet, nullptr, host->context, &old_text, 1, &host->options, nullptr), ACCEL_OK);
  const accel_input old_fleet = accel_input_fleet(fleet);
  const accel_value *change = get_only_change(host, &old_fleet, &new_text);
  accel_fleet_free(fleet);
  accel_context_free(host->context);
  host->context = nullptr;
  assert_string_equal(get_action(change), "update");
  assert_string_equal(accel_value_string(accel_value_get(change, "pool")), "l4");
  const accel_value *gpus = accel_value_get(change, "gpus");
  assert_int_equal(accel_value_integer(accel_value_get(gpus, "before")), 6);
  assert_int_equal(accel_value_integer(accel_value_get(gpus, "after")), 10);
}

static void either_side_may_have_no_inputs(void **state) {
  Host *host = *state;
  const accel_input input = make_input(POOL_TEXT("nodes = 3"));
  assert_string_equal(get_action(get_only_change(host, nullptr, &input)), "create");
  assert_string_equal(get_action(get_only_change(host, &input, nullptr)), "delete");
  assert_true(accel_result_ok(host->result));
  assert_string_equal(accel_result_finding(host->result, 0)->rule, "pool-deleted");
  host->options.strict = true;
  get_only_change(host, &input, nullptr);
  assert_false(accel_result_ok(host->result));
}

static void invalid_arguments_are_rejected(void **state) {
  Host *host = *state;
  const accel_input input = make_input(POOL_TEXT("nodes = 3"));
  assert_int_equal(
      accel_diff(&host->result, host->context, nullptr, 1, &input, 1, nullptr, nullptr),
      ACCEL_ERROR_USAGE);
  assert_int_equal(
      accel_diff(&host->result, host->context, nullptr, 0, nullptr, 0, nullptr, nullptr),
      ACCEL_ERROR_EMPTY);
  host->options.old_as_of = "yesterday";
  assert_int_equal(
      accel_diff(&host->result, host->context, &input, 1, &input, 1, &host->options, &host->error),
      ACCEL_ERROR_USAGE);
  assert_non_null(strstr(host->error.message, "accel_options.old_as_of"));
}

#define HOST_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      HOST_TEST(a_loaded_fleet_is_compared_with_text_and_the_result_outlives_both),
      HOST_TEST(either_side_may_have_no_inputs),
      HOST_TEST(invalid_arguments_are_rejected),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
