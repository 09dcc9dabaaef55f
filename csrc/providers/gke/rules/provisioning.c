/* Checks how the nodes are obtained: Flex-start, queued provisioning, Spot and reservations. */
#include <inttypes.h>

#include "base/number.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_reservation = {
    .id = "gke-reservation",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A reservation's name and the specific affinity are set together",
    .reason = "The specific affinity requires a name, and no other affinity accepts one.",
    .sources = {API_PROTO, GCLOUD_SOURCE},
};

static const Rule rule_provisioning_conflict = {
    .id = "gke-provisioning-conflict",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The pool's provisioning models are compatible",
    .reason = "Flex-start excludes Spot, and both Flex-start and queued provisioning exclude "
              "reservations. No rejection is documented for Spot with queued provisioning or a "
              "reservation, or for preemptible nodes with another model, so those are warnings.",
    .sources = {FLEX_START_GUIDE, TOOLKIT_NODE_POOL_SOURCE, AFFINITY_REPORT},
};

static const Rule rule_flex_start = {
    .id = "gke-flex-start",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A Flex-start or queued pool has the settings that GKE requires",
    .reason = "It autoscales from 0 initial nodes, its location policy is not BALANCED, and it "
              "declines reservations explicitly. For a queued pool the node counts give a warning. "
              "So does an omitted affinity after 2026-10-24, when it was last reported to fail: "
              "Google's examples omit it. GKE sets all of these for a ComputeClass.",
    .sources = {FLEX_START_GUIDE, TOOLKIT_NODE_POOL_SOURCE, AFFINITY_REPORT},
};

static const Rule rule_auto_repair = {
    .id = "gke-auto-repair",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "A Flex-start or queued pool disables auto-repair",
    .reason =
        "Cluster Toolkit requires that, but Google's other samples leave auto-repair enabled.",
    .sources = {TOOLKIT_NODE_POOL_SOURCE},
    .is_reported_once = true,
};

static const Rule rule_run_duration = {
    .id = "gke-run-duration",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The maximum run duration is valid",
    .reason = "It is a number of seconds with the suffix `s`, and at most seven days with "
              "Flex-start. The autoscaler's further limits give warnings: 30 seconds to 120 days, "
              "at least 10 minutes with Flex-start, and no duration on a queued pool.",
    .sources = {DOCS_URL "kubernetes-engine/docs/how-to/dws-flex-start-training",
                AUTO_PROVISIONING_SOURCE},
};

/* Returns "Flex-start" or "queued provisioning" if the pool uses one, otherwise nullptr. */
static const char *get_scheduled_model_name(const PoolCheckContext *check) {
  if (GET_FIELD(check, FLEX_START).boolean) return "Flex-start";
  return GET_FIELD(check, QUEUED_PROVISIONING).boolean ? "queued provisioning" : nullptr;
}

/* Like get_scheduled_model_name, but returns nullptr if GKE configures the pool itself. */
static const char *get_manual_scheduled_model_name(const PoolCheckContext *check) {
  return GET_FIELD(check, IS_AUTO_CREATED).boolean ? nullptr : get_scheduled_model_name(check);
}

bool gke_pool_uses_reservation(const PoolCheckContext *check) {
  const char *affinity = GET_FIELD(check, RESERVATION_AFFINITY).string;
  return affinity && !string_equal(affinity, "NO_RESERVATION");
}

static void record_flex_start_version(PoolCheckContext *check) {
  if (GET_FIELD(check, FLEX_START).boolean)
    gke_record_version_requirement(
        check, catalog_get_gke_pool_limits(check->catalog)->flex_start_min_versions, "Flex-start");
}

static void check_reservation_names(PoolCheckContext *check) {
  bool has_name = false, has_unknown_name = false;
  NODE_FOREACH (name, GET_FIELD(check, RESERVATION_NAMES).collection) {
    has_name |= node_as_string(name) && *name->text;
    has_unknown_name |= node_is_unknown(name);
  }
  const bool is_specific =
      string_equal(GET_FIELD(check, RESERVATION_AFFINITY).string, "SPECIFIC_RESERVATION");
  if (is_specific && !has_name && !has_unknown_name) {
    REPORT_INVALID(check, rule_reservation, FIELD_RESERVATION_AFFINITY,
                   "the reservation affinity is specific, but no reservation is named");
    ADD_HINT(check, "add the reservation's name, or use another affinity");
  } else if (!is_specific && has_name) {
    pool_check_invalidate_fields(check, FIELD(RESERVATION_AFFINITY));
    REPORT(check, rule_reservation, FIELD_RESERVATION_NAMES,
           "a reservation is named, but the reservation affinity is not specific");
    ADD_HINT(check, "set the affinity to specific, or remove the name");
  }
}

