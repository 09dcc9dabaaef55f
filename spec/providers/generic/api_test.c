/* A generic pool through accel.h. */
#include <string.h>

#include "../../support/unit.h"

#include "accel.h"

static void loaded_pool_outlives_its_context(void **) {
  const char *text = "return require('accel').generic.pool{ name = 'boards', gpu = 'Orin (nvgpu)',"
                     " driver = 'jetpack:6.2', nodes = { min = 2, max = 40 } }";
  const accel_input input = accel_input_text("a.lua", text, strlen(text));
  accel_context *context;
  accel_fleet *fleet;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  assert_int_equal(accel_load(&fleet, nullptr, context, &input, 1, nullptr, nullptr), ACCEL_OK);
  accel_context_free(context);
  const accel_pool *pool = accel_fleet_pool(fleet, 0);
  assert_int_equal(accel_pool_provider(pool), ACCEL_GENERIC);
  assert_string_equal(accel_pool_chip(pool, 0), "orin");
  assert_int_equal(accel_pool_machine_count(pool), 0);
  assert_int_equal(accel_pool_gpus(pool).max, 1);
  assert_int_equal(accel_pool_size(pool).max, 40);

  const accel_input pool_input = accel_input_pool(pool);
  accel_workload workload = accel_workload_default();
  workload.cuda = "13.0";
  accel_result *result;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  assert_int_equal(accel_fit_pools(&result, context, &workload, &pool_input, 1, nullptr, nullptr),
                   ACCEL_OK);
  assert_string_equal(accel_result_finding(result, 0)->rule, "fit-driver-cuda");
  accel_result_free(result);
  accel_context_free(context);
  accel_fleet_free(fleet);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(loaded_pool_outlives_its_context)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
