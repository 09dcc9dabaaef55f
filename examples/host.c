/*
 * A minimal host: loads a definition and prints its pools.
 *
 *   cc host.c $(pkg-config --cflags --libs accel) -o host
 *   ./host farm.accel.lua
 */
#include <accel.h>
#include <inttypes.h>
#include <stdio.h>

static void print_pool(const accel_pool *pool) {
  const char *name = accel_pool_name(pool);
  accel_range gpus_per_machine = accel_pool_gpus(pool), machine_count = accel_pool_size(pool);
  printf("%s: %s, %" PRId64, name ? name : "(no name)",
         accel_pool_provider(pool) == ACCEL_GKE ? "GKE" : "Deadline Cloud", gpus_per_machine.min);
  if (gpus_per_machine.max > gpus_per_machine.min) printf(" to %" PRId64, gpus_per_machine.max);
  for (size_t i = 0; i < accel_pool_chip_count(pool); i++)
    printf(" %s %s", i == 0 ? "x" : "or", accel_pool_chip(pool, i));
  if (machine_count.max >= 0)
    printf(", up to %" PRId64 " machine%s", machine_count.max, machine_count.max == 1 ? "" : "s");
  putchar('\n');
}

static void print_findings(const accel_result *findings) {
  accel_text *report;
  if (accel_result_format(&report, findings, "text", false, nullptr) != ACCEL_OK) return;
  fputs(accel_text_data(report), stderr);
  accel_text_free(report);
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    fputs("usage: host DEFINITION [YYYY-MM-DD]\n", stderr);
    return 2;
  }
  accel_input input = accel_input_path(argv[1]);
  accel_options options = accel_options_default();
  options.as_of = argv[2];

  accel_context *context = nullptr;
  accel_fleet *fleet = nullptr;
  accel_result *findings = nullptr;
  accel_error error;
  accel_status status = accel_context_new(&context, nullptr, &error);
  if (status == ACCEL_OK)
    status = accel_load(&fleet, &findings, context, &input, 1, &options, &error);

  if (findings && accel_result_finding_count(findings) > 0) print_findings(findings);
  if (status == ACCEL_OK)
    for (size_t i = 0; i < accel_fleet_count(fleet); i++) print_pool(accel_fleet_pool(fleet, i));
  else if (status != ACCEL_ERROR_REFUSED)
    fprintf(stderr, "host: %s\n", error.message);

  accel_result_free(findings);
  accel_fleet_free(fleet);
  accel_context_free(context);
  return status == ACCEL_OK ? 0 : 1;
}
