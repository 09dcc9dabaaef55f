/* Messages name options in C's syntax for a C caller. caller_spec.lua covers the other callers. */
#include "../support/unit.h"

#include "base/caller.h"
#include "base/strings.h"

static void assert_contains(const char *text, const char *expected) {
  if (!text || !strstr(text, expected))
    fail_msg("expected \"%s\" in \"%s\"", expected, text ? text : "");
}

static int create_context(void **state) {
  return accel_context_new((accel_context **)state, nullptr, nullptr);
}

static int free_context(void **state) {
  accel_context_free(*state);
  return 0;
}

static accel_input make_definition_input(const char *text) {
  return accel_input_text("a.lua", text, strlen(text));
}

static void errors_use_c_api_names(void **state) {
  accel_result *result;
  accel_error error;
  const accel_input input = make_definition_input("return {}");
  assert_int_equal(accel_check(&result, *state, &input, 1, nullptr, &error), ACCEL_ERROR_EMPTY);
  assert_contains(error.message, "pass accel_options.allow_empty");
  assert_int_equal(accel_gpus(&result, *state, "zzzz", nullptr, &error), ACCEL_ERROR_USAGE);
  assert_contains(error.message, "accel_gpus() lists them, and accel_context_add_catalog()");
}

static void hints_use_c_api_names(void **state) {
  accel_result *result;
  const accel_input input = make_definition_input("require 'other'");
  assert_int_equal(accel_check(&result, *state, &input, 1, nullptr, nullptr), ACCEL_OK);
  assert_contains(accel_result_finding(result, 0)->hint, "with accel_options.root");
  accel_result_free(result);
}

static void a_definition_does_not_change_later_messages(void **state) {
  accel_result *result;
  accel_error error;
  const accel_input input = make_definition_input("require('accel').fit({}, { gpu = 'l4' })");
  assert_int_equal(accel_check(&result, *state, &input, 1, nullptr, nullptr), ACCEL_OK);
  assert_contains(accel_result_finding(result, 0)->message, "such as memory = \"20GiB\"");
  accel_result_free(result);
  assert_int_equal(accel_fit_gpu(&result, *state, nullptr, "l4", nullptr, nullptr, &error),
                   ACCEL_ERROR_USAGE);
  assert_contains(error.message, "such as accel_workload.memory = \"20GiB\"");
}

static void settings_are_valid_in_each_syntax(void **) {
  ErrorHandler handler = {};
  Arena arena = arena_make(nullptr, &handler);
  assert_string_equal(caller_format_option_value(&arena, OPTION_IGNORE, "syntax"),
                      "\"syntax\" in accel_options.ignore");
  assert_string_equal(caller_format_workload_call(&arena, "find", OPTION_GPU_COUNT, "2"),
                      "accel_find() with accel_workload.count = 2");
  assert_string_equal(caller_format_variable(&arena, "a"), "a in accel_options.variables");
  handler.caller.interface = CALLER_LUA;
  assert_string_equal(caller_format_variable(&arena, "terraform.workspace"),
                      "vars = { [\"terraform.workspace\"] = VALUE }");
  assert_string_equal(caller_format_call(&arena, "explain", "syntax"), "accel.explain(\"syntax\")");
  arena_free(&arena);
}

static void every_option_table_entry_is_complete(void **) {
  OPTION_FOREACH (option) {
    assert_int_equal(option->lua_key != nullptr, option->c_name != nullptr);
    if (option->group == OPTION_GROUP_HOST) continue;
    assert_true(option->flag_name && option->summary && option->group);
    assert_int_equal(option->kind == OPTION_KIND_SWITCH, option->value_placeholder == nullptr);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(errors_use_c_api_names),
      cmocka_unit_test(hints_use_c_api_names),
      cmocka_unit_test(a_definition_does_not_change_later_messages),
      cmocka_unit_test(settings_are_valid_in_each_syntax),
      cmocka_unit_test(every_option_table_entry_is_complete),
  };
  return cmocka_run_group_tests(tests, create_context, free_context);
}
