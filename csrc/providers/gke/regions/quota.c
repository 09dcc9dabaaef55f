#include "providers/gke/regions/quota.h"

#include "base/number.h"
#include "providers/gke/provider.h"
#include "providers/gke/regions/catalog.h"
#include "providers/gke/regions/listing.h"
#include "providers/gke/regions/names.h"

static const ListedQuota *find_quota(const RuleContext *context, QuotaId id, const char *name) {
  id.name = name;
  return name ? listings_find_quota(context->arena, context->listings, id) : nullptr;
}

/* Sources differ on whether L4 has a metric or a family quota, so the higher of the two applies. */
static const ListedQuota *find_on_demand_quota(const RuleContext *context, QuotaId id,
                                               const GkeQuotaNames *names) {
  const ListedQuota *metric_quota = find_quota(context, id, names->metric);
  if (!names->family) return metric_quota;
  const ListedQuota *family_quota =
      find_quota(context, id, gke_format_family_quota(context->arena, names->family));
  if (!family_quota && !names->metric) family_quota = find_quota(context, id, GKE_FAMILY_QUOTA);
  return !family_quota || (metric_quota && metric_quota->limit >= family_quota->limit)
             ? metric_quota
             : family_quota;
}

/* Spot and Flex-start use the on-demand quota until a preemptible quota is granted. */
static const ListedQuota *find_regional_quota(const RuleContext *context, const Pool *pool,
                                              const Capacity *capacity, QuotaId id) {
  const GkeQuotaNames *names =
      catalog_find_gke_quota_names(context->catalog, capacity->machines.items->accelerator_name);
  if (!names) return nullptr;
  if (capacity->is_spot || gke_pool_is_flex_start_or_queued(pool)) {
    const ListedQuota *quota = find_quota(context, id, names->preemptible_metric);
    if (!quota || quota->limit) return quota;
  }
  return find_on_demand_quota(context, id, names);
}

static int64_t get_min_zone_count(const RuleContext *context, const Pool *pool) {
  Catalog *catalog = context->catalog;
  HashMap zones = {};
  int64_t zone_count = 0;
  NODE_FOREACH (zone, pool->fields[FIELD_ZONES].collection)
    zone_count += !node_as_string(zone) || hash_map_add_key(context->arena, &zones, zone->text);
  if (zone_count) return zone_count;
  return gke_pool_uses_default_zones(pool) ? catalog_get_gke_zone_table(catalog)->default_zone_count
                                           : 1;
}

/* Returns the value of the node count `id`, or 0 if it is absent, unknown or invalid. */
static int64_t get_node_count(const Pool *pool, const Capacity *capacity, FieldId id) {
  return capacity->unresolved_fields & FIELD_BIT(id) ? 0 : pool->fields[id].integer;
}

/* GKE creates the initial nodes at once, and the autoscaler adds the others on demand. */
static QuotaDemand compute_demand(const RuleContext *context, const Pool *pool,
                                  const Capacity *capacity) {
  const int64_t zone_count = get_min_zone_count(context, pool);
  const int64_t gpus_per_node = capacity->machines.items->gpu_count;
  const int64_t initial_node_count =
      integer_multiply_saturating(get_node_count(pool, capacity, FIELD_INITIAL_NODES), zone_count);
  QuotaDemand demand = {.account = pool->fields[FIELD_PROJECT].string,
                        .size_field = FIELD_INITIAL_NODES};
  int64_t min_node_count = initial_node_count, max_node_count = 0;
  if (pool->fields[FIELD_AUTOSCALING].boolean) {
    const bool is_total = get_node_count(pool, capacity, FIELD_TOTAL_NODES_MAX) > 0;
    demand.size_field = is_total ? FIELD_TOTAL_NODES_MAX : FIELD_ZONE_NODES_MAX;
    max_node_count = integer_multiply_saturating(get_node_count(pool, capacity, demand.size_field),
                                                 is_total ? 1 : zone_count);
    min_node_count = integer_multiply_saturating(
        get_node_count(pool, capacity, is_total ? FIELD_TOTAL_NODES_MIN : FIELD_ZONE_NODES_MIN),
        is_total ? 1 : zone_count);
  }
  demand.creation_gpu_count = integer_multiply_saturating(initial_node_count, gpus_per_node);
  demand.min_size_gpu_count = integer_multiply_saturating(min_node_count, gpus_per_node);
  demand.full_size_gpu_count = integer_multiply_saturating(
      max_node_count > initial_node_count ? max_node_count : initial_node_count, gpus_per_node);
  return demand;
}

static const char *get_unchecked_reason(const Pool *pool, const Capacity *capacity) {
  const FieldSet required_fields = FIELD(SPOT) | FIELD(PREEMPTIBLE) | FIELD(FLEX_START) |
                                   FIELD(QUEUED_PROVISIONING) | FIELD(RESERVATION_AFFINITY) |
                                   FIELD(ACCELERATORS);
  if (!capacity->machines.count || !capacity->machines.items->gpu_count ||
      capacity->unresolved_fields & required_fields)
    return "a pool's GPUs or provisioning model are not known";
  if (capacity->machines.items->fraction_denominator)
    return "no source states how a fractional GPU counts";
  if (string_equal(pool->fields[FIELD_RESERVATION_AFFINITY].string, "SPECIFIC_RESERVATION"))
    return "the GPUs of a reservation count in the project that owns it";
  return nullptr;
}

QuotaDemands gke_get_quota_demands(const RuleContext *context, const Pool *pool,
                                   const Capacity *capacity) {
  Arena *arena = context->arena;
  QuotaDemands demands = {.unchecked_reason = get_unchecked_reason(pool, capacity)};
  if (demands.unchecked_reason) return demands;
  QuotaDemand demand = compute_demand(context, pool, capacity);
  const QuotaId id = {&gke_provider, demand.account,
                      gke_get_pool_region(arena, pool, context->default_region), nullptr};
  if (!id.region) {
    quota_demands_set_unknown_region(arena, &demands, pool->fields[FIELD_LOCATION].state);
  } else if ((demand.quota = find_regional_quota(context, pool, capacity, id))) {
    *ARRAY_PUSH(arena, &demands.items) = demand;
    if (!field_is_set(&pool->fields[demand.size_field]))
      demands.unchecked_reason = "a pool's maximum size is not known";
  } else {
    const bool is_sensitive = gke_pool_has_sensitive_location(pool);
    demands.unchecked_reason = string_format(
        arena, "the listings have none for %s in %s%s%s",
        capacity->machines.items->accelerator_name, is_sensitive ? "the pool's region" : id.region,
        id.account ? " of project " : "", id.account ? id.account : "");
    demands.unchecked_hint =
        "add the output of `gcloud beta quotas info list --service=compute.googleapis.com`";
  }
  demand.quota =
      find_quota(context, (QuotaId){&gke_provider, id.account, "", nullptr}, GKE_GLOBAL_GPU_QUOTA);
  if (demand.quota) *ARRAY_PUSH(arena, &demands.items) = demand;
  return demands;
}
