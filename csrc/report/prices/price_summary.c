#include "report/prices/price_summary.h"

static void add_cost(const PoolSummaryBuilder *builder, const char *key, Usd min, Usd max) {
  if (min < 0 && max < 0) return;
  Node *cost = node_add_map(builder->arena, builder->entry, key);
  price_add_amount(builder->arena, cost, "min", min);
  price_add_amount(builder->arena, cost, "max", max);
}

void price_summary_add(const PoolSummaryBuilder *builder, const PoolPrice *price) {
  Arena *arena = builder->arena;
  Node *entry = builder->entry;
  node_add_string(arena, entry, "missing_rate", price->missing_rate);
  if (!price->date) return;
  price_add_amount(arena, entry, "hourly_usd", price->max_hourly_usd);
  if (price->min_hourly_usd < price->max_hourly_usd)
    price_add_amount(arena, entry, "min_hourly_usd", price->min_hourly_usd);
  summary_add_date(arena, entry, "price_date", price->date);
  add_cost(builder, "cost", price->min_size_usd, price->full_size_usd);
  const accel_range zone_size = builder->capacity->zone_machine_count;
  if (price->full_size_usd < 0 && zone_size.max)
    add_cost(builder, "cost_per_zone", usd_multiply(price->min_hourly_usd, zone_size.min),
             usd_multiply(price->max_hourly_usd, zone_size.max));
}

static const char *format_amount(Arena *arena, const Node *map, const char *key) {
  const Node *dollars = node_get(map, key);
  return dollars ? usd_format_dollars(arena, dollars->float_value) : nullptr;
}

const char *price_summary_format_bounds(Arena *arena, const Node *map, const char *min_key,
                                        const char *max_key) {
  return summary_format_bounds(arena, format_amount(arena, map, min_key),
                               format_amount(arena, map, max_key), "or more");
}

void price_summary_print(Printer *printer, const Node *pool) {
  Arena *arena = printer->arena;
  const char *date = node_get_string(pool, "price_date");
  if (!date) {
    const char *missing_rate = node_get_string(pool, "missing_rate");
    if (missing_rate)
      PRINT_PROPERTY(printer, "price", "unknown: the catalog has no %s rate for %s",
                     node_get_string(pool, "market"), missing_rate);
    return;
  }
  PRINT_PROPERTY(printer, "price", "%s per machine and hour (%s, as of %s)",
                 node_get(pool, "min_hourly_usd")
                     ? price_summary_format_bounds(arena, pool, "min_hourly_usd", "hourly_usd")
                     : format_amount(arena, pool, "hourly_usd"),
                 node_get_string(pool, "market"), date);
  const Node *zone_cost = node_get(pool, "cost_per_zone");
  const Node *cost = zone_cost ? zone_cost : node_get(pool, "cost");
  if (cost)
    PRINT_PROPERTY(printer, "cost", "%s per %s",
                   price_summary_format_bounds(arena, cost, "min", "max"),
                   zone_cost ? "zone and hour" : "hour");
}
