#include "report/quota_summary.h"

#include <inttypes.h>

#include "base/hash_map.h"
#include "base/number.h"

struct QuotaSummary {
  Arena *arena;
  HashMap totals_by_key;
  StringList keys;
  Buffer key_buffer;
};

typedef struct {
  const Provider *provider;
  const char *environment;
  const char *region;
  QuotaScope scope;
  int64_t gpu_count;
  int64_t pool_count;
  int64_t uncounted_pool_count;
} QuotaTotal;

/* The order of the keys is that of the totals in the result. */
const char *quota_format_key(Buffer *buffer, const Provider *provider, const char *environment,
                             const char *region, QuotaScope scope) {
  const char *const parts[] = {provider->name, environment,  scope.account,
                               region,         scope.market, scope.quota_name};
  buffer->length = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    if (parts[i]) buffer_append_string(buffer, parts[i]);
    buffer_append_char(buffer, '\1');
  }
  return buffer_get_string(buffer);
}

static QuotaTotal *get_total(QuotaSummary *summary, const QuotaTotal *empty_total) {
  Arena *arena = summary->arena;
  const char *key =
      quota_format_key(&summary->key_buffer, empty_total->provider, empty_total->environment,
                       empty_total->region, empty_total->scope);
  QuotaTotal *total = (QuotaTotal *)hash_map_get(&summary->totals_by_key, key);
  if (total) return total;
  total = ARENA_NEW(arena, QuotaTotal);
  *total = *empty_total;
  /* These may be borrowed from the pool. */
  total->environment = string_copy(arena, total->environment);
  total->region = string_copy(arena, total->region);
  total->scope.account = string_copy(arena, total->scope.account);
  total->scope.market = string_copy(arena, total->scope.market);
  key = *ARRAY_PUSH(arena, &summary->keys) = string_copy(arena, key);
  hash_map_put(arena, &summary->totals_by_key, key, total);
  return total;
}

QuotaSummary *quota_summary_new(Arena *arena) {
  QuotaSummary *summary = ARENA_NEW(arena, QuotaSummary);
  *summary = (QuotaSummary){.arena = arena, .key_buffer = buffer_make(arena)};
  return summary;
}

void quota_summary_add_pool(const PoolSummaryBuilder *builder, QuotaScope scope,
                            int64_t gpu_count) {
  const Pool *pool = builder->pool;
  if (pool->is_disabled) return;
  QuotaTotal *total =
      get_total(builder->quota_summary, &(QuotaTotal){.provider = pool->provider,
                                                      .environment = pool->environment,
                                                      .region = builder->region,
                                                      .scope = scope});
  if (gpu_count < 0) {
    total->uncounted_pool_count++;
    return;
  }
  total->pool_count++;
  total->gpu_count = integer_add_saturating(total->gpu_count, gpu_count);
}

void quota_summary_add_to_result(QuotaSummary *summary, Arena *arena, Node *result) {
  PROVIDER_FOREACH (provider) {
    const QuotaSummaryKeys *keys = provider_get_summary(provider)->quota_keys;
    if (keys) node_add_list(arena, result, keys->list);
  }
  string_list_sort(&summary->keys);
  LIST_FOREACH (Name, key, summary->keys) {
    const QuotaTotal *total = hash_map_get(&summary->totals_by_key, *key);
    const QuotaSummaryKeys *keys = provider_get_summary(total->provider)->quota_keys;
    Node *entry = node_append(node_get(result, keys->list), node_new(arena, NODE_MAP));
    node_add_string(arena, entry, "environment", total->environment);
    node_add_string(arena, entry, keys->account, total->scope.account);
    node_add_string(arena, entry, "region", total->region);
    node_add_string(arena, entry, "market", total->scope.market);
    node_add_string(arena, entry, keys->quota_name, total->scope.quota_name);
    node_add_integer(arena, entry, keys->pool_count, total->pool_count);
    node_add_integer(arena, entry, "gpus", total->gpu_count);
    summary_add_if_positive(arena, entry, keys->uncounted_count, total->uncounted_pool_count);
  }
}

static void print_total(Printer *printer, const Provider *provider, const Node *total) {
  const QuotaSummaryKeys *keys = provider_get_summary(provider)->quota_keys;
  const int64_t pool_count = node_get_integer(total, keys->pool_count),
                gpu_count = node_get_integer(total, "gpus"),
                uncounted_count = node_get_integer(total, keys->uncounted_count);
  const char *region = node_get_string(total, "region"), *market = node_get_string(total, "market");
  if (!region) region = "one region";
  if (pool_count)
    print_line(printer, "In %s, %" PRId64 " %s %s%s a quota of %" PRId64 " GPU%s (%s)", region,
               pool_count, market, provider->pool_noun, pool_count == 1 ? " needs" : "s need",
               gpu_count, get_plural_suffix(gpu_count), node_get_string(total, keys->quota_name));
  else
    print_line(printer, "In %s, the %s%squota is not known", region, market ? market : "",
               market ? " " : "");
  const char *environment = node_get_string(total, "environment");
  if (environment) print_line(printer, "  environment: %s", environment);
  const char *account = keys->account ? node_get_string(total, keys->account) : nullptr;
  if (account) print_line(printer, "  %s: %s", keys->account, account);
  if (uncounted_count)
    print_line(printer, "  not counted: %" PRId64 " %s%s whose maximum or market is unknown",
               uncounted_count, provider->pool_noun, get_plural_suffix(uncounted_count));
}

static bool has_region(const Node *totals) {
  NODE_FOREACH (total, totals)
    if (node_get(total, "region")) return true;
  return false;
}

void quota_summary_print(Printer *printer, const Node *result) {
  bool has_output = false;
  PROVIDER_FOREACH (provider) {
    const QuotaSummaryKeys *keys = provider_get_summary(provider)->quota_keys;
    if (!keys) continue;
    const Node *totals = node_get(result, keys->list);
    const bool lists_regions = totals->count > 1 && has_region(totals);
    NODE_FOREACH (total, totals) {
      /* The total of one pool repeats its own line, but a list of regions must be complete. */
      if (!lists_regions && node_get_integer(total, keys->pool_count) < 2) continue;
      print_total(printer, provider, total);
      has_output = true;
    }
  }
  if (has_output) print_newline(printer);
}
