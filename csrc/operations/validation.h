/* The state of one call to a host's `validate` callback. */
#ifndef ACCEL_OPERATIONS_VALIDATION_H
#define ACCEL_OPERATIONS_VALIDATION_H

#include "document/findings.h"
#include "model/fleet.h"

/* Where a value of the fleet is. */
typedef struct ValueEntry ValueEntry;

struct accel_validation {
  Arena *arena;
  Findings *findings;
  const accel_fleet *fleet;
  /* Every value of the fleet, sorted by address. The first finding builds it. */
  ARRAY(const ValueEntry *) entries;
  /* The error is raised after the callback returns, so that no jump crosses the host's code. */
  bool is_out_of_memory;
};

#endif
