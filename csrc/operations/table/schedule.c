#include "operations/table/schedule.h"

#include "base/number.h"

/* A definition's limits do not apply inside an operation, and each job is compared with each pool.
 * This limits the product of their sizes, to about 100 jobs on 100 pools. */
enum { MAX_SANDBOX_COMPARISON_COUNT = 10 * 1000 * 1000 };
/* Added to the size of a job or pool, since even an empty one takes time to compare. */
enum { ITEM_OVERHEAD_VALUE_COUNT = 20 };

/* Returns the size of the jobs in `node` or, if `counts_jobs` is false, of everything else. */
static int64_t measure_items(const Node *node, bool counts_jobs) {
  if (node->tag && !string_equal(node->tag, TAG_CONFIG))
    return string_equal(node->tag, TAG_JOB) == counts_jobs
               ? ITEM_OVERHEAD_VALUE_COUNT + (int64_t)node_get_tree_size(node)
               : 0;
  int64_t size = 0;
  NODE_FOREACH (item, node) size += measure_items(item, counts_jobs);
  return size;
}

void schedule_limit_comparisons(const Request *request, const Node *jobs, const Node *pools) {
  if (integer_multiply_saturating(measure_items(jobs, true), measure_items(pools, false)) >
      MAX_SANDBOX_COMPARISON_COUNT)
    RAISE_ERROR(request->arena, ACCEL_ERROR_USAGE,
                "%s: the size of the jobs times that of the pools exceeds a definition's "
                "limit of %d; pass fewer in one call",
                request->operation->name, MAX_SANDBOX_COMPARISON_COUNT);
}

void schedule_validate_request(const Request *request) {
  if (request->frontend != FRONTEND_LUA_SANDBOX) return;
  /* A definition passes no files, so each argument is one document. */
  const Node *jobs = request->inputs.items->data;
  schedule_limit_comparisons(request, jobs,
                             request->pool_inputs.count ? request->pool_inputs.items->data : jobs);
}

accel_status schedule_run_request(Request *request) {
  return CALL_OPERATION(request, accel_schedule, request->inputs.items, request->inputs.count,
                        request->pool_inputs.items, request->pool_inputs.count, &request->options);
}
