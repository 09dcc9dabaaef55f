#include "rules/regions.h"

#include "base/number.h"
#include "providers/deadline/provider.h"
#include "providers/deadline/quota.h"
#include "providers/deadline/regions/availability.h"
#include "providers/deadline/regions/listing.h"
#include "providers/deadline/regions/prices.h"

static PoolRegion get_pool_region(Arena *, const Pool *pool, const char *default_region) {
  const Field *field = &pool->fields[FIELD_REGION];
  const char *name = deadline_get_fleet_region(pool, default_region);
  if (name) return (PoolRegion){STATE_SET, name, node_is_sensitive(field->origin)};
  return (PoolRegion){.state = field_is_set(field) ? STATE_INVALID : field->state};
}

static bool apply_default_region(const RuleContext *context, Pool *pool, const Capacity *capacity) {
  pool_set_default(pool, nullptr, FIELD_REGION,
                   field_make_string(context->default_region, nullptr));
  const DeadlineRegion *region =
      catalog_find_deadline_region(context->catalog, context->default_region);
  return region && deadline_region_may_launch(context->catalog, region, capacity);
}

/* Deadline Cloud counts each service-managed fleet at its maximum size, when it is created. */
static QuotaDemands get_quota_demands(const RuleContext *context, const Pool *pool,
                                      const Capacity *capacity) {
  Arena *arena = context->arena;
  QuotaDemands demands = {};
  if (capacity->is_customer_managed) return demands;
  const int64_t gpus_per_worker = deadline_get_quota_gpus_per_worker(pool, capacity);
  const int64_t worker_count = capacity->machine_count.max;
  const QuotaId id = {.provider = &deadline_provider,
                      .region = deadline_get_fleet_region(pool, context->default_region),
                      .name = deadline_get_quota_code(context->catalog, capacity->is_spot)};
  const ListedQuota *quota =
      id.region ? listings_find_quota(arena, context->listings, id) : nullptr;
  if (gpus_per_worker < 0 || worker_count < 0 || !deadline_has_known_quota_code(capacity)) {
    demands.unchecked_reason = "a fleet's maximum size or market is not known";
  } else if (!id.region) {
    quota_demands_set_unknown_region(arena, &demands, pool->fields[FIELD_REGION].state);
  } else if (!quota) {
    demands.unchecked_reason =
        string_format(arena, "the listings have no %s for %s", id.name, id.region);
    demands.unchecked_hint = "add the output of `aws service-quotas list-service-quotas "
                             "--service-code deadline` for that Region";
  } else {
    const int64_t gpu_count = integer_multiply_saturating(gpus_per_worker, worker_count);
    *ARRAY_PUSH(arena, &demands.items) = (QuotaDemand){.quota = quota,
                                                       .creation_gpu_count = gpu_count,
                                                       .min_size_gpu_count = gpu_count,
                                                       .full_size_gpu_count = gpu_count,
                                                       .size_field = FIELD_WORKERS_MAX};
  }
  return demands;
}

const ProviderRegions deadline_provider_regions = {
    .is_region_name = deadline_is_region_name,
    .example_region = "us-west-2",
    .list_regions = deadline_list_regions,
    .get_pool_region = get_pool_region,
    .apply_default_region = apply_default_region,
    .read_listing_record = deadline_read_listing_record,
    .page_token_key = "NextToken",
    .listing_commands = "`aws service-quotas list-service-quotas --output json`",
    .get_quota_demands = get_quota_demands,
    .prices = &deadline_provider_prices,
};
