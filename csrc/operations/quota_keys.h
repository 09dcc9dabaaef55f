/* The keys that a quota of Lua's `total` may have. */
#ifndef ACCEL_OPERATIONS_QUOTA_KEYS_H
#define ACCEL_OPERATIONS_QUOTA_KEYS_H

#include "operations/table/request.h"

/* The operands are a provider's name and a level: "region", "market" or "chip". */
accel_status quota_keys_run_request(Request *request);
/* Returns the list of the keys. */
const Node *quota_keys_get_list(Request *request);

#endif
