/* A C host that checks a file. usage: check FILE DATE */
#include <accel.h>
#include <stdio.h>

enum { EXIT_COULD_NOT_RUN = 2 };

int main(int argc, char **argv) {
  if (argc != 3) return EXIT_COULD_NOT_RUN;
  accel_input input = accel_input_path(argv[1]);
  accel_options options = accel_options_default();
  options.as_of = argv[2];

  accel_context *context = nullptr;
  accel_result *result = nullptr;
  accel_error error;
  int exit_status = EXIT_COULD_NOT_RUN;
  if (accel_context_new(&context, nullptr, &error) != ACCEL_OK ||
      accel_check(&result, context, &input, 1, &options, &error) != ACCEL_OK) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    for (size_t i = 0; i < accel_result_finding_count(result); i++) {
      const accel_finding *finding = accel_result_finding(result, i);
      printf("%s: %s\n", finding->pool ? finding->pool : "", finding->rule);
    }
    exit_status = !accel_result_ok(result);
  }
  accel_result_free(result);
  accel_context_free(context);
  return exit_status;
}
