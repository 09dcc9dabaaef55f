#include "operations/diff/impact/totals.h"

#include "operations/diff/impact/sum.h"

typedef struct {
  Sum before, after;
} SumPair;

/* The GPUs or the cost. */
typedef struct {
  SumPair full_size[SCOPE_COUNT], min_size[SCOPE_COUNT];
  int64_t pool_counts[SCOPE_COUNT];
  int64_t omitted_pool_count;
} RangeTotal;

typedef struct {
  RangeTotal gpus, cost;
  const char *environment;
  int64_t changed_pool_count;
} EnvironmentTotal;

struct FleetTotals {
  Arena *arena;
  QuotaTotals *quotas;
  ARRAY(EnvironmentTotal *) environments;
  HashMap environments_by_key;
  Date price_date; /* The oldest. */
};

FleetTotals *totals_new(Arena *arena, QuotaTotals *quotas) {
  FleetTotals *totals = ARENA_NEW(arena, FleetTotals);
  *totals = (FleetTotals){.arena = arena, .quotas = quotas};
  return totals;
}

static EnvironmentTotal *get_environment_total(FleetTotals *totals, const PoolMeasure *measure) {
  Arena *arena = totals->arena;
  const char *key = measure->environment_key ? measure->environment_key : "";
  EnvironmentTotal *total = (EnvironmentTotal *)hash_map_get(&totals->environments_by_key, key);
  if (total) return total;
  total = ARENA_NEW(arena, EnvironmentTotal);
  total->environment = string_copy(arena, measure->environment);
  *ARRAY_PUSH(arena, &totals->environments) = total;
  hash_map_put(arena, &totals->environments_by_key, string_copy(arena, key), total);
  return total;
}

static void add_to_pair(SumPair *pair, int64_t before, int64_t after, int weight) {
  pair->before += (Sum)before * weight;
  pair->after += (Sum)after * weight;
}

/* A pool counts on both sides and at both sizes in one scope, or is omitted, so that the sums are
 * comparable. */
static void add_to_range(RangeTotal *total, const PoolMeasure *before, const PoolMeasure *after,
                         QuantityId full_size_id, int weight) {
  const QuantityId min_size_id = full_size_id + 1;
  for (QuantityScope scope = 0; scope < SCOPE_COUNT; scope++) {
    const int64_t *old_values = before->quantities[scope], *new_values = after->quantities[scope];
    if (old_values[full_size_id] < 0 || old_values[min_size_id] < 0 ||
        new_values[full_size_id] < 0 || new_values[min_size_id] < 0)
      continue;
    total->pool_counts[scope] += weight;
    add_to_pair(&total->full_size[scope], old_values[full_size_id], new_values[full_size_id],
                weight);
    add_to_pair(&total->min_size[scope], old_values[min_size_id], new_values[min_size_id], weight);
    return;
  }
  total->omitted_pool_count += weight;
}

static void update_price_date(FleetTotals *totals, Date date) {
  if (date && (!totals->price_date || date < totals->price_date)) totals->price_date = date;
}

/* `weight` is 1 to add the pool, or -1 to remove it. Returns nullptr if neither version exists. */
static EnvironmentTotal *add_pool(FleetTotals *totals, const PoolMeasure *before,
                                  const PoolMeasure *after, int weight) {
  if (!before->provider && !after->provider) return nullptr;
  EnvironmentTotal *total = get_environment_total(totals, after->provider ? after : before);
  add_to_range(&total->gpus, before, after, QUANTITY_GPUS, weight);
  add_to_range(&total->cost, before, after, QUANTITY_COST, weight);
  update_price_date(totals, before->price_date);
  update_price_date(totals, after->price_date);
  return total;
}

void totals_add_unchanged_pool(FleetTotals *totals, const PoolMeasure *measure) {
  add_pool(totals, measure, measure, 1);
  quota_totals_add_pool(totals->quotas, measure, 1, 1);
}

void totals_remove_unchanged_pool(FleetTotals *totals, const PoolMeasure *measure) {
  add_pool(totals, measure, measure, -1);
  quota_totals_add_pool(totals->quotas, measure, -1, -1);
}

void totals_add_change(FleetTotals *totals, const PoolMeasure *before, const PoolMeasure *after) {
  EnvironmentTotal *total = add_pool(totals, before, after, 1);
  if (total) total->changed_pool_count++;
  quota_totals_add_pool(totals->quotas, after, 0, 1);
  quota_totals_add_pool(totals->quotas, before, 1, 0);
}

static void add_pair_to_map(Arena *arena, Node *map, QuantityId id, SumPair pair) {
  if (pair.before <= INT64_MAX && pair.after <= INT64_MAX)
    quantity_add_pair(arena, map, id, sum_clamp(pair.before), sum_clamp(pair.after));
}

static void add_range_to_map(Arena *arena, Node *map, const RangeTotal *total, QuantityScope scope,
                             QuantityId full_size_id) {
  if (total->pool_counts[scope] <= 0) return;
  add_pair_to_map(arena, map, full_size_id, total->full_size[scope]);
  add_pair_to_map(arena, map, full_size_id + 1, total->min_size[scope]);
}

static void add_scope_to_map(Arena *arena, Node *map, const EnvironmentTotal *total,
                             QuantityScope scope) {
  add_range_to_map(arena, map, &total->gpus, scope, QUANTITY_GPUS);
  add_range_to_map(arena, map, &total->cost, scope, QUANTITY_COST);
}

void totals_add_to_result(const FleetTotals *totals, Arena *arena, Node *result) {
  Node *list = node_add_list(arena, result, "totals");
  for (size_t i = 0; i < totals->environments.count; i++) {
    const EnvironmentTotal *total = totals->environments.items[i];
    Node *map = node_append(list, node_new(arena, NODE_MAP));
    node_add_string(arena, map, "environment", total->environment);
    node_add_integer(arena, map, "changed_pools", total->changed_pool_count);
    add_scope_to_map(arena, map, total, SCOPE_POOL);
    if (total->gpus.pool_counts[SCOPE_ZONE] || total->cost.pool_counts[SCOPE_ZONE])
      add_scope_to_map(arena, node_add_map(arena, map, "per_zone"), total, SCOPE_ZONE);
    summary_add_if_positive(arena, map, "uncounted_pools", total->gpus.omitted_pool_count);
    summary_add_if_positive(arena, map, "unpriced_pools", total->cost.omitted_pool_count);
  }
  summary_add_date(arena, result, "prices_as_of", totals->price_date);
}
