/* The functions of the `diff` operation's descriptor. */
#ifndef ACCEL_OPERATIONS_TABLE_DIFF_H
#define ACCEL_OPERATIONS_TABLE_DIFF_H

#include "operations/table/request.h"

void diff_validate_request(const Request *request);
accel_status diff_run_request(Request *request);

#endif
