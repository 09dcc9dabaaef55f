/* Checks the instance market. */
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"

static const Rule rule_market = {
    .id = "deadline-market",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A GPU fleet is on-demand or Spot",
    .reason = "Wait-and-save fleets cannot have accelerators.",
    .sources = {SDK_TYPES, GPU_GUIDE},
};

static void check_market(PoolCheckContext *check) {
  if (!string_equal(GET_FIELD(check, MARKET).string, "wait-and-save")) return;
  /* If all GPU fields are unknown, the fleet may have no GPU. */
  if (!check->pool->accelerators && GET_FIELD(check, ACCELERATORS).state == STATE_UNKNOWN &&
      !IS_SET(check, COUNT_MIN))
    return;
  REPORT_INVALID(check, rule_market, FIELD_MARKET, "a wait-and-save fleet cannot have GPUs");
  ADD_HINT(check, "use spot or on-demand");
}

const RuleGroup deadline_market_rules = {
    .rules = RULE_LIST(&rule_market),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] = CHECK_STEPS({check_market, FIELD(MARKET)}),
};
