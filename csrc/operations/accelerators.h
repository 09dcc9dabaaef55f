/* A pool's accelerators as the provider's messages. */
#ifndef ACCEL_OPERATIONS_ACCELERATORS_H
#define ACCEL_OPERATIONS_ACCELERATORS_H

#include "operations/table/request.h"

/* Stores in `*out` a result for accelerators_get_documents. Returns ACCEL_ERROR_REFUSED if a field
 * of an accelerator is unknown or invalid. */
accel_status accelerators_run_on_pool(accel_result **out, accel_context *context, const Pool *pool,
                                      accel_error *error);
/* The same for a request whose input is a pool's Lua table. */
accel_status accelerators_run_request(Request *request);

/* Returns a list with each message's JSON, which has the `document_tag` of its type. */
const Node *accelerators_get_documents(const accel_result *result);

#endif
