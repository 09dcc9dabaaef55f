/*
 * Checks whether a compiled program will run, as a launcher would before starting it.
 *
 *   cc fit.c $(pkg-config --cflags --libs accel) -o fit
 *   ./fit ./app            on this machine
 *   ./fit ./app l4 r570    on a chip and driver
 */
#include <accel.h>
#include <stdio.h>

static accel_status fit_local_devices(accel_result **out, accel_context *context,
                                      const accel_workload *workload, accel_error *error) {
  accel_result *probe_result;
  accel_status status = accel_probe(&probe_result, context, nullptr, nullptr, error);
  if (status == ACCEL_OK)
    status =
        accel_fit_devices(out, context, workload, accel_result_value(probe_result), nullptr, error);
  accel_result_free(probe_result);
  return status;
}

static void print_result(const accel_result *result) {
  puts(accel_value_string(accel_value_get(accel_result_value(result), "verdict")));
  for (size_t i = 0; i < accel_result_finding_count(result); i++) {
    const accel_finding *finding = accel_result_finding(result, i);
    printf("%s: %s\n", finding->rule, finding->message);
  }
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 4) {
    fputs("usage: fit PROGRAM [GPU DRIVER]\n", stderr);
    return 2;
  }
  accel_workload workload = accel_workload_default();
  workload.binary = argv[1];

  accel_context *context;
  accel_result *result = nullptr;
  accel_error error;
  accel_status status = accel_context_new(&context, nullptr, &error);
  if (status == ACCEL_OK)
    status = argc == 2
                 ? fit_local_devices(&result, context, &workload, &error)
                 : accel_fit_gpu(&result, context, &workload, argv[2], argv[3], nullptr, &error);
  if (status == ACCEL_OK)
    print_result(result);
  else
    fprintf(stderr, "fit: %s\n", error.message);

  int exit_status = status != ACCEL_OK ? 2 : !accel_result_ok(result);
  accel_result_free(result);
  accel_context_free(context);
  return exit_status;
}
