#include "report/prices/cost_totals.h"

#include <inttypes.h>

#include "report/prices/price_summary.h"

struct CostTotal {
  const char *environment;
  Usd min_size_usd;
  Usd full_size_usd;
  int64_t pool_count;
  int64_t uncounted_pool_count;
  Date oldest_date;
  Date newest_date;
};

static CostTotal *get_total(CostTotals *totals, const char *environment) {
  Arena *arena = totals->arena;
  CostTotal *total =
      (CostTotal *)hash_map_get(&totals->totals_by_environment, environment ? environment : "");
  if (total) return total;
  total = *ARRAY_PUSH(arena, &totals->totals) = ARENA_NEW(arena, CostTotal);
  total->environment = string_copy(arena, environment);
  hash_map_put(arena, &totals->totals_by_environment, environment ? total->environment : "", total);
  return total;
}

void cost_totals_add_pool(CostTotals *totals, const Pool *pool, const PoolPrice *price) {
  if (pool->is_disabled) return;
  CostTotal *total = get_total(totals, pool->environment);
  const Usd min_size_usd = usd_add(total->min_size_usd, price->min_size_usd),
            full_size_usd = usd_add(total->full_size_usd, price->full_size_usd);
  if (min_size_usd < 0 || full_size_usd < 0) {
    total->uncounted_pool_count++;
    return;
  }
  total->pool_count++;
  total->min_size_usd = min_size_usd;
  total->full_size_usd = full_size_usd;
  if (!total->oldest_date || price->date < total->oldest_date) total->oldest_date = price->date;
  if (price->date > total->newest_date) total->newest_date = price->date;
}

void cost_totals_add_to_result(const CostTotals *totals, Arena *arena, Node *result) {
  Node *list = node_add_list(arena, result, "cost_totals");
  for (size_t i = 0; i < totals->totals.count; i++) {
    const CostTotal *total = totals->totals.items[i];
    if (!total->pool_count) continue;
    Node *entry = node_append(list, node_new(arena, NODE_MAP));
    node_add_string(arena, entry, "environment", total->environment);
    price_add_amount(arena, entry, "min", total->min_size_usd);
    price_add_amount(arena, entry, "max", total->full_size_usd);
    summary_add_date(arena, entry, "price_date", total->oldest_date);
    if (total->newest_date > total->oldest_date)
      summary_add_date(arena, entry, "newest_price_date", total->newest_date);
    node_add_integer(arena, entry, "pools", total->pool_count);
    summary_add_if_positive(arena, entry, "uncounted_pools", total->uncounted_pool_count);
  }
}

void cost_totals_print(Printer *printer, const Node *result) {
  const Node *totals = node_get(result, "cost_totals");
  /* The total of the only pool repeats its own line. */
  if (!totals->count || node_get(result, "pools")->count == 1) return;
  NODE_FOREACH (total, totals) {
    const int64_t pool_count = node_get_integer(total, "pools"),
                  uncounted_count = node_get_integer(total, "uncounted_pools");
    const char *newest_date = node_get_string(total, "newest_price_date"),
               *environment = node_get_string(total, "environment");
    print_line(printer, "%" PRId64 " %s %s per hour (prices as of %s%s%s)", pool_count,
               pool_count == 1 ? "pool costs" : "pools cost",
               price_summary_format_bounds(printer->arena, total, "min", "max"),
               node_get_string(total, "price_date"), newest_date ? " to " : "",
               newest_date ? newest_date : "");
    if (environment) print_line(printer, "  environment: %s", environment);
    if (uncounted_count)
      print_line(printer, "  not counted: %" PRId64 " pool%s whose price or size is unknown",
                 uncounted_count, get_plural_suffix(uncounted_count));
  }
  print_newline(printer);
}
