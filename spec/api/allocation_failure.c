/* usage: allocation_failure allocator|malloc [STEP]. Fails each allocation of the scenario, or of
 * the step named STEP, in turn: alone, and with all later ones. Each run must free everything, and
 * end in ACCEL_ERROR_MEMORY or the expected output. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../support/counting_allocator.h"
#include "scenario/scenario.h"

static AllocationCounter counter;

/* Intercepts the allocations of cJSON, libyaml and libc by interposing glibc's malloc, as
 * AddressSanitizer also does. */
static bool is_counting_malloc;

enum { CALL_SITE_BUCKET_COUNT = 1021, MIN_REQUESTS_TO_SAMPLE = 24, SAMPLE_INTERVAL = 61 };
static size_t request_counts_by_call_site[CALL_SITE_BUCKET_COUNT];

#ifndef __SANITIZE_ADDRESS__
/* NOLINTBEGIN(bugprone-reserved-identifier): these are glibc's. */
void *__libc_realloc(void *block, size_t size);
void *__libc_calloc(size_t count, size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

/* cJSON allocates thousands of times from a few call sites, so after its first
 * MIN_REQUESTS_TO_SAMPLE requests only a sample of each site's requests can fail. */
static bool should_fail_allocation(const void *call_site) {
  if (!is_counting_malloc) return false;
  size_t request_number =
      ++request_counts_by_call_site[(uintptr_t)call_site % CALL_SITE_BUCKET_COUNT];
  if (request_number > MIN_REQUESTS_TO_SAMPLE && request_number % SAMPLE_INTERVAL) return false;
  return allocation_counter_should_fail(&counter) && (errno = ENOMEM);
}

static void *count_allocated_block(void *block) {
  counter.block_count += is_counting_malloc && block;
  return block;
}

#pragma GCC visibility push(default)

void *calloc(size_t count, size_t size) {
  return should_fail_allocation(__builtin_return_address(0))
             ? nullptr
             : count_allocated_block(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size) {
  if (should_fail_allocation(__builtin_return_address(0))) return nullptr;
  return block ? __libc_realloc(block, size) : count_allocated_block(__libc_realloc(nullptr, size));
}

void *malloc(size_t size) {
  return should_fail_allocation(__builtin_return_address(0))
             ? nullptr
             : count_allocated_block(__libc_realloc(nullptr, size));
}

void free(void *block) {
  counter.block_count -= is_counting_malloc && block;
  __libc_free(block);
}

#pragma GCC visibility pop
#endif

static ApiScenario expected_scenario, actual_scenario;

static const char *run_with_failures(const ScenarioStep *step, bool use_malloc,
                                     size_t first_failing_request, size_t last_failing_request) {
  counter = (AllocationCounter){.first_failing_request = first_failing_request,
                                .last_failing_request = last_failing_request};
  accel_allocator allocator = counting_allocator_make(&counter);
  memset(request_counts_by_call_site, 0, sizeof request_counts_by_call_site);
  is_counting_malloc = use_malloc;
  accel_status status =
      scenario_run_step(&actual_scenario, step, use_malloc ? nullptr : &allocator);
  is_counting_malloc = false;
  if (counter.block_count) return "memory leaked";
  if (status == ACCEL_OK)
    return scenario_transcripts_equal(&expected_scenario, &actual_scenario)
               ? nullptr
               : actual_scenario.transcript;
  return status == ACCEL_ERROR_MEMORY && counter.request_count >= first_failing_request
             ? nullptr
             : actual_scenario.first_error.message;
}

int main(int argc, char **argv) {
  bool use_malloc = argc > 1 && strcmp(argv[1], "malloc") == 0, has_passed = true;
  for (const ScenarioStep *step = scenario_steps; step->name; step++) {
    if (argc > 2 && strcmp(argv[2], step->name) != 0) continue;
    if (scenario_run_step(&expected_scenario, step, nullptr) != ACCEL_OK) {
      printf("%s: %s\n", step->name, expected_scenario.first_error.message);
      return 1;
    }
    const char *error;
    size_t request_number = 0;
    do {
      request_number++;
      error = run_with_failures(step, use_malloc, request_number, request_number);
      if (!error) error = run_with_failures(step, use_malloc, request_number, SIZE_MAX);
    } while (!error && counter.request_count >= request_number);
    if (error)
      printf("%s, failing allocation %zu: %s\n", step->name, request_number, error);
    else
      printf("%s: %zu allocations\n", step->name, request_number - 1);
    has_passed &= !error && request_number > 1;
  }
  return !has_passed;
}
