#include "operations/diff/impact/quota_totals.h"

#include "operations/diff/impact/sum.h"
#include "report/quota_summary.h"

typedef struct {
  const Provider *provider;
  const char *environment;
  QuotaShare identity; /* Its counts are unused. */
  Sum gpus_before, gpus_after, min_gpus_after, temporary_gpus;
  int64_t uncounted_before, uncounted_after;
  int64_t lower_bound_count; /* The shares on either side whose `gpu_count` is a lower bound. */
} QuotaTotal;

struct QuotaTotals {
  Arena *arena;
  ARRAY(QuotaTotal *) quotas;
  HashMap quotas_by_key;
  Buffer key_buffer;
};

QuotaTotals *quota_totals_new(Arena *arena) {
  QuotaTotals *totals = ARENA_NEW(arena, QuotaTotals);
  *totals = (QuotaTotals){.arena = arena, .key_buffer = buffer_make(arena)};
  return totals;
}

static QuotaTotal *get_quota_total(QuotaTotals *totals, const PoolMeasure *measure,
                                   const QuotaShare *share) {
  const char *key = quota_format_key(&totals->key_buffer, measure->provider,
                                     measure->environment_key, share->region, share->scope);
  QuotaTotal *total = (QuotaTotal *)hash_map_get(&totals->quotas_by_key, key);
  if (total) return total;
  Arena *arena = totals->arena;
  total = ARENA_NEW(arena, QuotaTotal);
  total->provider = measure->provider;
  total->environment = string_copy(arena, measure->environment);
  total->identity = (QuotaShare){.listed_quota = share->listed_quota,
                                 .scope = {.account = string_copy(arena, share->scope.account),
                                           .market = string_copy(arena, share->scope.market),
                                           .quota_name = share->scope.quota_name},
                                 .region = string_copy(arena, share->region)};
  *ARRAY_PUSH(arena, &totals->quotas) = total;
  hash_map_put(arena, &totals->quotas_by_key, string_copy(arena, key), total);
  return total;
}

void quota_totals_add_pool(QuotaTotals *totals, const PoolMeasure *measure, int before_weight,
                           int after_weight) {
  LIST_FOREACH (QuotaShare, share, measure->quota_shares) {
    QuotaTotal *total = get_quota_total(totals, measure, share);
    if (share->gpu_count < 0) {
      total->uncounted_before += before_weight;
      total->uncounted_after += after_weight;
      continue;
    }
    if (share->is_lower_bound) total->lower_bound_count += before_weight + after_weight;
    total->gpus_before += (Sum)share->gpu_count * before_weight;
    total->gpus_after += (Sum)share->gpu_count * after_weight;
    total->min_gpus_after += (Sum)share->min_gpu_count * after_weight;
  }
}

void quota_totals_add_temporary_gpus(QuotaTotals *totals, const PoolMeasure *measure,
                                     const QuotaShare *share, int64_t gpu_count) {
  if (gpu_count > 0) get_quota_total(totals, measure, share)->temporary_gpus += gpu_count;
}

QuotaUse quota_totals_get_use(QuotaTotals *totals, const PoolMeasure *measure,
                              const QuotaShare *share) {
  const QuotaTotal *total = get_quota_total(totals, measure, share);
  return (QuotaUse){sum_clamp(total->gpus_after), sum_clamp(total->min_gpus_after)};
}

static void append_quota(Arena *arena, Node *list, const QuotaTotal *total) {
  const QuotaShare *identity = &total->identity;
  const ListedQuota *quota = identity->listed_quota;
  Node *map = summary_append_named_map(arena, list, "name", identity->scope.quota_name);
  node_add_string(arena, map, "provider", total->provider->name);
  node_add_string(arena, map, "environment", total->environment);
  node_add_string(arena, map, "account", identity->scope.account);
  node_add_string(arena, map, "region", identity->region);
  node_add_string(arena, map, "market", identity->scope.market);
  /* A sum of only unknown terms is not 0. */
  quantity_add_pair(arena, map, QUANTITY_GPUS,
                    total->uncounted_before && !total->gpus_before ? UNKNOWN_QUANTITY
                                                                   : sum_clamp(total->gpus_before),
                    total->uncounted_after && !total->gpus_after ? UNKNOWN_QUANTITY
                                                                 : sum_clamp(total->gpus_after));
  const Sum max_gpus =
      total->gpus_before > total->gpus_after ? total->gpus_before : total->gpus_after;
  if (total->temporary_gpus && max_gpus)
    node_add_integer(arena, map, "peak_gpus", sum_clamp(max_gpus + total->temporary_gpus));
  summary_add_if_positive(arena, map, "uncounted_pools",
                          total->uncounted_after > total->uncounted_before
                              ? total->uncounted_after
                              : total->uncounted_before);
  if (total->lower_bound_count) node_add_boolean(arena, map, "lower_bound", true);
  if (!quota || quota->limit == QUOTA_UNLIMITED) return;
  node_add_integer(arena, map, "limit", quota->limit);
  summary_add_if_positive(arena, map, "usage", quota->usage);
}

void quota_totals_add_to_result(const QuotaTotals *totals, Arena *arena, Node *result) {
  Node *quotas = node_add_list(arena, result, "quotas");
  for (size_t i = 0; i < totals->quotas.count; i++) {
    const QuotaTotal *total = totals->quotas.items[i];
    const bool has_known_count = total->gpus_before || total->gpus_after;
    if (has_known_count && (total->gpus_before != total->gpus_after || total->temporary_gpus ||
                            total->uncounted_before != total->uncounted_after))
      append_quota(arena, quotas, total);
  }
}
