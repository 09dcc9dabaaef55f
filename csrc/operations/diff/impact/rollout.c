#include "operations/diff/impact/rollout.h"

#include <inttypes.h>

#include "base/number.h"
#include "rules/regions.h"

#define UPGRADE_RESOURCES_GUIDE                                                                    \
  "https://docs.cloud.google.com/kubernetes-engine/docs/how-to/node-upgrades-quota"

const Rule rule_rollout_quota = {
    .id = "rollout-quota",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A listed quota has room for the GPUs that a change needs temporarily",
    .reason = "A surge or blue-green upgrade, and create_before_destroy, create nodes before they "
              "delete any. It is a warning if the quota suffices at the pools' minimum size.",
    .sources = {UPGRADE_RESOURCES_GUIDE, "docs/reference/diff.md"},
};

const Rule rule_rollout_capacity = {
    .id = "rollout-capacity",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A pool can get the machines for its recreated nodes",
    .reason = "An upgrade that creates nodes first fails if the pool's reservation is full. One "
              "that deletes them first, without a reservation, gives a note: the released GPUs "
              "may not be available again.",
    .sources = {UPGRADE_RESOURCES_GUIDE},
};

typedef struct {
  const RuleContext *context;
  QuotaTotals *totals;
  const PoolChange *change;
  const PoolMeasure *before, *after;
  const char *description; /* The subject of a message: "the surge upgrade". */
  const char *hint;
  bool is_disputed;
  bool is_reported;
} RolloutCheck;

/* The GPUs that a rollout cannot proceed without, and those in use meanwhile. */
typedef struct {
  int64_t min_required_count, full_required_count;
  int64_t own_running_count; /* The pool certainly has these. */
  QuotaUse running;          /* Of all pools, with this one. */
} RolloutDemand;

