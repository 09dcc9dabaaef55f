/* ELF files and their embedded GPU code, passed to accel_fit_gpu as the workload's binary. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static accel_context *context;
  if (!context && accel_context_new(&context, nullptr, nullptr) != ACCEL_OK) abort();
  int descriptor = memfd_create("program", 0);
  if (descriptor < 0 || write(descriptor, data, size) != (ssize_t)size) abort();
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);

  accel_workload workload = accel_workload_default();
  workload.binary = path;
  accel_result *result;
  accel_status status = accel_fit_gpu(&result, context, &workload, "l4",
                                      size % 2 ? "r535" : nullptr, nullptr, nullptr);
  if (status != ACCEL_OK && status != ACCEL_ERROR_INVALID) abort();
  accel_result_free(result);
  close(descriptor);
  return 0;
}
