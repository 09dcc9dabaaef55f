#include "operations/diff/impact/impact.h"

#include "operations/diff/impact/jobs.h"
#include "operations/diff/impact/rollout.h"
#include "operations/diff/impact/totals.h"
#include "operations/diff/impact/workload.h"
#include "operations/suppression/suppression.h"
#include "rules/prices.h"

const Rule *const impact_rules[] = {&rule_job_regression, &rule_rollout_quota,
                                    &rule_rollout_capacity, nullptr};

struct Impact {
  Operation *operation;
  Arena *arena;
  FleetTotals *totals;
  QuotaTotals *quotas;
  DiffSide *old_side, *new_side;
  IndexedChangeList changes; /* Only if the new side has a job. */
  RegressionWriter regression_writer;
};

/* The other CPU-only pools are read only for the jobs. */
static bool is_in_totals(const Impact *impact, const Pool *pool) {
  return pool && !pool->resource.is_placeholder &&
         (!pool->is_cpu_only || impact->operation->options->cpu_pools);
}

static void visit_new_pool(Operation *operation, Pool *pool, const Capacity *capacity, bool,
                           void *data) {
  Impact *impact = data;
  if (!is_in_totals(impact, pool)) return;
  const PoolMeasure measure =
      pool_measure(&operation->rule_context, pool_get_effective_variant(pool), capacity,
                   relative_paths_get(&impact->new_side->paths, pool->environment));
  totals_add_unchanged_pool(impact->totals, &measure);
}

Impact *impact_new(Operation *operation, DiffSide *old_side, DiffSide *new_side) {
  Arena *arena = arena_new_child(operation->rule_context.arena);
  QuotaTotals *quotas = quota_totals_new(arena);
  Impact *impact = ARENA_NEW(arena, Impact);
  *impact = (Impact){.operation = operation,
                     .arena = arena,
                     .totals = totals_new(arena, quotas),
                     .quotas = quotas,
                     .old_side = old_side,
                     .new_side = new_side,
                     .regression_writer = {.arena = operation->output_arena,
                                           .jobs = node_new(operation->output_arena, NODE_LIST),
                                           .line_finder.arena = arena}};
  new_side->visit = visit_new_pool;
  new_side->visitor_data = impact;
  return impact;
}

static PoolMeasure measure_version(Arena *arena, DiffSide *side, const PoolVersion *version) {
  if (!version->pool) return (PoolMeasure){};
  RuleContext context = side->context;
  context.arena = arena;
  return pool_measure(&context, version->pool, version->capacity,
                      relative_paths_get(&side->paths, version->pool->environment));
}

static bool has_only_machine_price(const PoolMeasure *measure) {
  return measure->price_date && measure->quantities[SCOPE_POOL][QUANTITY_COST] < 0 &&
         measure->quantities[SCOPE_ZONE][QUANTITY_COST] < 0;
}

/* The result has these instead of the cost if a pool's size is unknown. */
static void add_machine_prices(Arena *arena, Node *change_node, const PoolMeasure *before,
                               const PoolMeasure *after) {
  if (!has_only_machine_price(before) && !has_only_machine_price(after)) return;
  Node *pair = node_add_map(arena, change_node, "machine_hourly_usd");
  if (before->provider) price_add_amount(arena, pair, "before", before->machine_hourly_usd);
  if (after->provider) price_add_amount(arena, pair, "after", after->machine_hourly_usd);
}

static void add_quantities(Arena *arena, Node *map, QuantityScope scope, const PoolMeasure *before,
                           const PoolMeasure *after) {
  for (QuantityId id = 0; id < QUANTITY_COUNT; id++) {
    const int64_t old_value = before->quantities[scope][id],
                  new_value = after->quantities[scope][id];
    const QuantityId full_size_id = id < QUANTITY_COST ? QUANTITY_GPUS : QUANTITY_COST;
    if (scope == SCOPE_ZONE && before->quantities[SCOPE_POOL][full_size_id] >= 0 &&
        after->quantities[SCOPE_POOL][full_size_id] >= 0)
      continue;
    /* A pair whose only value is the 0 of a missing pool would suggest that the pool is free. */
    if (id == QUANTITY_GPUS || (before->provider && old_value >= 0) ||
        (after->provider && new_value >= 0))
      quantity_add_pair(arena, map, id, old_value, new_value);
  }
}

