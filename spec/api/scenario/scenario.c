#include "scenario.h"

#include <string.h>

#include "calls.h"

static accel_status get_quota(const accel_value **out, accel_builder *builder,
                              const accel_value *arguments, void *, accel_error *) {
  accel_value *result = accel_builder_map(builder);
  accel_builder_set(builder, result, "gpu", accel_value_first(arguments));
  accel_builder_set(builder, result, "nodes", accel_builder_integer(builder, 8));
  *out = result;
  return ACCEL_OK;
}

static void record_print_output(const char *line, void *scenario) {
  append_transcript_line(scenario, line);
}

accel_status scenario_run_step(ApiScenario *scenario, const ScenarioStep *step,
                               const accel_allocator *allocator) {
  static const accel_variable stage_variable = {"stage", "test", nullptr};
  static const accel_function quota_function = {"quota", get_quota, nullptr};
  scenario->allocator = allocator;
  scenario->first_error = (accel_error){ACCEL_OK, ""};
  scenario->transcript_length = 0;
  scenario->options = accel_options_default();
  scenario->options.as_of = "2026-12-09";
  scenario->options.variables = &stage_variable;
  scenario->options.variable_count = 1;
  scenario->options.functions = &quota_function;
  scenario->options.function_count = 1;
  scenario->options.print = record_print_output;
  scenario->options.user = scenario;
  scenario->options.limits.milliseconds =
      600000; /* Long enough for sanitizers and slow machines. */
  if (TRY_CALL(scenario, accel_context_new, scenario->context, allocator)) step->run(scenario);
  accel_context_free(scenario->context);
  return scenario->first_error.status;
}

bool scenario_transcripts_equal(const ApiScenario *a, const ApiScenario *b) {
  return a->transcript_length == b->transcript_length &&
         memcmp(a->transcript, b->transcript, a->transcript_length) == 0;
}
