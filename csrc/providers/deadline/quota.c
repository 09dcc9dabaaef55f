#include "providers/deadline/quota.h"

#include <inttypes.h>

#include "providers/deadline/catalog.h"
#include "providers/deadline/fields.h"
#include "report/quota_summary.h"

/* Returns the GPUs per worker that count against the quota, or -1 if unknown. That is the requested
 * maximum, even if the matching instance types have fewer GPUs. A maximum of 0 still allows a
 * fractional GPU. */
int64_t deadline_get_quota_gpus_per_worker(const Pool *pool, const Capacity *capacity) {
  const Field *fields = pool->fields;
  if (capacity->has_no_matching_machine || capacity->unresolved_fields & FIELD(COUNT_MAX))
    return -1;
  if (fields[FIELD_COUNT_MAX].integer) return fields[FIELD_COUNT_MAX].integer;
  const bool has_allowed_types = fields[FIELD_ALLOWED_TYPES].state != STATE_ABSENT;
  if (has_allowed_types && capacity->unresolved_fields & (FIELD(ALLOWED_TYPES) | FIELD(GPU)))
    return -1;
  return capacity->gpus_per_machine.max;
}

bool deadline_has_known_quota_code(const Capacity *capacity) {
  return !(capacity->unresolved_fields & (FIELD(MARKET) | FIELD(ACCELERATORS)));
}

const char *deadline_get_quota_code(Catalog *catalog, bool is_spot) {
  const DeadlineLimits *limits = catalog_get_deadline_limits(catalog);
  return is_spot ? limits->spot_quota_code : limits->on_demand_quota_code;
}

static QuotaScope make_quota_scope(Catalog *catalog, bool is_spot) {
  return (QuotaScope){.market = is_spot ? "spot" : "on-demand",
                      .quota_name = deadline_get_quota_code(catalog, is_spot)};
}

QuotaScope deadline_get_quota_scope(const PoolSummaryBuilder *builder) {
  const Capacity *capacity = builder->capacity;
  return capacity->is_customer_managed || !deadline_has_known_quota_code(capacity)
             ? (QuotaScope){}
             : make_quota_scope(builder->catalog, capacity->is_spot);
}

void deadline_add_quota(const PoolSummaryBuilder *builder, int64_t max_gpu_count) {
  Arena *arena = builder->arena;
  const Capacity *capacity = builder->capacity;
  if (capacity->is_customer_managed) return;
  if (!deadline_has_known_quota_code(capacity)) max_gpu_count = -1;
  const QuotaScope scope = make_quota_scope(builder->catalog, capacity->is_spot);
  quota_summary_add_pool(builder, scope, max_gpu_count);
  if (capacity->unresolved_fields & FIELD(MARKET))
    quota_summary_add_pool(builder, make_quota_scope(builder->catalog, !capacity->is_spot), -1);
  if (max_gpu_count < 0) return;
  Node *quota = node_add_map(arena, builder->entry, "quota");
  node_add_integer(arena, quota, "gpus", max_gpu_count);
  node_add_string(arena, quota, "market", scope.market);
  node_add_string(arena, quota, "code", scope.quota_name);
  node_add_integer(arena, quota, "default",
                   catalog_get_deadline_limits(builder->catalog)->default_quota);
}

void deadline_print_quota(Printer *printer, const Node *pool) {
  const Node *quota = node_get(pool, "quota");
  if (!quota) return;
  int64_t gpu_count = node_get_integer(quota, "gpus");
  PRINT_PROPERTY(printer, "quota", "%" PRId64 " %s GPU%s, idle or not (%s, by default %" PRId64 ")",
                 gpu_count, node_get_string(quota, "market"), get_plural_suffix(gpu_count),
                 node_get_string(quota, "code"), node_get_integer(quota, "default"));
}
