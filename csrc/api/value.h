#ifndef ACCEL_API_VALUE_H
#define ACCEL_API_VALUE_H

#include "accel.h"

/* Returns ACCEL_OK if the checked getter of `type` accepts `value`. Otherwise fills `error` with a
 * message that starts with `value_name`. ACCEL_NULL accepts every type. */
accel_status value_check_type(const accel_value *value, const char *value_name, accel_type type,
                              accel_error *error);

#endif
