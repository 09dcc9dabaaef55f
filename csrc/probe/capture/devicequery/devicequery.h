/* Reads and writes the output of NVIDIA's deviceQuery sample, using one table of line formats. */
#ifndef ACCEL_PROBE_CAPTURE_DEVICEQUERY_DEVICEQUERY_H
#define ACCEL_PROBE_CAPTURE_DEVICEQUERY_DEVICEQUERY_H

#include "model/device.h"

/* The fields that a line may contain, in addition to those of DeviceAttribute. */
enum {
  QUERY_FIELD_CAPABILITY = DEVICE_ATTRIBUTE_COUNT,
  QUERY_FIELD_CAPABILITY_MAJOR,
  QUERY_FIELD_CAPABILITY_MINOR,
  QUERY_FIELD_CORES_UNKNOWN_WARNING,
  QUERY_PER_DEVICE_FIELD_COUNT,
  QUERY_FIELD_DRIVER_VERSION =
      QUERY_PER_DEVICE_FIELD_COUNT, /* Both versions are encoded as 1000 x major + 10 x minor. */
  QUERY_FIELD_RUNTIME_VERSION,
  QUERY_FIELD_NUM_DEVICES,
  QUERY_FIELD_ERROR_STATUS,
  QUERY_FIELD_DEVICE_INDEX,
  QUERY_FIELD_PEER_SOURCE,
  QUERY_FIELD_PEER_TARGET,
  QUERY_FIELD_PEER_ACCESS,
  QUERY_FIELD_COUNT,
  QUERY_MAX_LINE_FIELDS = 6
};

/*
 * In either pattern, each of these conversions consumes the next entry of `field_ids`:
 *   %d a number     %2 %3 a padded number    %v a CUDA version    %c a capability
 *   %y Yes or No    %e Enabled or Disabled   %t a driver model    %m a compute mode
 *   %B bytes, as MiB    %M kHz, as MHz    %G kHz, as GHz    %0 nothing, and the field is 0
 */
typedef struct {
  const char *label_pattern;
  const char *value_pattern;
  int field_ids[QUERY_MAX_LINE_FIELDS];
  int added_in_cuda_version;   /* The first toolkit whose deviceQuery prints the line, encoded like
                          QUERY_FIELD_DRIVER_VERSION; or 0. */
  int removed_in_cuda_version; /* The first toolkit that omits it; or 0. */
} DeviceQueryLineFormat;

/* The lines of a device section, in order. Both arrays end with a nullptr `label_pattern`. */
extern const DeviceQueryLineFormat devicequery_device_line_formats[];
/* Parsed but never written: alternative wordings, and the lines outside the device sections. */
extern const DeviceQueryLineFormat devicequery_input_only_formats[];
extern const char *const devicequery_compute_mode_texts[COMPUTE_MODE_COUNT];

typedef struct {
  const char *label;
  const char *value;
  int first_field_id;
} DeviceQueryRow;
typedef ARRAY(DeviceQueryRow) DeviceQueryRows;

/* Returns the lines whose values are known; for a live probe, only those of the driver's CUDA
 * version. */
DeviceQueryRows devicequery_format_rows(Arena *arena, const Snapshot *snapshot,
                                        const Device *device);

/* Returns `row->label` without colons and alignment spaces, for use in a table. */
const char *devicequery_format_plain_label(Arena *arena, const DeviceQueryRow *row);

/* Returns nullptr if `source` contains neither a device nor an error status. Raises
 * ACCEL_ERROR_INVALID. */
Snapshot *devicequery_read_snapshot(Arena *arena, const Source *source);

#endif
