/* A C host for the operations that take two inputs.
 *
 * usage: compare diff OLD NEW DATE           prints the number of changes
 *        compare schedule JOBS POOLS DATE    prints each job's verdict */
#include <accel.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_COULD_NOT_RUN = 2 };

static void print_change_count(const accel_value *result) {
  printf("%zu changes\n", accel_value_count(accel_value_get(result, "changes")));
}

static void print_verdicts(const accel_value *result) {
  const accel_value *jobs = accel_value_get(result, "jobs");
  for (const accel_value *job = accel_value_first(jobs); job; job = accel_value_next(job))
    printf("%s: %s, %zu pools\n", accel_value_string(accel_value_get(job, "name")),
           accel_value_string(accel_value_get(job, "verdict")),
           accel_value_count(accel_value_get(job, "pools")));
}

int main(int argc, char **argv) {
  if (argc != 5) return EXIT_COULD_NOT_RUN;
  const bool is_diff = strcmp(argv[1], "diff") == 0;
  if (!is_diff && strcmp(argv[1], "schedule") != 0) return EXIT_COULD_NOT_RUN;
  accel_input first_input = accel_input_path(argv[2]), second_input = accel_input_path(argv[3]);
  accel_options options = accel_options_default();
  options.as_of = argv[4];

  accel_context *context = nullptr;
  accel_result *result = nullptr;
  accel_error error;
  int exit_status = EXIT_COULD_NOT_RUN;
  if (accel_context_new(&context, nullptr, &error) != ACCEL_OK ||
      (is_diff ? accel_diff : accel_schedule)(&result, context, &first_input, 1, &second_input, 1,
                                              &options, &error) != ACCEL_OK) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    (is_diff ? print_change_count : print_verdicts)(accel_result_value(result));
    exit_status = !accel_result_ok(result);
  }
  accel_result_free(result);
  accel_context_free(context);
  return exit_status;
}
