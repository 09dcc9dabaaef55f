/* Prices and costs, through accel.h. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "accel.h"

static const char catalog_text[] =
    "{\"format\": 1, \"prices\": {\"own\": {\"date\": \"2027-01-02\", \"market\": \"on-demand\","
    " \"regions\": {\"us-central1\": {\"a2-highgpu-1g\": 0.25}}}}}";

static accel_options add_catalog_and_get_options(accel_context *context) {
  const accel_input catalog = accel_input_text("prices.json", catalog_text, strlen(catalog_text));
  assert_int_equal(accel_context_add_catalog_input(context, &catalog, nullptr), ACCEL_OK);
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.region = "us-central1";
  return options;
}

static const accel_value *get_first_item(const accel_result *result, const char *key) {
  return accel_value_first(accel_value_get(accel_result_value(result), key));
}

static void assert_dollars(const accel_value *map, const char *key, double expected) {
  double dollars;
  assert_int_equal(accel_value_get_real(&dollars, map, key, nullptr), ACCEL_OK);
  assert_true(dollars == expected);
}

static void assert_price(const accel_value *map) {
  const char *date;
  assert_dollars(map, "hourly_usd", 0.25);
  assert_int_equal(accel_value_get_string(&date, map, "price_date", nullptr), ACCEL_OK);
  assert_string_equal(date, "2027-01-02");
}

static void show_gives_price_and_cost(void **state) {
  static const char text[] =
      "return require('accel').gke.pool{name = 'a', gpu = 'a100-40gb', nodes = {max = 6}}";
  const accel_input input = accel_input_text("a.lua", text, strlen(text));
  const accel_options options = add_catalog_and_get_options(*state);
  accel_result *result;
  assert_int_equal(accel_show(&result, *state, &input, 1, &options, nullptr), ACCEL_OK);
  assert_price(get_first_item(result, "pools"));
  assert_dollars(accel_value_get(get_first_item(result, "pools"), "cost"), "min", 0);
  assert_dollars(get_first_item(result, "cost_totals"), "max", 1.5);
  accel_result_free(result);
}

static void find_lists_cheapest_offer_first(void **state) {
  accel_workload workload = accel_workload_default();
  workload.memory = "20GiB";
  const accel_options options = add_catalog_and_get_options(*state);
  accel_result *result;
  assert_int_equal(accel_find(&result, *state, &workload, nullptr, nullptr, &options, nullptr),
                   ACCEL_OK);
  assert_price(get_first_item(result, "offers"));
  accel_result_free(result);
}

static void find_applies_a_catalog_that_is_added_between_calls(void **) {
  static const char zones_text[] =
      "{\"format\": 1, \"gke_zones\": {\"europe-north9-a\": {\"gpus\": [\"nvidia-l4\"]}}}";
  const accel_input catalog = accel_input_text("zones.json", zones_text, strlen(zones_text));
  const accel_workload workload = accel_workload_default();
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.region = "europe-north9";
  accel_context *context;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  for (int has_catalog = 0; has_catalog <= 1; has_catalog++) {
    if (has_catalog)
      assert_int_equal(accel_context_add_catalog_input(context, &catalog, nullptr), ACCEL_OK);
    accel_result *result;
    assert_int_equal(accel_find(&result, context, &workload, "gke", nullptr, &options, nullptr),
                     ACCEL_OK);
    assert_int_equal(get_first_item(result, "offers") != nullptr, has_catalog);
    accel_result_free(result);
  }
  accel_context_free(context);
}

static int create_context(void **state) {
  accel_context *context;
  const accel_status status = accel_context_new(&context, nullptr, nullptr);
  *state = context;
  return status != ACCEL_OK;
}

static int free_context(void **state) {
  accel_context_free(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(show_gives_price_and_cost),
      cmocka_unit_test(find_applies_a_catalog_that_is_added_between_calls),
      cmocka_unit_test(find_lists_cheapest_offer_first),
  };
  return cmocka_run_group_tests(tests, create_context, free_context);
}
