/* The callbacks of the "fit" operation, which selects one of accel.h's fit functions by its target.
 */
#ifndef ACCEL_OPERATIONS_TABLE_FIT_H
#define ACCEL_OPERATIONS_TABLE_FIT_H

#include "operations/table/request.h"

void fit_validate_request(const Request *request);
/* Runs the fit function for the request's target. Without a target, it uses the capture or this
 * machine. */
accel_status fit_run_request(Request *request);

#endif
