#ifndef ACCEL_OPERATIONS_WORKLOAD_H
#define ACCEL_OPERATIONS_WORKLOAD_H

#include "model/workload.h"
#include "operations/operation.h"

/* Converts `requirements` to a Workload and reads its binary. Returns an empty workload if
 * `requirements` is nullptr. */
Workload *operation_load_workload(Operation *operation, const accel_workload *requirements);

#endif
