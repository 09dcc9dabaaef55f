/* Checks that the number of GPUs per worker is bounded, and notes fractional GPUs. */
#include <inttypes.h>

#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"

static const Rule rule_unbounded_count = {
    .id = "deadline-unbounded-count",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A GPU fleet has a maximum GPU count or allowed instance types",
    .reason = "The service requires the maximum number of GPUs per worker, because it counts them "
              "against the quota.",
    .sources = {SDK_TYPES, API_MODEL},
};

static const Rule rule_fractional_gpu = {
    .id = "deadline-fractional-gpu",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "Fractional GPUs in a fleet are intentional",
    .reason = "The L4's families include sizes with as little as an eighth of a GPU. EC2 counts "
              "these as no GPU, and no source documents how Deadline Cloud counts them.",
    .sources = {SDK_TYPES, EC2_INSTANCE_TYPES},
};

static void check_count_is_bounded(PoolCheckContext *check) {
  const Pool *pool = check->pool;
  if (pool->is_standalone_accelerator || IS_SET(check, COUNT_MAX) || IS_SET(check, ALLOWED_TYPES))
    return;
  bool has_min = GET_FIELD(check, COUNT_MIN).state != STATE_ABSENT;
  if (pool->should_select_machine && !has_min) return;
  pool_check_invalidate_fields(check, FIELD(COUNT_MAX));
  REPORT(check, rule_unbounded_count, has_min ? FIELD_COUNT_MIN : FIELD_ACCELERATORS,
         "the fleet has neither a maximum GPU count nor allowed instance types");
  /* The minimum among the matching machines; -1 if none matches. */
  int64_t min_count = check->capacity->gpus_per_machine.min;
  if (min_count < 0) min_count = GET_FIELD(check, COUNT_MIN).integer;
  ADD_HINT(check, "set a maximum count, such as %" PRId64 ", or list the allowed instance types",
           min_count > 1 ? min_count : 1);
}

static void check_fractional_gpus(PoolCheckContext *check) {
  const Capacity *capacity = check->capacity;
  bool has_allowed_types = GET_FIELD(check, ALLOWED_TYPES).state != STATE_ABSENT;
  if (has_allowed_types || check->pool->is_standalone_accelerator ||
      deadline_get_check_state(check)->has_unresolved_gpu ||
      capacity->unresolved_fields & FIELD(EXCLUDED_TYPES))
    return;
  int max_denominator = 0;
  bool has_whole_gpu = false;
  LIST_FOREACH (Machine, machine, capacity->machines) {
    if (machine->fraction_denominator > max_denominator)
      max_denominator = machine->fraction_denominator;
    has_whole_gpu = has_whole_gpu || !machine->fraction_denominator;
  }
  if (!max_denominator || !deadline_has_confirmed_machine(capacity)) return;
  REPORT(check, rule_fractional_gpu, FIELD_ACCELERATORS,
         "the fleet may launch sizes with as little as 1/%d of a GPU", max_denominator);
  ADD_HINT(check, "to get whole GPUs, %sexclude %s",
           has_whole_gpu ? "" : "allow more vCPUs and RAM, and ",
           deadline_format_machine_names(check, true));
}

const RuleGroup deadline_count_rules = {
    .rules = RULE_LIST(&rule_unbounded_count, &rule_fractional_gpu),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] = CHECK_STEPS(
        {check_count_is_bounded, FIELD(ACCELERATORS) | FIELD(COUNT_MAX) | FIELD(ALLOWED_TYPES)},
        {check_fractional_gpus,
         FIELD(ACCELERATORS) | FIELD(COUNT_MIN) | FIELD(COUNT_MAX) | FIELD(EXCLUDED_TYPES)}),
};