static bool has_zone_quantities(const PoolMeasure *measure) {
  const int64_t *quantities = measure->quantities[SCOPE_ZONE];
  return quantities[QUANTITY_GPUS] > 0 || quantities[QUANTITY_COST] > 0;
}

static void add_measures(Arena *arena, Node *change_node, const PoolMeasure *before,
                         const PoolMeasure *after) {
  add_quantities(arena, change_node, SCOPE_POOL, before, after);
  if (!node_get(change_node, "gpus")) node_add_map(arena, change_node, "gpus");
  if (has_zone_quantities(before) || has_zone_quantities(after))
    add_quantities(arena, node_add_map(arena, change_node, "per_zone"), SCOPE_ZONE, before, after);
  add_machine_prices(arena, change_node, before, after);
  node_add_string(arena, change_node, "missing_rate",
                  after->missing_rate ? after->missing_rate : before->missing_rate);
  const Date old_date = before->price_date, new_date = after->price_date;
  summary_add_date(arena, change_node, "prices_as_of",
                   old_date && (!new_date || old_date < new_date) ? old_date : new_date);
}

static void add_rollout(Arena *arena, Node *change_node, Rollout rollout) {
  if (!rollout.strategy || !rollout.extra_gpu_count) return;
  Node *map = node_add_map(arena, change_node, "rollout");
  node_add_string(arena, map, "strategy", rollout.strategy);
  summary_add_if_positive(arena, map, "extra_gpus", rollout.extra_gpu_count);
}

static void add_to_totals(Impact *impact, const RuleContext *context,
                          const ReportedChange *reported) {
  const PoolChange *change = reported->change;
  Arena *arena = context->arena, *result_arena = impact->operation->output_arena;
  const bool has_retained_fields = reported->stated_version->pool != change->after.pool;
  /* Such a pool is missing from the new side, and stays deployed. */
  if (!reported->node && !change->after.pool && is_in_totals(impact, change->before.pool)) {
    const PoolMeasure retained = measure_version(arena, impact->old_side, &change->before);
    totals_add_unchanged_pool(impact->totals, &retained);
  }
  if (!reported->node && !has_retained_fields) return;
  const PoolMeasure after = measure_version(arena, impact->new_side, &change->after),
                    stated = has_retained_fields ? measure_version(arena, impact->new_side,
                                                                   reported->stated_version)
                                                 : after;
  if (is_in_totals(impact, reported->stated_version->pool))
    totals_remove_unchanged_pool(impact->totals, &stated);
  if (!reported->node) {
    totals_add_unchanged_pool(impact->totals, &after);
    return;
  }
  const PoolMeasure before = measure_version(arena, impact->old_side, &change->before);
  totals_add_change(impact->totals, &before, &after);
  add_measures(result_arena, reported->node, &before, &after);
  add_rollout(result_arena, reported->node,
              rollout_check(context, impact->quotas, change, &before, &after));
}

void impact_add_change(Impact *impact, RuleContext *context, const ReportedChange *reported) {
  const PoolChange *change = reported->change;
  add_to_totals(impact, context, reported);
  workload_compare_versions(context, &impact->regression_writer,
                            suppression_make_suppressor(impact->operation), &change->before,
                            &change->after, reported->node);
  if (reported->node && change->before.pool && impact->new_side->jobs->job_count)
    *ARRAY_PUSH(impact->arena, &impact->changes) =
        (IndexedChange){reported->node, reported->old_index,
                        change->after.pool ? reported->new_index : NO_COUNTERPART};
}

void impact_finish(Impact *impact) {
  Operation *operation = impact->operation;
  totals_add_to_result(impact->totals, operation->output_arena, operation->result_value);
  quota_totals_add_to_result(impact->quotas, operation->output_arena, operation->result_value);
  if (impact->new_side->jobs->job_count)
    jobs_compare_sides(operation, &impact->regression_writer,
                       job_sides_new(impact->arena, impact->old_side, impact->new_side,
                                     impact->changes, suppression_make_suppressor(operation)));
  node_add(operation->result_value, "jobs", impact->regression_writer.jobs);
}
