/* Checks the nodes: provisioning model, boot disk and count. */
#include <inttypes.h>

#include "providers/gke/regions/catalog.h"
#include "providers/gke/regions/names.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "syntax/fix.h"

static const Rule rule_provisioning = {
    .id = "gke-provisioning",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The machine supports the provisioning model",
    .reason = "a3-highgpu-1g, -2g and -4g require Spot or Flex-start. A3 Ultra and A4 require one "
              "of those or a reservation, and A4X requires a reservation.",
    .sources = {PROVISIONING_GUIDE},
};

static const Rule rule_boot_disk = {
    .id = "gke-boot-disk",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine can boot from the disk type",
    .reason = "The newest GPU series boot only from Hyperdisk. G2 on pd-standard gives a warning: "
              "Compute Engine's documents and the autoscaler disallow it, but a test of Google's "
              "Terraform module runs it.",
    .sources = {AUTOSCALER_SOURCE, DOCS_URL "compute/docs/accelerator-optimized-machines"},
};

static const Rule rule_node_range = {
    .id = "gke-node-range",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The node counts form a valid range",
    .reason = "No count is negative, the minimum is not above the maximum, and limits are given "
              "per zone or in total but not both.",
    .sources = {API_PROTO},
};

static void check_provisioning(PoolCheckContext *check) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  if (!machine || machine->required_provisioning == GKE_PROVISIONING_ANY) return;
  bool uses_reservation = gke_pool_uses_reservation(check);
  bool is_spot_or_flex_start = GET_FIELD(check, SPOT).boolean ||
                               GET_FIELD(check, PREEMPTIBLE).boolean ||
                               gke_pool_is_flex_start_or_queued(check->pool);
  if (machine->required_provisioning == GKE_PROVISIONING_RESERVATION_ONLY) {
    if (uses_reservation && !is_spot_or_flex_start) return;
    REPORT(check, rule_provisioning, FIELD_MACHINE, "%s requires a reservation", machine->id);
    ADD_HINT(check, "specify the reservation%s",
             is_spot_or_flex_start ? ", and remove Spot and Flex-start" : "");
    return;
  }
  bool accepts_reservation = machine->required_provisioning == GKE_PROVISIONING_NO_ON_DEMAND;
  if (is_spot_or_flex_start || (accepts_reservation && uses_reservation)) return;
  REPORT(check, rule_provisioning, FIELD_MACHINE, "%s is not offered on demand", machine->id);
  ADD_HINT(check, accepts_reservation ? "use a reservation, Spot or Flex-start"
                                      : "use Spot or Flex-start");
}

static void check_boot_disk(PoolCheckContext *check) {
  const char *disk_type = GET_FIELD(check, DISK_TYPE).string;
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  if (!disk_type || !*disk_type || !machine) return;
  const GkeSeries *series = machine->series;
  if (!series->boot_disk_types.count || name_list_contains(series->boot_disk_types, disk_type))
    return;
  bool is_disputed = name_list_contains(series->disputed_boot_disk_types, disk_type);
  Finding *finding =
      REPORT(check, rule_boot_disk, FIELD_DISK_TYPE, "%s %s boot from %s", machine->id,
             is_disputed ? "may not be able to" : "cannot", string_quote(check->arena, disk_type));
  if (is_disputed) finding->severity = ACCEL_SEVERITY_WARNING;
  StringList disk_types = {};
  LIST_FOREACH (Name, name, series->boot_disk_types) *ARRAY_PUSH(check->arena, &disk_types) = *name;
  ADD_HINT(check, "use %s", string_list_format_series(check->arena, &disk_types, "or"));
  const char *replacement = disk_types.count == 1 ? disk_types.items[0] : nullptr;
  for (size_t i = 0; i < disk_types.count; i++)
    if (fix_classify_spelling(disk_type, disk_types.items[i]) == FIX_SAFE)
      replacement = disk_types.items[i];
  pool_check_propose_name(check, FIELD_DISK_TYPE, replacement);
}

static int64_t get_node_count(const PoolCheckContext *check, FieldId field_id) {
  return pool_check_get_field(check, field_id)->integer;
}

static void check_node_count(PoolCheckContext *check, FieldId field_id) {
  int64_t count = get_node_count(check, field_id);
  if (count >= 0 && count <= INT32_MAX) return;
  if (pool_check_invalidate_shared_bound(check, field_id)) return;
  REPORT_INVALID(check, rule_node_range, field_id, "a pool cannot have %" PRId64 " nodes", count);
  ADD_HINT(check, "use a value from 0 to %d", INT32_MAX);
}

static void check_min_not_above_max(PoolCheckContext *check, FieldId min_field, FieldId max_field) {
  int64_t min_count = get_node_count(check, min_field),
          max_count = get_node_count(check, max_field);
  if (!pool_check_can_use_fields(check, FIELD_BIT(min_field) | FIELD_BIT(max_field)) ||
      min_count <= max_count)
    return;
  /* Either bound may be the incorrect one. */
  pool_check_invalidate_fields(check, FIELD_BIT(max_field));
  if (field_is_set(pool_check_get_field(check, max_field)))
    REPORT_INVALID(check, rule_node_range, min_field,
                   "the pool requests at least %" PRId64 " and at most %" PRId64 " nodes",
                   min_count, max_count);
  else
    REPORT_INVALID(check, rule_node_range, min_field,
                   "the pool has a minimum number of nodes, but no maximum");
  ADD_HINT(check, "set a maximum of %" PRId64 " or more", min_count);
}

