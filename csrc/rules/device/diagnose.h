/* Diagnoses the errors of a probed machine, with a cause and a hint for each. */
#ifndef ACCEL_RULES_DEVICE_DIAGNOSE_H
#define ACCEL_RULES_DEVICE_DIAGNOSE_H

#include "model/device.h"
#include "rules/context.h"

/* Adds an error if `snapshot` has no device, or its CUDA driver is installed but fails. Call it
 * after snapshot_identify_devices. */
void snapshot_diagnose(RuleContext *context, const Snapshot *snapshot);

/* Returns whether `snapshot` has no device, and no failure that suggests a GPU: the driver is
 * missing, or works and lists none. */
bool snapshot_shows_no_gpu(const Snapshot *snapshot);

extern const Rule *const probe_rules[];

#endif
