/* Queries both driver libraries, isolating the caller from their hangs and crashes. */
#ifndef ACCEL_PROBE_DRIVER_QUERY_H
#define ACCEL_PROBE_DRIVER_QUERY_H

#include "model/device.h"

/* Each snapshot contains only the data and the error of its own library. */
typedef struct {
  const Snapshot *cuda_snapshot;
  const Snapshot *nvml_snapshot;
} ProbeResults;

/* Loads each library in its own subprocess: either may hang or crash, and after a process calls
 * cuInit, its forked children cannot use CUDA. For the same reason, a library that this process has
 * already initialized is queried in-process, with no timeout. */
ProbeResults query_driver_libraries(Arena *arena, uint64_t timeout_ms);

#endif
