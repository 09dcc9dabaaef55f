/* The quota totals of `show`: GPUs summed by environment, account, region, market and quota. */
#ifndef ACCEL_REPORT_QUOTA_SUMMARY_H
#define ACCEL_REPORT_QUOTA_SUMMARY_H

#include "report/summary.h"

/* Returns a key that is equal for equal quotas, valid until `buffer` is next used. */
const char *quota_format_key(Buffer *buffer, const Provider *provider, const char *environment,
                             const char *region, QuotaScope scope);

/* `arena` must outlive the pools. */
QuotaSummary *quota_summary_new(Arena *arena);
/* Adds the pool of `builder` to the total of `scope`, unless it is disabled. `gpu_count` is -1 if
 * it is unknown. */
void quota_summary_add_pool(const PoolSummaryBuilder *builder, QuotaScope scope, int64_t gpu_count);
/* Adds each provider's list of totals to `result`, which `arena` owns. */
void quota_summary_add_to_result(QuotaSummary *summary, Arena *arena, Node *result);

void quota_summary_print(Printer *printer, const Node *result);

#endif
