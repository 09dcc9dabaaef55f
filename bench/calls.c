/* Like calls.lua, from C. usage: calls AS_OF CALL [FILE] */
#include <accel.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH_COUNT = 7, BATCH_MICROSECONDS = 50'000, CALLS_PER_CLOCK_READ = 10 };

typedef struct {
  accel_context *context;
  accel_options options;
  accel_input pool;
  const accel_workload *workload; /* nullptr for accel_check. */
} Call;

static void require_success(accel_status status, const accel_error *error) {
  if (status == ACCEL_OK) return;
  fprintf(stderr, "%s\n", error->message);
  exit(EXIT_FAILURE);
}

static void run_call(const Call *call) {
  accel_result *result;
  accel_error error;
  require_success(call->workload
                      ? accel_find(&result, call->context, call->workload, nullptr, nullptr,
                                   &call->options, &error)
                      : accel_check(&result, call->context, &call->pool, 1, &call->options, &error),
                  &error);
  if (!accel_result_ok(result)) exit(EXIT_FAILURE);
  accel_result_free(result);
}

/* Lowers `*min_microseconds` to the mean of one batch. */
static void measure_batch(const Call *call, double *min_microseconds) {
  const clock_t start_time = clock();
  double elapsed_microseconds = 0;
  int count = 0;
  for (; elapsed_microseconds < BATCH_MICROSECONDS; count += CALLS_PER_CLOCK_READ) {
    for (int i = 0; i < CALLS_PER_CLOCK_READ; i++) run_call(call);
    elapsed_microseconds = (double)(clock() - start_time) * 1e6 / CLOCKS_PER_SEC;
  }
  if (elapsed_microseconds / count < *min_microseconds)
    *min_microseconds = elapsed_microseconds / count;
}

static accel_workload make_workload(const char *call_name) {
  accel_workload workload = accel_workload_default();
  if (strcmp(call_name, "torch") == 0)
    workload.torch = "2.6.0+cu124";
  else if (strcmp(call_name, "total-memory") == 0)
    workload.total_memory = "160GiB";
  else
    workload.memory = "20GiB";
  if (strcmp(call_name, "cuda") == 0) {
    workload.cuda = "12.8";
    workload.archs = "8.0 9.0+PTX";
  }
  return workload;
}

int main(int argc, char **argv) {
  static const char pool_text[] =
      "{\"name\": \"serve\", \"autoscaling\": {\"enabled\": true, \"maxNodeCount\": 8}, "
      "\"config\": "
      "{\"machineType\": \"g2-standard-24\", \"accelerators\": "
      "[{\"acceleratorType\": \"nvidia-l4\", \"acceleratorCount\": 2}]}}";
  if (argc < 3) return EXIT_FAILURE;
  Call check = {.options = accel_options_default(),
                .pool = accel_input_text("pool.json", pool_text, strlen(pool_text))};
  check.options.as_of = argv[1];
  accel_error error;
  require_success(accel_context_new(&check.context, nullptr, &error), &error);

  Call call = check;
  const accel_workload workload = make_workload(argv[2]);
  const accel_input listing = accel_input_path(argv[3]);
  if (strcmp(argv[2], "listing") == 0) {
    call.options.listings = &listing;
    call.options.listing_count = 1;
  } else {
    call.workload = &workload;
  }
  if (strcmp(argv[2], "region") == 0) call.options.region = "us-central1";

  double call_microseconds = INFINITY, check_microseconds = INFINITY;
  for (int i = 0; i < BATCH_COUNT; i++) {
    measure_batch(&call, &call_microseconds);
    measure_batch(&check, &check_microseconds);
  }
  printf("%f %f\n", call_microseconds, check_microseconds);
  accel_context_free(check.context);
  return EXIT_SUCCESS;
}
