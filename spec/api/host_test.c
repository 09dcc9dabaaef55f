/* Values passed between a host and a definition, and the errors for invalid API use. */
#include <stdio.h>
#include <string.h>

#include "../support/unit.h"

#include "accel.h"

typedef struct {
  accel_context *context;
  accel_builder *builder;
  accel_options options;
  accel_fleet *fleet;
  accel_result *findings;
  accel_error error;
} Host;

static int set_up(void **state) {
  Host *host = *state = test_calloc(1, sizeof *host);
  host->options = accel_options_default();
  host->options.as_of = "2026-12-09";
  return accel_context_new(&host->context, nullptr, nullptr) ||
         accel_builder_new(&host->builder, host->context, nullptr);
}

static int tear_down(void **state) {
  Host *host = *state;
  accel_context_free(host->context);
  accel_builder_free(host->builder);
  accel_fleet_free(host->fleet);
  accel_result_free(host->findings);
  test_free(host);
  return 0;
}

/* Loads a pool whose meta.x is `expression`, on line 2. Returns that value, or nullptr on failure.
 */
static const accel_value *evaluate_expression(Host *host, const char *expression) {
  char text[512];
  int length = snprintf(text, sizeof text,
                        "local accel = require 'accel'\nlocal x = %s\n"
                        "return accel.gke.pool { gpu = 'l4', meta = { x = x } }",
                        expression);
  accel_input input = accel_input_text("a.lua", text, (size_t)length);
  accel_fleet_free(host->fleet);
  accel_result_free(host->findings);
  if (accel_load(&host->fleet, &host->findings, host->context, &input, 1, &host->options,
                 &host->error))
    return nullptr;
  return accel_value_get(accel_pool_meta(accel_fleet_pool(host->fleet, 0)), "x");
}

static void assert_contains(const char *message, const char *substring) {
  if (!strstr(message, substring)) assert_string_equal(message, substring);
}

static void variables_keep_their_types(void **state) {
  Host *host = *state;
  accel_builder *builder = host->builder;
  accel_value *list = accel_builder_list(builder), *map = accel_builder_map(builder);
  accel_builder_append(builder, list, accel_builder_integer(builder, INT64_MAX));
  accel_builder_append(builder, list, accel_builder_real(builder, 0.1));
  accel_builder_append(builder, list, accel_builder_boolean(builder, true));
  accel_builder_set(builder, map, "list", accel_builder_string(builder, "replaced"));
  accel_builder_set(builder, map, "list", list);
  assert_int_equal(accel_builder_status(builder), ACCEL_OK);
  host->options.variables = (accel_variable[]){{"typed", nullptr, map}, {"text", "12.10", nullptr}};
  host->options.variable_count = 2;

  assert_string_equal(accel_value_string(evaluate_expression(host, "accel.vars.text")), "12.10");
  const accel_value *member = accel_value_first(evaluate_expression(host, "accel.vars.typed"));
  assert_string_equal(accel_value_key(member), "list");
  assert_int_equal(accel_value_type(member), ACCEL_LIST);
  assert_int_equal(accel_value_count(member), 3);
  assert_null(accel_value_next(member));
  const accel_value *item = accel_value_first(member);
  assert_true(accel_value_integer(item) == INT64_MAX);
  assert_true(accel_value_real(item = accel_value_next(item)) == 0.1);
  assert_true(accel_value_boolean(accel_value_next(item)));
}

static accel_status echo_arguments(const accel_value **out, accel_builder *,
                                   const accel_value *arguments, void *, accel_error *) {
  *out = arguments;
  return ACCEL_OK;
}

static accel_status return_string(const accel_value **out, accel_builder *builder,
                                  const accel_value *, void *text, accel_error *) {
  *out = accel_builder_string(builder, text);
  return ACCEL_OK;
}

static accel_status return_io_error(const accel_value **, accel_builder *, const accel_value *,
                                    void *, accel_error *error) {
  strcpy(error->message, "the database is down");
  return ACCEL_ERROR_IO;
}

/* Calls back into the context that is running the definition: first a failing call, then a valid
 * one. */
static accel_status reenter_context(const accel_value **out, accel_builder *builder,
                                    const accel_value *arguments, void *user, accel_error *error) {
  Host *host = user;
  accel_result *result;
  assert_int_equal(accel_gpus(&result, host->context, "no such chip", nullptr, nullptr),
                   ACCEL_ERROR_USAGE);
  accel_status status =
      accel_gpus(&result, host->context, accel_value_string(accel_value_first(arguments)),
                 &host->options, error);
  accel_value *result_list = accel_builder_list(builder);
  accel_builder_append(builder, result_list, accel_result_value(result));
  accel_result_free(result);
  *out = accel_value_first(result_list);
  return status;
}

