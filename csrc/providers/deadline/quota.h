/* The GPU quota that fleets need. */
#ifndef ACCEL_PROVIDERS_DEADLINE_QUOTA_H
#define ACCEL_PROVIDERS_DEADLINE_QUOTA_H

#include "report/summary.h"

int64_t deadline_get_quota_gpus_per_worker(const Pool *pool, const Capacity *capacity);
/* Returns whether the fleet's market is known, and that it has GPUs. */
bool deadline_has_known_quota_code(const Capacity *capacity);
const char *deadline_get_quota_code(Catalog *catalog, bool is_spot);

/* The remaining functions implement members of ProviderSummary. */
QuotaScope deadline_get_quota_scope(const PoolSummaryBuilder *builder);
void deadline_add_quota(const PoolSummaryBuilder *builder, int64_t max_gpu_count);
void deadline_print_quota(Printer *printer, const Node *pool);

#endif
