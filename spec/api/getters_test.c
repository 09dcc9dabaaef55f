/* The getters of accel.h, with NULL arguments and with conversion between integers and floats. */
#include <lauxlib.h>
#include <math.h>
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

static void floats_convert_as_in_lua(void **) {
  const double floats[] = {4.0,    -4.0,    -0.0,          2.5,   0x1p53 + 2, 0x1p62,
                           0x1p63, -0x1p63, 0x1p63 - 1024, 1e300, INFINITY,   NAN};
  lua_State *L = luaL_newstate();
  accel_builder *builder;
  assert_int_equal(accel_builder_new(&builder, nullptr, nullptr), ACCEL_OK);
  for (size_t i = 0; i < sizeof floats / sizeof *floats; i++) {
    const accel_value *value = accel_builder_real(builder, floats[i]);
    lua_pushnumber(L, floats[i]);
    assert_int_equal(accel_value_type(value), ACCEL_REAL);
    assert_int_equal(accel_value_integer(value), lua_tointeger(L, -1));
    lua_pop(L, 1);
  }
  accel_builder_free(builder);
  lua_close(L);
}

static void integral_floats_in_meta_read_as_integers(void **) {
  const char *text = "return require('accel').gke.pool{ gpu = 'l4', meta = { a = 8/2, b = 2^10 } }";
  const accel_input input = accel_input_text("a.lua", text, strlen(text));
  accel_context *context;
  accel_fleet *fleet;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  assert_int_equal(accel_load(&fleet, nullptr, context, &input, 1, nullptr, nullptr), ACCEL_OK);
  const accel_value *meta = accel_pool_meta(accel_fleet_pool(fleet, 0));
  assert_int_equal(accel_value_integer(accel_value_get(meta, "a")), 4);
  assert_int_equal(accel_value_integer(accel_value_get(meta, "b")), 1024);
  assert_null(accel_value_get(meta, nullptr));
  accel_fleet_free(fleet);
  accel_context_free(context);
}

static void pool_without_gpus_has_a_machine_and_no_chip(void **) {
  const char *text = "{\"name\": \"a\", \"config\": {\"machineType\": \"e2-standard-4\"}}";
  const accel_input input = accel_input_text("a.json", text, strlen(text));
  accel_options options = accel_options_default();
  options.cpu_pools = true;
  options.pool = "[a-c]";
  accel_context *context;
  accel_fleet *fleet;
  assert_int_equal(accel_context_new(&context, nullptr, nullptr), ACCEL_OK);
  assert_int_equal(accel_load(&fleet, nullptr, context, &input, 1, &options, nullptr), ACCEL_OK);
  accel_context_free(context);
  const accel_pool *pool = accel_fleet_pool(fleet, 0);
  assert_int_equal(accel_pool_gpus(pool).min, 0);
  assert_int_equal(accel_pool_gpus(pool).max, 0);
  assert_int_equal(accel_pool_chip_count(pool), 0);
  assert_int_equal(accel_pool_machine_count(pool), 1);
  assert_string_equal(accel_pool_machine(pool, 0), "e2-standard-4");
  accel_fleet_free(fleet);
}

static void pool_getters_accept_null(void **) {
  const accel_pool *pool = accel_fleet_pool(nullptr, 0);
  const accel_range unknown_range = {-1, -1}, gpu_range = accel_pool_gpus(pool),
                    size_range = accel_pool_size(pool);
  assert_null(pool);
  assert_int_equal(accel_fleet_count(nullptr), 0);
  assert_null(accel_pool_name(pool));
  assert_int_equal(accel_pool_provider(pool), 0);
  assert_int_equal(accel_pool_chip_count(pool), 0);
  assert_null(accel_pool_chip(pool, 0));
  assert_int_equal(accel_pool_machine_count(pool), 0);
  assert_null(accel_pool_machine(pool, 0));
  assert_memory_equal(&gpu_range, &unknown_range, sizeof unknown_range);
  assert_memory_equal(&size_range, &unknown_range, sizeof unknown_range);
  assert_null(accel_pool_meta(pool));
  assert_null(accel_pool_value(pool));
}

static void value_getters_accept_null(void **) {
  assert_int_equal(accel_value_type(nullptr), ACCEL_NULL);
  assert_false(accel_value_boolean(nullptr));
  assert_int_equal(accel_value_integer(nullptr), 0);
  assert_true(accel_value_real(nullptr) == 0);
  assert_null(accel_value_string(nullptr));
  assert_int_equal(accel_value_count(nullptr), 0);
  assert_null(accel_value_get(nullptr, "a"));
  assert_null(accel_value_first(nullptr));
  assert_null(accel_value_next(nullptr));
  assert_null(accel_value_key(nullptr));
}

static void result_getters_accept_null(void **) {
  assert_false(accel_result_ok(nullptr));
  assert_null(accel_result_value(nullptr));
  assert_int_equal(accel_result_finding_count(nullptr), 0);
  assert_null(accel_result_finding(nullptr, 0));
  assert_string_equal(accel_text_data(nullptr), "");
  assert_int_equal(accel_text_length(nullptr), 0);
}

static void message_getters_accept_null(void **) {
  size_t length = 1;
  assert_int_equal(accel_message_type_of(nullptr), 0);
  assert_false(accel_message_equal(nullptr, nullptr));
  assert_false(accel_message_has(nullptr, ACCEL_FIELD_NAME));
  assert_int_equal(accel_message_get_integer(nullptr, ACCEL_FIELD_ACCELERATOR_COUNT), 0);
  assert_null(accel_message_get_string(nullptr, ACCEL_FIELD_NAME, &length));
  assert_int_equal(length, 0);
  assert_int_equal(accel_message_size(nullptr), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(floats_convert_as_in_lua),
      cmocka_unit_test(integral_floats_in_meta_read_as_integers),
      cmocka_unit_test(pool_without_gpus_has_a_machine_and_no_chip),
      cmocka_unit_test(pool_getters_accept_null),
      cmocka_unit_test(value_getters_accept_null),
      cmocka_unit_test(result_getters_accept_null),
      cmocka_unit_test(message_getters_accept_null),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
