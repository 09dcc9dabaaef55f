/* The callbacks of the "load" operation, whose value is a list of Lua pools. */
#ifndef ACCEL_OPERATIONS_TABLE_LOAD_H
#define ACCEL_OPERATIONS_TABLE_LOAD_H

#include "operations/table/request.h"

accel_status load_run_request(Request *request);
const Node *load_get_pool_tables(Request *request);
const Node *load_get_config_table(Request *request);

#endif