static void check_spot_conflicts(PoolCheckContext *check) {
  const bool is_spot = GET_FIELD(check, SPOT).boolean;
  const char *scheduled_model = get_scheduled_model_name(check);
  if (is_spot && scheduled_model) {
    const bool is_certain = GET_FIELD(check, FLEX_START).boolean;
    REPORT(check, rule_provisioning_conflict, FIELD_SPOT, "Spot %s be combined with %s",
           is_certain ? "cannot" : "probably cannot", scheduled_model)
        ->severity = is_certain ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "remove one of them");
  } else if (GET_FIELD(check, PREEMPTIBLE).boolean && (is_spot || scheduled_model)) {
    REPORT(check, rule_provisioning_conflict, FIELD_PREEMPTIBLE,
           "preemptible nodes probably cannot be combined with %s",
           is_spot ? "Spot" : scheduled_model)
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "remove one of them");
  }
}

static void check_reservation_conflicts(PoolCheckContext *check) {
  if (!gke_pool_uses_reservation(check)) return;
  const char *scheduled_model = get_scheduled_model_name(check);
  if (scheduled_model) {
    REPORT_INVALID(check, rule_provisioning_conflict, FIELD_RESERVATION_AFFINITY,
                   "a pool with %s cannot use a reservation", scheduled_model);
    ADD_HINT(check, "set the reservation affinity to none, or remove %s", scheduled_model);
    return;
  }
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  const bool is_spot = GET_FIELD(check, SPOT).boolean;
  if (!is_spot && !GET_FIELD(check, PREEMPTIBLE).boolean) return;
  /* gke-provisioning reports Spot on such a machine. */
  if (machine && machine->required_provisioning == GKE_PROVISIONING_RESERVATION_ONLY) return;
  REPORT(check, rule_provisioning_conflict, FIELD_RESERVATION_AFFINITY,
         "%s nodes probably cannot use a reservation", is_spot ? "Spot" : "preemptible")
      ->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "set the reservation affinity to none, or use on-demand nodes");
}

static void check_omitted_affinity(PoolCheckContext *check) {
  const char *model = get_manual_scheduled_model_name(check);
  if (!model || IS_SET(check, RESERVATION_AFFINITY) || GET_FIELD(check, IS_DEPLOYED).boolean)
    return;
  const bool is_certain =
      check->as_of <= catalog_get_gke_pool_limits(check->catalog)->affinity_required_until;
  REPORT(check, rule_flex_start,
         GET_FIELD(check, FLEX_START).boolean ? FIELD_FLEX_START : FIELD_QUEUED_PROVISIONING,
         "GKE %s a pool with %s and no reservation affinity", is_certain ? "rejects" : "may reject",
         model)
      ->severity = is_certain ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "set the reservation affinity to none");
}

/* Returns the first of the fields that give a queued pool nodes while no request is pending, or
 * FIELD_AUTOSCALING if there is none. Flex-start permits a minimum. */
static FieldId find_nonzero_count_field(const PoolCheckContext *check) {
  FieldSet count_fields = GET_FIELD(check, IS_DEPLOYED).boolean ? 0 : FIELD(INITIAL_NODES);
  if (GET_FIELD(check, QUEUED_PROVISIONING).boolean)
    count_fields |= FIELD(ZONE_NODES_MIN) | FIELD(TOTAL_NODES_MIN);
  FIELD_SET_FOREACH (id, count_fields & ~check->unusable_fields)
    if (pool_check_get_field(check, id)->integer > 0) return id;
  return FIELD_AUTOSCALING;
}

static void check_scheduled_node_counts(PoolCheckContext *check) {
  const char *model = get_manual_scheduled_model_name(check);
  if (!model) return;
  const bool is_flex_start = GET_FIELD(check, FLEX_START).boolean;
  if (!GET_FIELD(check, AUTOSCALING).boolean) {
    REPORT(check, rule_flex_start, is_flex_start ? FIELD_FLEX_START : FIELD_QUEUED_PROVISIONING,
           "%s %s autoscaling", model, is_flex_start ? "requires" : "probably requires")
        ->severity = is_flex_start ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "enable autoscaling, and set the initial node count to 0");
    return;
  }
  const FieldId count_field_id = find_nonzero_count_field(check);
  if (count_field_id == FIELD_AUTOSCALING) return;
  const Field *count = pool_check_get_field(check, count_field_id);
  const bool is_initial = count_field_id == FIELD_INITIAL_NODES,
             is_certain = is_flex_start && is_initial;
  const char *count_name = is_initial ? "initial" : "minimum";
  REPORT(check, rule_flex_start, count_field_id,
         "%s %s the %s node count to be 0, but it %s %" PRId64,
         is_initial ? model : "queued provisioning", is_certain ? "requires" : "probably requires",
         count_name, count->is_default ? "defaults to" : "is", count->integer)
      ->severity = is_certain ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "set the %s node count to 0", count_name);
}

