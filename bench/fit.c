/* A C host that repeats one query. usage: fit QUERY COUNT DATE */
#include <accel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static accel_status fit_report(accel_result **out, accel_context *context,
                               const accel_options *options, accel_error *error) {
  const accel_input report = accel_input_path("spec/fixtures/probe/log/collect-env.txt");
  accel_probe_options probe_options = accel_probe_options_default();
  probe_options.from = &report;
  accel_result *machine;
  accel_status status = accel_probe(&machine, context, &probe_options, options, error);
  if (status == ACCEL_OK)
    status = accel_fit_devices(out, context, nullptr, accel_result_value(machine), options, error);
  accel_result_free(machine);
  return status;
}

static accel_status run_query(accel_result **out, accel_context *context, const char *query_name,
                              const accel_options *options, accel_error *error) {
  accel_workload workload = accel_workload_default();
  if (strcmp(query_name, "report") == 0) return fit_report(out, context, options, error);
  if (strcmp(query_name, "torch") == 0) {
    workload.torch = "2.6.0+cu124";
    return accel_fit_gpu(out, context, &workload, "RTX 5070 Ti", "r580", options, error);
  }
  if (strcmp(query_name, "total-memory") == 0) {
    workload.total_memory = "160GiB";
    return accel_find(out, context, &workload, nullptr, nullptr, options, error);
  }
  workload.memory = "20GiB";
  if (strcmp(query_name, "region") == 0) {
    accel_options regional_options = *options;
    regional_options.region = "us-central1";
    return accel_find(out, context, &workload, nullptr, nullptr, &regional_options, error);
  }
  workload.cuda = "12.8";
  workload.archs = "8.0 9.0+PTX";
  if (strcmp(query_name, "fit") == 0)
    return accel_fit_gpu(out, context, &workload, "l4", "r570", options, error);
  if (strcmp(query_name, "find") == 0)
    return accel_find(out, context, &workload, nullptr, nullptr, options, error);
  return accel_mig(out, context, "a100-40gb", (const char *[]){"3g", "2g", "2g"}, 3, error);
}

int main(int argc, char **argv) {
  accel_context *context;
  if (argc != 4 || accel_context_new(&context, nullptr, nullptr) != ACCEL_OK) return EXIT_FAILURE;
  accel_options options = accel_options_default();
  options.as_of = argv[3];
  accel_error error = {};
  for (long remaining_count = strtol(argv[2], nullptr, 10); remaining_count > 0;
       remaining_count--) {
    accel_result *result;
    if (run_query(&result, context, argv[1], &options, &error) != ACCEL_OK) break;
    accel_result_free(result);
  }
  accel_context_free(context);
  fputs(error.message, stderr);
  return error.status != ACCEL_OK;
}
