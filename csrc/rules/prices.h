/* The hourly price of a pool's machines, and the pool's cost. A price that is not known is
 * USD_UNKNOWN, never 0. */
#ifndef ACCEL_RULES_PRICES_H
#define ACCEL_RULES_PRICES_H

#include "base/strings.h"
#include "catalog/prices.h"
#include "model/capacity.h"
#include "rules/context.h"

/* If the pool may launch several machine types, every one of them has a price, or none has. */
typedef struct {
  Usd min_hourly_usd;       /* Of one machine of the cheapest type. */
  Usd max_hourly_usd;       /* Of the most expensive type. Results call this `hourly_usd`. */
  Usd min_size_usd;         /* Per hour: the minimum machine count times `min_hourly_usd`. */
  Usd full_size_usd;        /* Per hour: the maximum machine count times `max_hourly_usd`. */
  RateScope scope;          /* Its names are nullptr if unknown; a sensitive region has no price. */
  const char *missing_rate; /* If the price is unknown for lack of a rate, the id of that rate. */
  Date date;                /* That of the oldest rate in the price; 0 if the price is unknown. */
} PoolPrice;

/* `capacity` is that of the checked `pool`. The result borrows from the pool and `context->arena`.
 */
PoolPrice pool_get_price(const RuleContext *context, const Pool *pool, const Capacity *capacity);
/* Like pool_get_price, but as if the pool launched only `machine`, one of `capacity->machines`,
 * unless that is nullptr. */
PoolPrice pool_get_machine_price(const RuleContext *context, const Pool *pool,
                                 const Capacity *capacity, const Machine *machine);

/* Adds `amount` to `map` as a number of dollars, unless it is unknown. */
void price_add_amount(Arena *arena, Node *map, const char *key, Usd amount);

/* The provider's side */

/* The price of one machine, while a provider sums its rates. */
typedef struct {
  const RuleContext *context;
  const Pool *pool;
  const Capacity *capacity;
  const Machine *machine; /* In a CPU-only pool, it has only a name. */
  RateScope scope;
  const CatalogSection *built_in_section; /* The provider sets it, if it has built-in rates. */
  const char *missing_rate;
  Usd hourly_usd;
  Date date;
} PriceSum;

/* Returns the rate `id` from the user's lists or else from `built_in_section`, or nullptr. */
const Rate *price_sum_find_rate(const PriceSum *sum, const char *id);
/* Adds `quantity` / `divisor` times the rate `id`. If there is none, the sum becomes unknown. */
void price_sum_add(PriceSum *sum, const char *id, int64_t quantity, int64_t divisor);

typedef struct ProviderPrices {
  /* Returns nullptr if the pool has no market, or it is unknown. */
  const char *(*get_market)(const Pool *pool, const Capacity *capacity);
  const Name *markets; /* The results of `get_market`; nullptr-terminated. */
  /* Returns false if the pool's settings leave its price undetermined, whatever the rates. */
  bool (*can_price_pool)(const Pool *pool, const Capacity *capacity);
  bool (*is_windows)(const Pool *pool, const Capacity *capacity);
  /* Optional. Returns whether `region` may offer `machine`, one of several. */
  bool (*may_launch)(Catalog *catalog, const char *region, const Machine *machine);
  /* Calls price_sum_add for each billed part of `sum->machine`. */
  void (*add_rates)(PriceSum *sum);
  /* Returns false if no pool can use a rate `id`. Adds the ids that it may be a typo of to
   * `matcher`. A machine type without GPUs may be absent from `catalog`, and is then valid. */
  bool (*is_rate_id)(Arena *arena, Catalog *catalog, const char *id, FuzzyMatcher *matcher);
} ProviderPrices;

/* Returns an empty list if `provider` has no prices. */
StringList provider_list_markets(Arena *arena, const Provider *provider);

#endif