static void check_location_policy(PoolCheckContext *check) {
  const char *model = get_manual_scheduled_model_name(check);
  if (!model || !string_equal(GET_FIELD(check, LOCATION_POLICY).string, "BALANCED")) return;
  REPORT(check, rule_flex_start, FIELD_LOCATION_POLICY,
         "%s does not support the location policy BALANCED", model);
  ADD_HINT(check, "use ANY");
  pool_check_propose_string(check, FIELD_LOCATION_POLICY, "ANY", FIX_UNSAFE);
}

static void check_auto_repair(PoolCheckContext *check) {
  const bool is_disabled = IS_SET(check, AUTO_REPAIR) && !GET_FIELD(check, AUTO_REPAIR).boolean;
  if (is_disabled || !get_manual_scheduled_model_name(check)) return;
  REPORT(check, rule_auto_repair, FIELD_AUTO_REPAIR,
         "whether GKE accepts auto-repair with Flex-start or queued provisioning is disputed");
  ADD_HINT(check, "disable auto-repair, as Cluster Toolkit does");
}

/* Parses a protobuf Duration, such as "3600s" or "3.5s", and rounds it up to whole seconds. */
static bool parse_duration(const char *text, int64_t *seconds) {
  if (!integer_read_digits(&text, seconds)) return false;
  if (*text != '.') return string_equal(text, "s");
  const size_t digit_count = strspn(++text, "0123456789");
  if (strspn(text, "0") < digit_count && *seconds < INT64_MAX) ++*seconds;
  return digit_count && string_equal(text + digit_count, "s");
}

static void check_run_duration(PoolCheckContext *check) {
  const char *duration = GET_FIELD(check, MAX_RUN_DURATION).string;
  if (!duration || !*duration) return;
  int64_t seconds = 0;
  if (!parse_duration(duration, &seconds)) {
    REPORT(check, rule_run_duration, FIELD_MAX_RUN_DURATION,
           "the maximum run duration cannot be %s", string_quote(check->arena, duration));
    ADD_HINT(check, "specify a number of seconds with the suffix s, such as 3600s");
    return;
  }
  const GkePoolLimits *limits = catalog_get_gke_pool_limits(check->catalog);
  const bool is_flex_start = GET_FIELD(check, FLEX_START).boolean;
  const int min_seconds = is_flex_start ? limits->min_flex_start_seconds : limits->min_run_seconds,
            max_seconds = is_flex_start ? limits->max_flex_start_seconds : limits->max_run_seconds;
  if (seconds < min_seconds || seconds > max_seconds) {
    const bool is_certain = is_flex_start && seconds > max_seconds;
    REPORT(check, rule_run_duration, FIELD_MAX_RUN_DURATION,
           "the maximum run duration %s is %stoo %s%s", string_quote(check->arena, duration),
           is_certain ? "" : "probably ", seconds > max_seconds ? "long" : "short",
           is_flex_start ? " for Flex-start" : "")
        ->severity = is_certain ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "use from %ds to %ds", min_seconds, max_seconds);
  } else if (GET_FIELD(check, QUEUED_PROVISIONING).boolean) {
    REPORT(check, rule_run_duration, FIELD_MAX_RUN_DURATION,
           "a pool with queued provisioning probably cannot have a maximum run duration")
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "set maxRunDurationSeconds in the ProvisioningRequest instead");
  }
}

/* An unknown model counts as unused here, which can only omit a finding. */
const RuleGroup gke_provisioning_rules = {
    .rules = RULE_LIST(&rule_reservation, &rule_provisioning_conflict, &rule_flex_start,
                       &rule_auto_repair, &rule_run_duration),
    .steps_by_stage[GKE_STAGE_SETUP] = CHECK_STEPS({record_flex_start_version, 0}),
    .steps_by_stage[GKE_STAGE_POOL] = CHECK_STEPS(
        {check_reservation_names, FIELD(RESERVATION_AFFINITY) | FIELD(RESERVATION_NAMES)},
        {check_spot_conflicts, 0}, {check_reservation_conflicts, FIELD(RESERVATION_AFFINITY)},
        {check_omitted_affinity, FIELD(RESERVATION_AFFINITY)},
        {check_scheduled_node_counts, FIELD(AUTOSCALING)},
        {check_location_policy, FIELD(LOCATION_POLICY)}, {check_auto_repair, FIELD(AUTO_REPAIR)},
        {check_run_duration, FIELD(MAX_RUN_DURATION)}),
};