static bool has_total_limits(const PoolCheckContext *check) {
  return get_node_count(check, FIELD_TOTAL_NODES_MIN) ||
         get_node_count(check, FIELD_TOTAL_NODES_MAX) ||
         !pool_check_can_use_fields(check, FIELD(TOTAL_NODES_MIN) | FIELD(TOTAL_NODES_MAX));
}

static void check_node_range(PoolCheckContext *check) {
  check_node_count(check, FIELD_INITIAL_NODES);
  check_node_count(check, FIELD_ZONE_NODES_MIN);
  check_node_count(check, FIELD_ZONE_NODES_MAX);
  check_node_count(check, FIELD_TOTAL_NODES_MIN);
  check_node_count(check, FIELD_TOTAL_NODES_MAX);
  if (IS_SET(check, AUTOSCALING) && !GET_FIELD(check, AUTOSCALING).boolean) return;
  if (!pool_check_can_use_fields(check, FIELD(AUTOSCALING))) return;
  bool has_zone_limits = get_node_count(check, FIELD_ZONE_NODES_MIN) > 0 ||
                         get_node_count(check, FIELD_ZONE_NODES_MAX) > 0;
  if (has_zone_limits && (get_node_count(check, FIELD_TOTAL_NODES_MIN) > 0 ||
                          get_node_count(check, FIELD_TOTAL_NODES_MAX) > 0)) {
    FieldId field_id = get_node_count(check, FIELD_TOTAL_NODES_MAX) ? FIELD_TOTAL_NODES_MAX
                                                                    : FIELD_TOTAL_NODES_MIN;
    REPORT_INVALID(check, rule_node_range, field_id,
                   "the pool has limits both per zone and in total");
    ADD_HINT(check, "remove either the per-zone limits or the total limits");
    return;
  }
  check_min_not_above_max(check, FIELD_ZONE_NODES_MIN, FIELD_ZONE_NODES_MAX);
  check_min_not_above_max(check, FIELD_TOTAL_NODES_MIN, FIELD_TOTAL_NODES_MAX);
}

/* Returns the field `field_id` times `zone_count`, or -1 if that is unknown. An absent field is 0,
 * as in the API. */
static int64_t get_total_node_count(const PoolCheckContext *check, FieldId field_id,
                                    int64_t zone_count) {
  if (!pool_check_can_use_fields(check, FIELD_BIT(field_id))) return -1;
  int64_t count = get_node_count(check, field_id);
  return zone_count || !count ? count * zone_count : -1;
}

accel_range gke_get_node_count_range(const PoolCheckContext *check) {
  const int64_t zone_count =
      gke_pool_uses_default_zones(check->pool)
          ? catalog_get_gke_zone_table(check->catalog)->default_zone_count
          : (int64_t)node_get_child_count(GET_FIELD(check, ZONES).collection);
  if (check->pool->is_standalone_accelerator ||
      !pool_check_can_use_fields(check, FIELD(AUTOSCALING)))
    return (accel_range){-1, -1};
  if (!GET_FIELD(check, AUTOSCALING).boolean) {
    int64_t fixed_count = IS_SET(check, INITIAL_NODES)
                              ? get_total_node_count(check, FIELD_INITIAL_NODES, zone_count)
                              : -1;
    return (accel_range){fixed_count, fixed_count};
  }
  if (has_total_limits(check))
    return (accel_range){get_total_node_count(check, FIELD_TOTAL_NODES_MIN, 1),
                         get_total_node_count(check, FIELD_TOTAL_NODES_MAX, 1)};
  bool has_max = IS_SET(check, ZONE_NODES_MAX) || IS_SET(check, TOTAL_NODES_MAX);
  return (accel_range){get_total_node_count(check, FIELD_ZONE_NODES_MIN, zone_count),
                       has_max ? get_total_node_count(check, FIELD_ZONE_NODES_MAX, zone_count)
                               : -1};
}

accel_range gke_get_zone_node_count_range(const PoolCheckContext *check) {
  const Field *fields = check->pool->fields;
  const bool is_autoscaling = fields[FIELD_AUTOSCALING].boolean;
  const FieldId min_field = is_autoscaling ? FIELD_ZONE_NODES_MIN : FIELD_INITIAL_NODES,
                max_field = is_autoscaling ? FIELD_ZONE_NODES_MAX : FIELD_INITIAL_NODES;
  const FieldSet required_fields = FIELD(AUTOSCALING) | FIELD_BIT(min_field) | FIELD_BIT(max_field);
  return fields[max_field].integer > 0 && pool_check_can_use_fields(check, required_fields)
             ? (accel_range){fields[min_field].integer, fields[max_field].integer}
             : (accel_range){};
}

const RuleGroup gke_node_rules = {
    .rules = RULE_LIST(&rule_provisioning, &rule_boot_disk, &rule_node_range),
    .steps_by_stage[GKE_STAGE_POOL] = CHECK_STEPS(
        {check_provisioning, FIELD(MACHINE) | FIELD(SPOT) | FIELD(PREEMPTIBLE) | FIELD(FLEX_START) |
                                 FIELD(QUEUED_PROVISIONING) | FIELD(RESERVATION_AFFINITY)},
        {check_boot_disk, FIELD(MACHINE) | FIELD(DISK_TYPE)}, {check_node_range, 0}),
};
