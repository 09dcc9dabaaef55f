#include "rules/quota.h"

#include <inttypes.h>

#include "base/number.h"
#include "model/redact.h"
#include "rules/fleet.h"
#include "rules/regions.h"

#define AVAILABILITY_MANUAL "docs/reference/availability.md"

const Rule rule_quota = {
    .id = "quota",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The pools of a region fit in the quota that a listing states",
    .reason = "It is an error if the provider refuses the pools at creation. It is a warning if "
              "they cannot grow to their maximum, if they may not exist together, or if they fit "
              "only without the listed usage, which may be their own.",
    .sources = {AVAILABILITY_MANUAL},
    .depends_on_listing = true,
};

const Rule rule_quota_unchecked = {
    .id = "quota-unchecked",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The listings have the quota of each pool",
    .reason = "A pool is compared with a quota only if its region and size are known, and a "
              "listing has the quota for that region.",
    .sources = {AVAILABILITY_MANUAL},
    .is_reported_once = true,
    .depends_on_listing = true,
};

const Rule rule_listing_incomplete = {
    .id = "listing-incomplete",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A listing is complete",
    .reason = "The entries of an incomplete listing are used, but what it omits is unknown.",
    .sources = {AVAILABILITY_MANUAL},
};

/* In ascending order of severity. */
typedef enum { EXCESS_NONE, EXCESS_WITH_USAGE, EXCESS_AT_FULL_SIZE, EXCESS_AT_CREATION } Excess;

typedef struct {
  int64_t creation_gpu_count;
  int64_t full_size_gpu_count;
  int64_t pool_count;
  bool has_sensitive_value;
} QuotaTotal;

static Excess get_excess(const QuotaTotal *total, const ListedQuota *quota) {
  if (total->creation_gpu_count > quota->limit) return EXCESS_AT_CREATION;
  if (total->full_size_gpu_count > quota->limit) return EXCESS_AT_FULL_SIZE;
  return total->full_size_gpu_count > quota->limit - quota->usage ? EXCESS_WITH_USAGE : EXCESS_NONE;
}

static void add_demand(QuotaTotal *total, const Pool *pool, const QuotaDemand *demand) {
  total->creation_gpu_count =
      integer_add_saturating(total->creation_gpu_count, demand->creation_gpu_count);
  total->full_size_gpu_count =
      integer_add_saturating(total->full_size_gpu_count, demand->full_size_gpu_count);
  total->pool_count++;
  FIELD_SET_FOREACH (id, pool_get_sensitive_fields(pool))
    total->has_sensitive_value |= pool_field_has_flag(pool, id, FLAG_PROVISIONING);
}

/* `arena` owns `totals`. */
static QuotaTotal *get_total(Arena *arena, HashMap *totals, const char *key) {
  QuotaTotal *total = (QuotaTotal *)hash_map_get(totals, key);
  if (!total) {
    total = ARENA_NEW(arena, QuotaTotal);
    hash_map_put(arena, totals, string_copy(arena, key), total);
  }
  return total;
}

static const char *make_quota_key(Arena *arena, const QuotaDemand *demand) {
  return string_format(arena, "%p %s", (const void *)demand->quota,
                       demand->account ? demand->account : "");
}

/* Returns the total of the deployment's pools that share the quota of `demand`, or nullptr if
 * `scope` has no deployment. */
static QuotaTotal *get_deployment_total(Arena *scratch_arena, const QuotaDemand *demand,
                                        DeploymentScope scope) {
  Deployment *deployment = scope.deployment;
  if (!deployment) return nullptr;
  return get_total(deployment->arena, &deployment->totals_by_quota,
                   string_format(scratch_arena, "%s\xFF%s", make_quota_key(scratch_arena, demand),
                                 scope.coexistence_key ? scope.coexistence_key : ""));
}

/* Returns the total of all inputs' pools that share the quota of `demand`. Returns nullptr if
 * `pool` may be an alternative to others, or has the name and the parent of an earlier one, as a
 * rendered copy or an overlay does. */
static QuotaTotal *get_operation_total(Arena *scratch_arena, QuotaTotals *totals, const Pool *pool,
                                       const QuotaDemand *demand, DeploymentScope scope) {
  if (!scope.deployment || pool->environment || (scope.coexistence_key && *scope.coexistence_key))
    return nullptr;
  const char *quota_key = make_quota_key(scratch_arena, demand);
  const ProviderPoolIdentity *identity = pool->provider->pool_identity;
  const char *name = pool->fields[FIELD_NAME].string;
  const char *parent = identity ? pool->fields[identity->parent_field].string : nullptr;
  if (name && !hash_map_add_key(totals->arena, &totals->counted_pools,
                                string_format(scratch_arena, "%s\xFF%s\xFF%s", quota_key, name,
                                              parent ? parent : "")))
    return nullptr;
  return get_total(totals->arena, &totals->totals_by_quota, quota_key);
}

