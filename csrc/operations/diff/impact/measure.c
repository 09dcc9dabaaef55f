#include "operations/diff/impact/measure.h"

#include "base/number.h"
#include "model/redact.h"
#include "rules/prices.h"
#include "rules/regions.h"

static int64_t get_min_gpu_count(const Capacity *capacity) {
  const int64_t machine_count = capacity->machine_count.min,
                gpu_count = capacity->gpus_per_machine.min;
  if (!machine_count || !capacity->gpus_per_machine.max) return 0;
  return machine_count < 0 || gpu_count < 0 ? UNKNOWN_QUANTITY
                                            : integer_multiply_saturating(machine_count, gpu_count);
}

/* Returns whether a listing has the pool's regional quota. */
static bool add_listed_shares(const RuleContext *context, PoolMeasure *measure,
                              const PoolSummaryBuilder *builder, QuotaScope scope) {
  const Pool *pool = builder->pool;
  if (!listings_have_quotas(context->listings, pool->provider)) return false;
  /* A listed quota would show the region and the account. */
  if (scope.has_sensitive_account || regions_get_pool_region(context, pool).is_sensitive)
    return false;
  const QuotaDemands demands =
      pool->provider->regions->get_quota_demands(context, pool, builder->capacity);
  bool has_regional_quota = false;
  LIST_FOREACH (QuotaDemand, demand, demands.items) {
    const QuotaId id = demand->quota->id;
    has_regional_quota |= *id.region != '\0';
    *ARRAY_PUSH(context->arena, &measure->quota_shares) =
        (QuotaShare){.listed_quota = demand->quota,
                     .scope = {.account = demand->account, .quota_name = id.name},
                     .region = *id.region ? id.region : nullptr,
                     .gpu_count = demand->full_size_gpu_count,
                     .min_gpu_count = demand->min_size_gpu_count,
                     .creation_gpu_count = demand->creation_gpu_count,
                     .is_lower_bound = measure->quantities[SCOPE_POOL][QUANTITY_GPUS] < 0};
  }
  return has_regional_quota;
}

static void add_quota_shares(const RuleContext *context, PoolMeasure *measure,
                             PoolSummaryBuilder *builder) {
  const Pool *pool = builder->pool;
  const ProviderSummary *summary = provider_get_summary(pool->provider);
  if (pool->is_cpu_only || !summary->get_quota_scope) return;
  const QuotaScope scope = summary->get_quota_scope(builder);
  if (add_listed_shares(context, measure, builder, scope)) return;
  if (scope.quota_name && scope.market)
    *ARRAY_PUSH(context->arena, &measure->quota_shares) =
        (QuotaShare){.scope = scope,
                     .region = builder->region,
                     .gpu_count = measure->quantities[SCOPE_POOL][QUANTITY_GPUS]};
}

/* Sets the quantities that the pool of `builder` has with `machine_count` machines. */
static void set_quantities(int64_t quantities[QUANTITY_COUNT], PoolSummaryBuilder builder,
                           const PoolPrice *price, accel_range machine_count) {
  Capacity capacity = *builder.capacity;
  capacity.machine_count = machine_count;
  builder.capacity = &capacity;
  quantities[QUANTITY_GPUS] = summary_get_max_gpu_count(&builder);
  quantities[QUANTITY_MIN_GPUS] = get_min_gpu_count(&capacity);
  quantities[QUANTITY_COST] = usd_multiply(price->max_hourly_usd, machine_count.max);
  quantities[QUANTITY_MIN_COST] = usd_multiply(price->min_hourly_usd, machine_count.min);
}

PoolMeasure pool_measure(const RuleContext *context, const Pool *pool, const Capacity *capacity,
                         const char *environment_key) {
  PoolMeasure measure = {.provider = pool->provider,
                         .environment = pool->environment,
                         .environment_key = environment_key,
                         .machine_hourly_usd = USD_UNKNOWN};
  for (QuantityScope scope = 0; scope < SCOPE_COUNT; scope++)
    for (QuantityId id = 0; id < QUANTITY_COUNT; id++)
      measure.quantities[scope][id] = UNKNOWN_QUANTITY;
  if (pool_has_sensitive_provisioning_field(pool)) return measure;
  const PoolPrice price = pool_get_price(context, pool, capacity);
  PoolSummaryBuilder builder = {.arena = context->arena,
                                .catalog = context->catalog,
                                .pool = pool,
                                .capacity = capacity,
                                .region = price.scope.region,
                                .market = price.scope.market};
  const accel_range size = capacity->machine_count, zone_size = capacity->zone_machine_count;
  set_quantities(measure.quantities[SCOPE_POOL], builder, &price, size);
  if (size.max == 0 || (size.max < 0 && zone_size.max))
    set_quantities(measure.quantities[SCOPE_ZONE], builder, &price, size.max ? zone_size : size);
  measure.machine_hourly_usd = price.max_hourly_usd;
  measure.missing_rate = price.missing_rate;
  measure.price_date = price.date;
  add_quota_shares(context, &measure, &builder);
  return measure;
}

static void add_quantity(Arena *arena, Node *pair, const char *key, QuantityId id, int64_t value) {
  if (id >= QUANTITY_COST)
    price_add_amount(arena, pair, key, value);
  else if (value >= 0)
    node_add_integer(arena, pair, key, value);
}

void quantity_add_pair(Arena *arena, Node *map, QuantityId id, int64_t before, int64_t after) {
  static const char *const keys[] = {"gpus", "min_gpus", "hourly_usd", "min_hourly_usd"};
  if (before < 0 && after < 0) return;
  Node *pair = node_add_map(arena, map, keys[id]);
  add_quantity(arena, pair, "before", id, before);
  add_quantity(arena, pair, "after", id, after);
}
