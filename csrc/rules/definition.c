#include "rules/definition.h"

#include "rules/policies/outcome.h"

const Rule rule_lua_error = {
    .id = "lua-error",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition runs without an error",
    .reason = "A definition that raises an error returns no pools, so none of them is checked.",
    .sources = {"docs/reference/lua.md"},
};

const Rule rule_lua_require = {
    .id = "lua-require",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition requires only accel and Lua files under its root",
    .reason = "A definition may be untrusted, so it reads nothing outside its own directory, or "
              "the one that --root specifies.",
    .sources = {"docs/reference/sandbox.md"},
};

const Rule rule_lua_result = {
    .id = "lua-result",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition returns a pool or a list of pools",
    .reason = "Only the return value is checked and rendered. Any other value in the list most "
              "likely indicates a missing pool.",
    .sources = {"docs/reference/lua.md"},
};

const Rule rule_time_limit = {
    .id = "time-limit",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition terminates within its time limit",
    .reason =
        "A definition that never terminates must not hang the check or the program that loads it.",
    .sources = {"docs/reference/sandbox.md"},
};

const Rule rule_memory_limit = {
    .id = "memory-limit",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition stays within its memory limit",
    .reason = "A definition must not exhaust the machine's memory. One string or table may use "
              "only a part of the limit, so that no single operation is slow.",
    .sources = {"docs/reference/sandbox.md"},
};

const Rule rule_source_limit = {
    .id = "source-limit",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition and the files it requires stay within the source limit",
    .reason = "Source text is held in memory and compiled before any of it runs.",
    .sources = {"docs/reference/sandbox.md"},
};

const Rule rule_result_limit = {
    .id = "result-limit",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A definition's return value stays within the result limit",
    .reason = "A table that is used twice is copied twice, so a small definition can produce a "
              "result of any size.",
    .sources = {"docs/reference/sandbox.md"},
};

const Rule rule_host_validation = {
    .id = "host-validation",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The program that loads a definition accepts its settings and pools",
    .reason = "A host's validator reports it. Only that host knows its settings, so `accel check` "
              "does not check them.",
    .sources = {"docs/guides/embedding.md"},
};

const Rule *const sandbox_rules[] = {
    &rule_host_validation,  &rule_lua_error,
    &rule_lua_require,      &rule_lua_result,
    &rule_time_limit,       &rule_memory_limit,
    &rule_source_limit,     &rule_result_limit,
    &rule_unchecked_policy, nullptr,
};