/* Adds `demand` to `total`, which may be nullptr. Returns whether its excess became more severe. */
static bool add_shared_demand(QuotaTotal *total, const Pool *pool, const QuotaDemand *demand) {
  if (!total) return false;
  const Excess previous_excess = get_excess(total, demand->quota);
  add_demand(total, pool, demand);
  return get_excess(total, demand->quota) > previous_excess;
}

static Finding *report_excess(const RuleContext *context, const Pool *pool,
                              const QuotaDemand *demand, const QuotaTotal *total) {
  Arena *arena = context->arena;
  const ListedQuota *quota = demand->quota;
  const Excess excess = get_excess(total, quota);
  const bool is_at_creation = excess == EXCESS_AT_CREATION;
  const int64_t gpu_count = is_at_creation ? total->creation_gpu_count : total->full_size_gpu_count;
  const char *noun = pool->provider->pool_noun;
  const char *subject = total->pool_count == 1
                            ? string_format(arena, "the %s needs", noun)
                            : string_format(arena, "this %s and %" PRId64 " before it need", noun,
                                            total->pool_count - 1);
  SourceLocation location = pool_get_field_location(pool, nullptr, demand->size_field);
  location.is_sensitive |= total->has_sensitive_value;
  Finding *finding = findings_add(
      context->findings, &rule_quota, location,
      "%s %" PRId64 " GPU%s %s, but the %s quota %s%s%s is %" PRId64 "%s", subject, gpu_count,
      get_plural_suffix(gpu_count), is_at_creation ? "at creation" : "at full size",
      quota->is_default ? "default" : "listed", quota->id.name, *quota->id.region ? " in " : "",
      quota->id.region, quota->limit,
      excess == EXCESS_WITH_USAGE ? string_format(arena, ", with %" PRId64 " in use", quota->usage)
                                  : "");
  if (!is_at_creation) finding->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(context->findings, "%s the size, or request a higher quota and update %s",
                    excess == EXCESS_WITH_USAGE ? "unless that usage is these pools' own, reduce"
                                                : "reduce",
                    quota->file->name);
  return finding;
}

/* A pool is reported if it exceeds the quota alone, or if it is the first to take the total to a
 * more severe excess. */
static void check_demand(const RuleContext *context, QuotaTotals *totals, const Pool *pool,
                         const QuotaDemand *demand, DeploymentScope scope, bool should_report) {
  QuotaTotal own_total = {};
  add_demand(&own_total, pool, demand);
  const Excess own_excess = get_excess(&own_total, demand->quota);
  QuotaTotal *deployment_total = get_deployment_total(context->arena, demand, scope);
  QuotaTotal *operation_total = get_operation_total(context->arena, totals, pool, demand, scope);
  const bool is_new_deployment_excess = add_shared_demand(deployment_total, pool, demand);
  const bool is_new_operation_excess = add_shared_demand(operation_total, pool, demand);
  if (!should_report) return;
  if (is_new_deployment_excess && own_excess != EXCESS_AT_CREATION) {
    Finding *finding = report_excess(context, pool, demand, deployment_total);
    if (scope.deployment->may_have_alternatives) finding->severity = ACCEL_SEVERITY_WARNING;
  } else if (own_excess != EXCESS_NONE) {
    report_excess(context, pool, demand, &own_total);
  } else if (is_new_operation_excess) {
    report_excess(context, pool, demand, operation_total)->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(context->findings,
                      "this total includes other files; if they are not deployed together in one "
                      "account, check them separately");
  }
}

void rules_check_quota(const RuleContext *context, QuotaTotals *totals, const Pool *pool,
                       const Capacity *capacity, DeploymentScope scope) {
  if (!listings_have_quotas(context->listings, pool->provider) || pool->is_disabled ||
      pool->is_standalone_accelerator || pool->is_cpu_only)
    return;
  pool = pool_get_effective_variant(pool);
  Findings *findings = context->findings;
  const size_t first_finding_index = findings->count;
  const QuotaDemands demands = pool->provider->regions->get_quota_demands(context, pool, capacity);
  LIST_FOREACH (QuotaDemand, demand, demands.items)
    if (demand->full_size_gpu_count)
      check_demand(context, totals, pool, demand, scope,
                   !findings_find_error(findings, first_finding_index));
  if (!demands.unchecked_reason) return;
  findings_add(findings, &rule_quota_unchecked, pool->location, "a quota was not checked: %s",
               demands.unchecked_reason);
  if (demands.unchecked_hint) findings_set_hint(findings, "%s", demands.unchecked_hint);
}
