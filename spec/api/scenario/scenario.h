/* A scenario that exercises the public API, run under allocation failures, threads and other
 * locales. */
#ifndef ACCEL_SPEC_API_SCENARIO_H
#define ACCEL_SPEC_API_SCENARIO_H

#include <accel.h>

typedef struct {
  const accel_allocator *allocator;
  accel_context *context;
  accel_options options;
  accel_error first_error;
  size_t transcript_length;
  char transcript[1 << 17]; /* The output of all calls. */
} ApiScenario;

typedef struct {
  const char *name;
  void (*run)(ApiScenario *scenario);
} ScenarioStep;

/* Terminated by an entry whose name is nullptr. */
extern const ScenarioStep scenario_steps[];

/* Runs `step` with a new context, and frees all its results. The working directory must be the
 * project's root. */
accel_status scenario_run_step(ApiScenario *scenario, const ScenarioStep *step,
                               const accel_allocator *allocator);
bool scenario_transcripts_equal(const ApiScenario *a, const ApiScenario *b);

#endif
