/*
 * Lists the machines on which a bf16 model of a given size runs, smallest memory surplus first.
 *
 *   cc find.c $(pkg-config --cflags --libs accel) -o find
 *   ./find 20GiB
 */
#include <accel.h>
#include <stdio.h>

static const char *get_string(const accel_value *offer, const char *key) {
  return accel_value_string(accel_value_get(offer, key));
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    fputs("usage: find MEMORY [YYYY-MM-DD]\n", stderr);
    return 2;
  }
  accel_workload workload = accel_workload_default();
  workload.memory = argv[1];
  workload.needs = "bf16";
  accel_options options = accel_options_default();
  options.as_of = argv[2];

  accel_context *context;
  accel_result *result;
  accel_error error;
  if (accel_context_new(&context, nullptr, &error) != ACCEL_OK ||
      accel_find(&result, context, &workload, nullptr, nullptr, &options, &error) != ACCEL_OK) {
    fprintf(stderr, "find: %s\n", error.message);
    accel_context_free(context);
    return 2;
  }
  const accel_value *offers = accel_value_get(accel_result_value(result), "offers");
  for (const accel_value *offer = accel_value_first(offers); offer; offer = accel_value_next(offer))
    printf("%s %s: %s\n", get_string(offer, "provider"), get_string(offer, "machine"),
           get_string(offer, "verdict"));

  bool has_offers = accel_result_ok(result);
  accel_result_free(result);
  accel_context_free(context);
  return !has_offers;
}
