/* The functions of the `schedule` operation's descriptor. */
#ifndef ACCEL_OPERATIONS_TABLE_SCHEDULE_H
#define ACCEL_OPERATIONS_TABLE_SCHEDULE_H

#include "operations/table/request.h"

/* Raises if comparing the `jobs` and the `pools` of a definition would take too long. */
void schedule_limit_comparisons(const Request *request, const Node *jobs, const Node *pools);
void schedule_validate_request(const Request *request);
accel_status schedule_run_request(Request *request);

#endif
