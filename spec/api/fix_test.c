/* accel_check with `fix`, also when each of its allocations fails. */
#include <assert.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../support/counting_allocator.h"
#include "../support/unit.h"

#include "accel.h"

#define POOL(name, gpu, count)                                                                     \
  "name: " name "\nconfig:\n  machineType: n1-standard-8\n  accelerators:\n"                       \
  "    - { acceleratorType: " gpu ", acceleratorCount: " count " }\n"

/* The fix of the second pool would reveal its invalid count. */
#define POOLS(gpu) POOL("a", gpu, "1") "---\n" POOL("b", "T4", "8")

static const char original_text[] = POOLS("T4"), fixed_text[] = POOLS("nvidia-tesla-t4");
static char directory[] = "/tmp/accel-XXXXXX";

static int enter_directory(void **) { return mkdtemp(directory) ? chdir(directory) : -1; }
static int remove_directory(void **) { return unlink("a.yaml") || rmdir(directory); }

static void write_original(void) {
  FILE *file = fopen("a.yaml", "w");
  assert(file);
  assert_true(fputs(original_text, file) >= 0);
  assert_int_equal(fclose(file), 0);
}

static void assert_only_file_has(const char *expected_text) {
  char text[2 * sizeof fixed_text] = "";
  FILE *file = fopen("a.yaml", "r");
  assert(file);
  assert_true(fread(text, 1, sizeof text - 1, file) > 0);
  assert_int_equal(fclose(file), 0);
  assert_string_equal(text, expected_text);
  DIR *stream = opendir(".");
  assert(stream);
  size_t entry_count = 0;
  while (readdir(stream)) entry_count++;
  closedir(stream);
  assert_int_equal(entry_count, 3); /* With "." and "..". */
}

static accel_status run_fix(accel_result **result, const accel_allocator *allocator,
                            bool is_dry_run) {
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.fix = true;
  options.dry_run = is_dry_run;
  const accel_input input = accel_input_path("a.yaml");
  accel_context *context;
  accel_status status = accel_context_new(&context, allocator, nullptr);
  if (status == ACCEL_OK) status = accel_check(result, context, &input, 1, &options, nullptr);
  accel_context_free(context);
  return status;
}

static void the_result_lists_the_applied_and_rejected_fixes(void **) {
  write_original();
  accel_result *result = nullptr;
  assert_int_equal(run_fix(&result, nullptr, false), ACCEL_OK);
  assert_only_file_has(fixed_text);
  const accel_value *fixes = accel_value_get(accel_result_value(result), "fixes");
  assert_int_equal(accel_value_count(accel_value_get(fixes, "applied")), 1);
  assert_int_equal(accel_value_count(accel_value_get(fixes, "rejected")), 1);
  assert_int_equal(accel_value_integer(accel_value_get(accel_result_value(result), "errors")), 1);
  accel_result_free(result);
}

static void fail_each_allocation(bool is_dry_run) {
  write_original();
  accel_status status = ACCEL_ERROR_MEMORY;
  for (size_t request_number = 1; status != ACCEL_OK; request_number++) {
    AllocationCounter counter = {.first_failing_request = request_number,
                                 .last_failing_request = request_number};
    const accel_allocator allocator = counting_allocator_make(&counter);
    accel_result *result = nullptr;
    status = run_fix(&result, &allocator, is_dry_run);
    assert_int_equal(status,
                     counter.request_count < request_number ? ACCEL_OK : ACCEL_ERROR_MEMORY);
    accel_result_free(result);
    assert_int_equal(counter.block_count, 0);
    assert_only_file_has(status == ACCEL_OK && !is_dry_run ? fixed_text : original_text);
  }
}

static void a_failed_allocation_leaves_the_original(void **) { fail_each_allocation(false); }
static void a_dry_run_survives_a_failed_allocation(void **) { fail_each_allocation(true); }

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_result_lists_the_applied_and_rejected_fixes),
      cmocka_unit_test(a_failed_allocation_leaves_the_original),
      cmocka_unit_test(a_dry_run_survives_a_failed_allocation),
  };
  return cmocka_run_group_tests(tests, enter_directory, remove_directory);
}