static void functions_accept_and_return_plain_values(void **state) {
  Host *host = *state;
  host->options.functions = (accel_function[]){{"echo", echo_arguments, nullptr},
                                               {"nothing", return_string, nullptr},
                                               {"gpus", reenter_context, host}};
  host->options.function_count = 3;
  assert_string_equal(
      accel_value_string(evaluate_expression(host, "accel.host.echo(1, { a = { 'é' } })[2].a[1]")),
      "é");
  assert_true(accel_value_boolean(evaluate_expression(host, "accel.host.nothing() == nil")));
  assert_string_equal(
      accel_value_string(evaluate_expression(host, "accel.host.gpus('t4').chips[1].capability")),
      "7.5");
}

static void host_function_error_is_reported_at_call_site(void **state) {
  Host *host = *state;
  host->options.functions = (accel_function[]){{"refuse", return_io_error, nullptr},
                                               {"latin", return_string, "caf\xe9"},
                                               {"echo", echo_arguments, nullptr}};
  host->options.function_count = 3;
  const char *const cases[][2] = {
      {"accel.host.refuse()", "accel.host.refuse: the database is down"},
      {"accel.host.latin()", "UTF-8"},
      {"accel.host.echo(print)", "function"},
      {"accel.host.absent()", "absent"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_null(evaluate_expression(host, cases[i][0]));
    assert_int_equal(host->error.status, ACCEL_ERROR_REFUSED);
    assert_int_equal(accel_result_finding(host->findings, 0)->line, 2);
    assert_int_equal(accel_result_finding(host->findings, 0)->end_line, 2);
    assert_int_equal(accel_result_finding(host->findings, 0)->end_column,
                     strlen("local x = ") + strlen(cases[i][0]) + 1);
    assert_contains(accel_result_finding(host->findings, 0)->message, cases[i][1]);
  }
}

static void a_builder_retains_its_first_error(void **state) {
  accel_builder *builder = ((Host *)*state)->builder;
  accel_builder_set(builder, accel_builder_map(builder), "caf\xe9", nullptr);
  assert_null(accel_builder_integer(builder, 1));
  assert_int_equal(accel_builder_status(builder), ACCEL_ERROR_USAGE);
}

#define assert_usage_error(function, ...)                                                          \
  assert_int_equal(function(&result, context, __VA_ARGS__, nullptr), ACCEL_ERROR_USAGE)

static void missing_arguments_are_usage_errors(void **state) {
  accel_context *context = ((Host *)*state)->context;
  accel_result *result;
  accel_workload workload = accel_workload_default();
  workload.memory = "1GiB";
  accel_input null_path = accel_input_path(nullptr),
              pool_input = accel_input_path("spec/fixtures/scenario/fleet.accel.lua");
  assert_usage_error(accel_check, nullptr, 1, nullptr);
  assert_usage_error(accel_check, &null_path, 1, nullptr);
  assert_usage_error(accel_check, &pool_input, 1, &(accel_options){});
  assert_usage_error(accel_render, &pool_input, 1, nullptr, nullptr);
  assert_usage_error(accel_fit_gpu, &workload, nullptr, nullptr, nullptr);
  assert_usage_error(accel_fit_gpu, nullptr, "l4", nullptr, nullptr);
  assert_usage_error(accel_fit_gpu, &(accel_workload){.memory = "1GiB"}, "l4", nullptr, nullptr);
  assert_usage_error(accel_mig, nullptr, nullptr, 0);
  assert_usage_error(accel_mig, "a100-40gb", nullptr, 1);
  assert_usage_error(accel_mig, "a100-40gb", &(const char *){nullptr}, 1);
  assert_usage_error(accel_deadline_runtimes, nullptr, nullptr);
  assert_usage_error(accel_deadline_resolve, nullptr, nullptr, nullptr);
  assert_usage_error(accel_probe, &(accel_probe_options){.from = &pool_input}, nullptr);

  const accel_options invalid_options[] = {
      {ACCEL_OPTIONS_VERSION, .ignore_count = 1},
      {ACCEL_OPTIONS_VERSION, .ignore = &(const char *){nullptr}, .ignore_count = 1},
      {ACCEL_OPTIONS_VERSION, .variable_files = &(const char *){nullptr}, .variable_file_count = 1},
      {ACCEL_OPTIONS_VERSION, .variables = &(accel_variable){.text = "a"}, .variable_count = 1},
      {ACCEL_OPTIONS_VERSION, .variables = &(accel_variable){.name = "a"}, .variable_count = 1},
      {ACCEL_OPTIONS_VERSION, .functions = &(accel_function){.name = "a"}, .function_count = 1},
      {ACCEL_OPTIONS_VERSION, .functions = &(accel_function){.call = echo_arguments},
       .function_count = 1},
  };
  for (size_t i = 0; i < sizeof invalid_options / sizeof *invalid_options; i++)
    assert_usage_error(accel_check, &pool_input, 1, &invalid_options[i]);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(variables_keep_their_types),
      TEST(functions_accept_and_return_plain_values),
      TEST(host_function_error_is_reported_at_call_site),
      TEST(a_builder_retains_its_first_error),
      TEST(missing_arguments_are_usage_errors),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
