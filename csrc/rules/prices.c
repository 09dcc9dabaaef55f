#include "rules/prices.h"

#include "model/redact.h"
#include "rules/regions.h"

static const ProviderPrices *provider_get_prices(const Provider *provider) {
  return provider->regions ? provider->regions->prices : nullptr;
}

StringList provider_list_markets(Arena *arena, const Provider *provider) {
  const ProviderPrices *prices = provider_get_prices(provider);
  StringList markets = {};
  for (const Name *market = prices ? prices->markets : nullptr; market && *market; market++)
    *ARRAY_PUSH(arena, &markets) = *market;
  return markets;
}

static const Rate *find_section_rate(const PriceSum *sum, const CatalogSection *section,
                                     const char *id) {
  const HashMap *rates =
      price_data_find_rates(catalog_load_section(sum->context->catalog, section), sum->scope);
  return rates ? hash_map_get(rates, id) : nullptr;
}

const Rate *price_sum_find_rate(const PriceSum *sum, const char *id) {
  const Rate *rate = find_section_rate(sum, &user_price_section, id);
  return rate || !sum->built_in_section ? rate : find_section_rate(sum, sum->built_in_section, id);
}

void price_sum_add(PriceSum *sum, const char *id, int64_t quantity, int64_t divisor) {
  const Rate *rate = price_sum_find_rate(sum, id);
  if (!rate || !rate->hourly_usd) {
    if (!sum->missing_rate) sum->missing_rate = id;
    sum->hourly_usd = USD_UNKNOWN;
    return;
  }
  const Usd amount = usd_multiply(rate->hourly_usd, quantity);
  sum->hourly_usd = usd_add(sum->hourly_usd, amount < 0 ? amount : amount / divisor);
  if (!sum->date || rate->date < sum->date) sum->date = rate->date;
}

static PoolPrice make_unknown_price(RateScope scope, const char *missing_rate) {
  return (PoolPrice){USD_UNKNOWN, USD_UNKNOWN, USD_UNKNOWN, USD_UNKNOWN, scope, missing_rate, 0};
}

/* Extends the range of `price` to `sum.machine`. Returns false if that has no price. */
static bool add_machine(PoolPrice *price, const ProviderPrices *prices, PriceSum sum) {
  if (sum.machine->name) prices->add_rates(&sum);
  const Usd hourly_usd = usd_round(sum.hourly_usd);
  if (hourly_usd <= 0) {
    *price = make_unknown_price(sum.scope, sum.missing_rate);
    return false;
  }
  if (!price->date || hourly_usd < price->min_hourly_usd) price->min_hourly_usd = hourly_usd;
  if (hourly_usd > price->max_hourly_usd) price->max_hourly_usd = hourly_usd;
  if (!price->date || sum.date < price->date) price->date = sum.date;
  return true;
}

static void add_machines(PoolPrice *price, const ProviderPrices *prices, PriceSum sum) {
  LIST_FOREACH (Machine, machine, sum.capacity->machines) {
    sum.machine = machine;
    const bool may_launch =
        !prices->may_launch || prices->may_launch(sum.context->catalog, sum.scope.region, machine);
    if (may_launch && !add_machine(price, prices, sum)) return;
  }
  LIST_FOREACH (Name, name, sum.capacity->cpu_machine_names) {
    Machine *machine = ARENA_NEW(sum.context->arena, Machine);
    machine->name = *name;
    sum.machine = machine;
    if (!add_machine(price, prices, sum)) return;
  }
}

PoolPrice pool_get_machine_price(const RuleContext *context, const Pool *pool,
                                 const Capacity *capacity, const Machine *machine) {
  const ProviderPrices *prices = provider_get_prices(pool->provider);
  const PoolRegion region = regions_get_pool_region(context, pool);
  pool = pool_get_effective_variant(pool);
  /* A price would reveal a sensitive region. */
  RateScope scope = {.region = region.is_sensitive ? nullptr : region.name,
                     .market = prices ? prices->get_market(pool, capacity) : nullptr};
  if (!scope.region || !scope.market || !prices->can_price_pool(pool, capacity))
    return make_unknown_price(scope, nullptr);

  scope.is_windows = prices->is_windows(pool, capacity);
  PoolPrice price = make_unknown_price(scope, nullptr);
  const PriceSum sum = {
      .context = context, .pool = pool, .capacity = capacity, .machine = machine, .scope = scope};
  if (machine)
    add_machine(&price, prices, sum);
  else
    add_machines(&price, prices, sum);
  /* The id of a rate may contain a CPU-only pool's machine type, which may be any text. */
  if (price.missing_rate && pool->is_cpu_only && pool_get_sensitive_fields(pool))
    price.missing_rate = nullptr;
  price.min_size_usd = usd_multiply(price.min_hourly_usd, capacity->machine_count.min);
  price.full_size_usd = usd_multiply(price.max_hourly_usd, capacity->machine_count.max);
  return price;
}

PoolPrice pool_get_price(const RuleContext *context, const Pool *pool, const Capacity *capacity) {
  return pool_get_machine_price(context, pool, capacity, nullptr);
}

void price_add_amount(Arena *arena, Node *map, const char *key, Usd amount) {
  if (amount >= 0) node_add(map, key, node_new_float(arena, usd_to_dollars(amount)));
}
