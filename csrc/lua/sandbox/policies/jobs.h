/* Applies the job policies of a definition or of a host. */
#ifndef ACCEL_LUA_SANDBOX_POLICIES_JOBS_H
#define ACCEL_LUA_SANDBOX_POLICIES_JOBS_H

#include "lua/binding/convert.h"

/* Reports the violations of the jobs in the flat list at `list_index`, a definition's result. */
void job_policies_check_list(Converter *converter, int list_index);
/* Reports the violations of the jobs in the definition's `policy_targets`. */
void job_policies_check_targets(Converter *converter);

#endif
