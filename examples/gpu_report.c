/*
 * Lists this machine's GPUs or, given a file, those of a capture.
 *
 *   ./gpu_report [CAPTURE]
 */
#include <accel.h>
#include <inttypes.h>
#include <stdio.h>

enum { EXIT_COULD_NOT_RUN = 2 };

static const char *get_string_or_default(const accel_value *device, const char *key,
                                         const char *default_value) {
  const char *text = accel_value_string(accel_value_get(device, key));
  return text ? text : default_value;
}

static void print_result(const accel_result *result) {
  const accel_value *devices = accel_value_get(accel_result_value(result), "devices");
  for (const accel_value *gpu = accel_value_first(devices); gpu; gpu = accel_value_next(gpu))
    printf("%s: capability %s, %" PRId64 " MiB\n",
           get_string_or_default(gpu, "chip", "unknown chip"),
           get_string_or_default(gpu, "capability", "unknown"),
           accel_value_integer(accel_value_get(gpu, "memory_bytes")) >> 20);
  for (size_t i = 0; i < accel_result_finding_count(result); i++)
    fprintf(stderr, "%s\n", accel_result_finding(result, i)->message);
}

int main(int argc, char **argv) {
  accel_probe_options probe_options = accel_probe_options_default();
  accel_input capture;
  if (argc > 1) {
    capture = accel_input_path(argv[1]);
    probe_options.from = &capture;
  }

  accel_context *context = nullptr;
  accel_result *result = nullptr;
  accel_error error;
  int exit_status = EXIT_COULD_NOT_RUN;
  if (accel_context_new(&context, nullptr, &error) != ACCEL_OK ||
      accel_probe(&result, context, &probe_options, nullptr, &error) != ACCEL_OK) {
    fprintf(stderr, "%s\n", error.message);
  } else {
    print_result(result);
    exit_status = !accel_result_ok(result);
  }
  accel_result_free(result);
  accel_context_free(context);
  return exit_status;
}
