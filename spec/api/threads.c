/* Runs the scenario on several threads concurrently, each with its own contexts, while all share
 * one fleet. Each thread's output must equal that of a single-threaded run. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "scenario/scenario.h"

enum { THREAD_COUNT = 4, ROUND_COUNT = 3, MAX_STEPS = 16 };

static ApiScenario expected_scenarios[MAX_STEPS], thread_scenarios[THREAD_COUNT];
static accel_fleet *shared_fleet;
static accel_result *shared_findings;
static accel_options shared_options;

static bool verify_shared_fleet(void) {
  accel_context *context;
  accel_result *rendered = nullptr;
  accel_text *report = nullptr;
  accel_input input = accel_input_fleet(shared_fleet);
  bool has_succeeded =
      !accel_context_new(&context, nullptr, nullptr) &&
      !accel_render(&rendered, context, &input, 1, "lua", &shared_options, nullptr) &&
      accel_result_ok(rendered) &&
      !accel_result_format(&report, shared_findings, "json", false, nullptr) &&
      accel_value_get(accel_pool_value(accel_fleet_pool(shared_fleet, 0)), "gpu") &&
      strcmp(accel_pool_chip(accel_fleet_pool(shared_fleet, 0), 0), "l4") == 0;
  accel_text_free(report);
  accel_result_free(rendered);
  accel_context_free(context);
  return has_succeeded;
}

/* Returns the name of the step that failed, or nullptr. */
static void *run_thread(void *scenario) {
  for (int round = 0; round < ROUND_COUNT; round++) {
    for (size_t i = 0; scenario_steps[i].name; i++)
      if (scenario_run_step(scenario, &scenario_steps[i], nullptr) ||
          !scenario_transcripts_equal(scenario, &expected_scenarios[i]))
        return (void *)scenario_steps[i].name;
    if (!verify_shared_fleet()) return "use a shared fleet";
  }
  return nullptr;
}

/* Frees the context immediately, since a fleet and a result do not depend on it. */
static bool load_shared_fleet(void) {
  accel_context *context;
  accel_input input = accel_input_path("spec/fixtures/scenario/pool.json");
  shared_options = accel_options_default();
  shared_options.as_of = "2026-12-09";
  bool is_loaded =
      !accel_context_new(&context, nullptr, nullptr) &&
      !accel_load(&shared_fleet, &shared_findings, context, &input, 1, &shared_options, nullptr);
  accel_context_free(context);
  return is_loaded;
}

int main(void) {
  if (!load_shared_fleet()) return 2;
  for (size_t i = 0; scenario_steps[i].name; i++)
    if (i == MAX_STEPS || scenario_run_step(&expected_scenarios[i], &scenario_steps[i], nullptr))
      return 2;
  pthread_t threads[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++)
    if (pthread_create(&threads[i], nullptr, run_thread, &thread_scenarios[i])) return 2;
  int failure_count = 0;
  for (int i = 0; i < THREAD_COUNT; i++) {
    void *failed_step;
    pthread_join(threads[i], &failed_step);
    if (failed_step)
      printf("thread %d differs at: %s\n", i, (const char *)failed_step), failure_count++;
  }
  accel_result_free(shared_findings);
  accel_fleet_free(shared_fleet);
  return failure_count > 0;
}
