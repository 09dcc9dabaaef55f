/* A context's cached offers after a change of its catalog, and after a failed call. */
#include "../../support/unit.h"

#include <string.h>

#include "../../support/counting_allocator.h"

static accel_status find_gke_offers(accel_result **out, accel_context *context) {
  accel_workload workload = accel_workload_default();
  workload.memory = "20GiB";
  accel_options options = accel_options_default();
  options.as_of = "2026-12-01";
  return accel_find(out, context, &workload, "gke", nullptr, &options, nullptr);
}

static accel_text *format_offers(accel_context *context) {
  accel_result *result;
  accel_text *json;
  assert_int_equal(find_gke_offers(&result, context), ACCEL_OK);
  assert_int_equal(accel_result_format(&json, result, "json", false, nullptr), ACCEL_OK);
  accel_result_free(result);
  return json;
}

static bool are_offers_equal(accel_context *a, accel_context *b) {
  accel_text *a_json = format_offers(a), *b_json = format_offers(b);
  const bool is_equal = strcmp(accel_text_data(a_json), accel_text_data(b_json)) == 0;
  accel_text_free(a_json);
  accel_text_free(b_json);
  return is_equal;
}

static accel_context *create_context(const accel_allocator *allocator) {
  accel_context *context;
  assert_int_equal(accel_context_new(&context, allocator, nullptr), ACCEL_OK);
  return context;
}

static void applies_a_catalog_file_that_is_added_later(void **) {
  static const char text[] = "{\"format\": 1, \"chips\": {\"l4\": {\"usable_mib\": 15000}}}";
  const accel_input catalog = accel_input_text("catalog.json", text, strlen(text));
  accel_context *used_context = create_context(nullptr), *new_context = create_context(nullptr);
  assert_int_equal(accel_context_add_catalog_input(new_context, &catalog, nullptr), ACCEL_OK);
  assert_false(are_offers_equal(used_context, new_context));
  assert_int_equal(accel_context_add_catalog_input(used_context, &catalog, nullptr), ACCEL_OK);
  assert_true(are_offers_equal(used_context, new_context));
  accel_context_free(used_context);
  accel_context_free(new_context);
}

static void stays_correct_after_each_allocation_failure(void **) {
  accel_context *reference_context = create_context(nullptr);
  size_t failure_count = 0;
  for (;; failure_count++) {
    AllocationCounter counter = {};
    const accel_allocator allocator = counting_allocator_make(&counter);
    accel_context *context = create_context(&allocator);
    accel_result *result;
    counter.first_failing_request = counter.last_failing_request =
        counter.request_count + failure_count + 1;
    const accel_status status = find_gke_offers(&result, context);
    counter.first_failing_request = counter.last_failing_request = 0;
    accel_result_free(result);
    assert_true(are_offers_equal(context, reference_context));
    accel_context_free(context);
    assert_int_equal(counter.block_count, 0);
    if (status == ACCEL_OK) break;
    assert_int_equal(status, ACCEL_ERROR_MEMORY);
  }
  assert_true(failure_count > 1);
  accel_context_free(reference_context);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(applies_a_catalog_file_that_is_added_later),
      cmocka_unit_test(stays_correct_after_each_allocation_failure),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