static int64_t get_min(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t get_max(int64_t a, int64_t b) { return a > b ? a : b; }

static Finding *add_finding(RolloutCheck *check, const Rule *rule, const char *message) {
  const PoolChange *change = check->change;
  SourceLocation location = change->after.pool->location;
  for (size_t i = change->fields.count; i-- > 0;) {
    const FieldChange *field = &change->fields.items[i];
    if (field->action == change->action && field->location.source) location = field->location;
  }
  check->is_reported = true;
  return findings_add(check->context->findings, rule, location, "%s %s", check->description,
                      message);
}

static void report_quota(RolloutCheck *check, const ListedQuota *quota, accel_severity severity,
                         int64_t required_count, int64_t used_count, const char *usage_text) {
  Arena *arena = check->context->arena;
  const char *message = string_format(
      arena,
      "%s: it needs %" PRId64 " more GPU%s, but the listed quota %s%s%s is %" PRId64
      ", with %" PRId64 " %s",
      severity == ACCEL_SEVERITY_ERROR ? "fails" : "may fail", required_count,
      get_plural_suffix(required_count), quota->id.name, *quota->id.region ? " in " : "",
      quota->id.region, quota->limit, used_count, usage_text);
  add_finding(check, &rule_rollout_quota, message)->severity = severity;
  findings_set_hint(check->context->findings, "request a higher quota, or %s", check->hint);
}

static void check_quota(RolloutCheck *check, const QuotaShare *share, RolloutDemand demand) {
  const ListedQuota *quota = share->listed_quota;
  if (!quota || check->is_reported || !demand.full_required_count || !check->change->after.is_valid)
    return;
  /* Other pools of the input may not exist, unless the listed usage confirms them. */
  const int64_t certain_count =
      get_max(demand.own_running_count, get_min(demand.running.min_gpu_count, quota->usage));
  if (demand.own_running_count && demand.min_required_count &&
      demand.min_required_count > quota->limit - certain_count)
    report_quota(check, quota, check->is_disputed ? ACCEL_SEVERITY_WARNING : ACCEL_SEVERITY_ERROR,
                 demand.min_required_count, certain_count, "in use");
  else if (quota_totals_get_use(check->totals, check->after, share).gpu_count > quota->limit)
    return; /* The rule `quota` has reported it. */
  else if (demand.full_required_count > quota->limit - demand.running.gpu_count)
    report_quota(check, quota, ACCEL_SEVERITY_WARNING, demand.full_required_count,
                 demand.running.gpu_count, "in use at full size");
  else if (demand.min_required_count > quota->limit - quota->usage)
    report_quota(check, quota, ACCEL_SEVERITY_WARNING, demand.min_required_count, quota->usage,
                 "in use when it was listed");
}

static bool are_equal_or_absent(const char *a, const char *b) {
  return a == b || string_equal(a, b);
}

/* Returns the old version's share of the quota of `share`, or an empty one. */
static QuotaShare find_old_share(const RolloutCheck *check, const QuotaShare *share) {
  LIST_FOREACH (QuotaShare, old_share, check->before->quota_shares)
    if (string_equal(old_share->scope.quota_name, share->scope.quota_name) &&
        are_equal_or_absent(old_share->scope.market, share->scope.market) &&
        are_equal_or_absent(old_share->scope.account, share->scope.account) &&
        are_equal_or_absent(old_share->region, share->region))
      return *old_share;
  return (QuotaShare){};
}

static Rollout check_create_before_destroy(RolloutCheck *check) {
  check->description = "creating the new pool first";
  check->hint = "remove create_before_destroy, so that the old pool is deleted first";
  LIST_FOREACH (QuotaShare, share, check->after->quota_shares) {
    const QuotaShare old_share = find_old_share(check, share);
    if (!old_share.scope.quota_name) continue;
    /* The peak already has the larger of the two pools. */
    quota_totals_add_temporary_gpus(check->totals, check->after, share,
                                    get_min(old_share.gpu_count, share->gpu_count));
    if (!share->listed_quota) continue;
    const QuotaUse use = quota_totals_get_use(check->totals, check->after, share);
    check_quota(
        check, share,
        (RolloutDemand){.min_required_count = share->creation_gpu_count,
                        .full_required_count = share->creation_gpu_count,
                        .own_running_count = old_share.min_gpu_count,
                        .running = {integer_add_saturating(use.gpu_count - share->gpu_count,
                                                           old_share.gpu_count),
                                    integer_add_saturating(use.min_gpu_count - share->min_gpu_count,
                                                           old_share.min_gpu_count)}});
  }
  return (Rollout){"create-before-destroy", check->before->quantities[SCOPE_POOL][QUANTITY_GPUS]};
}

/* `pool_gpu_count` and the result may be UNKNOWN_QUANTITY. */
static int64_t get_extra_gpu_count(const NodeUpgrade *upgrade, int64_t gpus_per_node,
                                   int64_t pool_gpu_count) {
  if (upgrade->copies_pool) return pool_gpu_count;
  if (upgrade->surge_node_count < 0 || gpus_per_node < 0) return UNKNOWN_QUANTITY;
  const int64_t count = integer_multiply_saturating(upgrade->surge_node_count, gpus_per_node);
  return pool_gpu_count < 0 ? count : get_min(count, pool_gpu_count);
}

static void check_upgrade_quota(RolloutCheck *check, const NodeUpgrade *upgrade,
                                const QuotaShare *share, int64_t gpus_per_node) {
  const int64_t running_count =
      get_min(find_old_share(check, share).min_gpu_count, share->min_gpu_count);
  check_quota(check, share,
              (RolloutDemand){
                  .min_required_count =
                      upgrade->copies_pool ? get_max(running_count, gpus_per_node) : gpus_per_node,
                  .full_required_count = upgrade->copies_pool ? share->gpu_count : gpus_per_node,
                  .own_running_count = running_count,
                  .running = quota_totals_get_use(check->totals, check->after, share)});
}

static void check_upgrade_capacity(RolloutCheck *check, const NodeUpgrade *upgrade) {
  Findings *findings = check->context->findings;
  if (upgrade->uses_reservation && upgrade->requires_spare_nodes) {
    add_finding(check, &rule_rollout_capacity,
                upgrade->copies_pool
                    ? "fails unless the reservation has room for a copy of the pool"
                    : "fails if the pool's reservation is full");
    findings_set_hint(findings, "if the reservation is full, %s", upgrade->hint);
  } else if (!upgrade->uses_reservation && upgrade->deletes_nodes_first) {
    add_finding(check, &rule_rollout_capacity,
                "deletes nodes before it replaces them, and their GPUs may not be available again")
        ->severity = ACCEL_SEVERITY_NOTE;
    findings_set_hint(findings, "a reservation keeps them");
  }
}

static Rollout check_upgrade(RolloutCheck *check) {
  const PoolChange *change = check->change;
  const ProviderRegions *regions = change->after.pool->provider->regions;
  const int64_t pool_gpu_count = check->after->quantities[SCOPE_POOL][QUANTITY_GPUS];
  if (!regions || !regions->get_node_upgrade || !pool_gpu_count) return (Rollout){};
  FieldSet changed_fields = 0;
  LIST_FOREACH (FieldChange, field, change->fields)
    if (field->kind == FIELD_CHANGE_MODELED && field->action)
      changed_fields |= FIELD_BIT(field->id);
  const NodeUpgrade upgrade = regions->get_node_upgrade(change->after.effective, changed_fields);
  if (!upgrade.strategy) return (Rollout){};
  check->description = string_format(check->context->arena, "the %s upgrade", upgrade.strategy);
  check->hint = upgrade.hint;
  check->is_disputed = upgrade.is_disputed;
  const int64_t gpus_per_node = change->after.capacity->gpus_per_machine.max;
  LIST_FOREACH (QuotaShare, share, check->after->quota_shares) {
    quota_totals_add_temporary_gpus(check->totals, check->after, share,
                                    get_extra_gpu_count(&upgrade, gpus_per_node, share->gpu_count));
    if (upgrade.requires_spare_nodes && gpus_per_node > 0 && share->gpu_count > 0)
      check_upgrade_quota(check, &upgrade, share, gpus_per_node);
  }
  if (!check->is_reported) check_upgrade_capacity(check, &upgrade);
  return (Rollout){upgrade.strategy, get_extra_gpu_count(&upgrade, gpus_per_node, pool_gpu_count)};
}

Rollout rollout_check(const RuleContext *context, QuotaTotals *totals, const PoolChange *change,
                      const PoolMeasure *before, const PoolMeasure *after) {
  if (!before->provider || !after->provider || change->after.has_sensitive_capacity)
    return (Rollout){};
  RolloutCheck check = {
      .context = context, .totals = totals, .change = change, .before = before, .after = after};
  if (change->action == ACTION_RECREATE_NODES) return check_upgrade(&check);
  return change->action == ACTION_REPLACE && change->creates_before_destroy
             ? check_create_before_destroy(&check)
             : (Rollout){};
}
