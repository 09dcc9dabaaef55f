/* Checks each range, and the root volume, against the API's bounds. */
#include <inttypes.h>

#include "base/number.h"
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"

static const Rule rule_range = {
    .id = "deadline-range",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Each range is within the API's bounds, with its minimum not above its maximum",
    .reason = "vCPUs range from 1 to 10,000, the minimum RAM is 512 MiB, and no count is negative. "
              "No worker can match a range whose minimum exceeds its maximum.",
    .sources = {API_MODEL},
};

static const Rule rule_root_volume = {
    .id = "deadline-root-volume",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The root volume's size, IOPS and throughput are within the API's bounds",
    .reason = "IOPS range from 3,000 to 16,000, and throughput from 125 to 1,000 MiB/s. The size "
              "is a positive 32-bit number of GiB.",
    .sources = {API_MODEL, CLOUDFORMATION_SCHEMA},
};

typedef struct {
  FieldId min_field;
  FieldId max_field;
  const char *unit;
} RangeDescriptor;

static const RangeDescriptor range_descriptors[] = {
    {FIELD_COUNT_MIN, FIELD_COUNT_MAX, "GPUs"},
    {FIELD_VCPUS_MIN, FIELD_VCPUS_MAX, "vCPUs"},
    {FIELD_RAM_MIN, FIELD_RAM_MAX, "MiB of RAM"},
    {FIELD_GPU_MEMORY_MIN, FIELD_GPU_MEMORY_MAX, "MiB of GPU memory"},
    {FIELD_WORKERS_MIN, FIELD_WORKERS_MAX, "workers"},
};

static accel_range get_api_bounds(const DeadlineLimits *limits, const RangeDescriptor *range) {
  if (range->min_field == FIELD_VCPUS_MIN)
    return (accel_range){limits->min_vcpus, limits->max_vcpus};
  return (accel_range){range->min_field == FIELD_RAM_MIN ? limits->min_ram_mib : 0, INT32_MAX};
}

static void reject_bound(PoolCheckContext *check, const RangeDescriptor *range, FieldId field_id,
                         accel_range api_bounds) {
  int64_t value = pool_check_get_field(check, field_id)->integer;
  if (pool_check_invalidate_shared_bound(check, field_id)) return;
  REPORT_INVALID(check, rule_range, field_id, "a fleet cannot request %" PRId64 " %s", value,
                 range->unit);
  if (range->min_field == FIELD_RAM_MIN && value > 0 && value < api_bounds.min)
    ADD_HINT(check, "the unit is MiB: %" PRId64 " GiB is %" PRId64, value, value * MIB_PER_GIB);
  else
    ADD_HINT(check, "use a value from %" PRId64 " to %" PRId64, api_bounds.min, api_bounds.max);
}

/* Returns true if the field `field_id` is set and within `api_bounds`. */
static inline bool check_bound(PoolCheckContext *check, const RangeDescriptor *range,
                               FieldId field_id, accel_range api_bounds) {
  const Field *field = &check->pool->fields[field_id];
  if (!field_is_set(field)) return false;
  if (field->integer >= api_bounds.min && field->integer <= api_bounds.max) return true;
  reject_bound(check, range, field_id, api_bounds);
  return false;
}

static void check_ranges(PoolCheckContext *check) {
  const DeadlineLimits *limits = catalog_get_deadline_limits(check->catalog);
  for (const RangeDescriptor *range = range_descriptors;
       range < range_descriptors + COUNT_OF(range_descriptors); range++) {
    accel_range api_bounds = get_api_bounds(limits, range);
    bool has_valid_min = check_bound(check, range, range->min_field, api_bounds);
    bool has_valid_max = check_bound(check, range, range->max_field, api_bounds);
    int64_t min = check->pool->fields[range->min_field].integer;
    int64_t max = check->pool->fields[range->max_field].integer;
    if (!has_valid_min || !has_valid_max || min <= max) continue;
    pool_check_invalidate_fields(check, FIELD_BIT(range->max_field));
    REPORT_INVALID(check, rule_range, range->min_field,
                   "the fleet requests at least %" PRId64 " and at most %" PRId64 " %s", min, max,
                   range->unit);
    ADD_HINT(check, "swap the bounds, or set a maximum of %" PRId64 " or more", min);
  }
}

static void check_volume_field(PoolCheckContext *check, FieldId field_id, accel_range api_bounds,
                               const char *unit) {
  const Field *field = &check->pool->fields[field_id];
  if (!field_is_set(field) ||
      (field->integer >= api_bounds.min && field->integer <= api_bounds.max))
    return;
  REPORT_INVALID(check, rule_root_volume, field_id, "a root volume cannot have %" PRId64 " %s",
                 field->integer, unit);
  ADD_HINT(check, "use a value from %" PRId64 " to %" PRId64, api_bounds.min, api_bounds.max);
}

static void check_root_volume(PoolCheckContext *check) {
  const DeadlineLimits *limits = catalog_get_deadline_limits(check->catalog);
  check_volume_field(check, FIELD_VOLUME_SIZE, (accel_range){1, INT32_MAX}, "GiB");
  check_volume_field(check, FIELD_VOLUME_IOPS,
                     (accel_range){limits->min_volume_iops, limits->max_volume_iops}, "IOPS");
  check_volume_field(
      check, FIELD_VOLUME_THROUGHPUT,
      (accel_range){limits->min_volume_throughput_mib, limits->max_volume_throughput_mib},
      "MiB/s of throughput");
}

const RuleGroup deadline_range_rules = {
    .rules = RULE_LIST(&rule_range, &rule_root_volume),
    .steps_by_stage[DEADLINE_STAGE_COMMON] = CHECK_STEPS({check_ranges, 0}, {check_root_volume, 0}),
};
