/* Probes the local machine through its driver. */
#ifndef ACCEL_PROBE_DRIVER_MACHINE_H
#define ACCEL_PROBE_DRIVER_MACHINE_H

#include "model/device.h"

/* A missing or failing driver is recorded as an error in the snapshot. A `timeout_ms` of 0 selects
 * the default. */
Snapshot *machine_probe(Arena *arena, uint64_t timeout_ms);

/* Parses the Jetson Linux version from `text`, the content of /etc/nv_tegra_release. Returns an
 * empty version on failure. */
Version tegra_parse_release(Arena *arena, const char *text);

#endif
