/* The rules for running a Lua definition. The sandbox and the binding report them. */
#ifndef ACCEL_RULES_DEFINITION_H
#define ACCEL_RULES_DEFINITION_H

#include "document/findings.h"

extern const Rule rule_host_validation, rule_lua_error, rule_lua_require, rule_lua_result,
    rule_time_limit, rule_memory_limit, rule_source_limit, rule_result_limit;

/* Terminated by nullptr. */
extern const Rule *const sandbox_rules[];

#endif
