#include "providers/deadline/runtime_queries.h"

#include "providers/deadline/provider.h"
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/runtimes.h"
#include "report/findings.h"
#include "report/summary.h"
#include "rules/engine.h"

void deadline_add_runtimes(Arena *arena, Catalog *catalog, Date date,
                           const DeadlineAccelerator *gpu, Node *map) {
  DeadlineAcceleratorArray gpus = {.items = &gpu, .count = 1};
  StringList runtime_ids = deadline_list_usable_runtimes(arena, catalog, date, &gpus);
  summary_add_names(arena, map, "runtimes", (NameList){runtime_ids.items, runtime_ids.count});
  node_add_string(arena, map, "latest", deadline_resolve_latest(catalog, date, &gpus).runtime->id);
}

static void require_gpu_name(Arena *arena, const char *gpu_name) {
  if (!gpu_name) RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "no GPU was given");
}

void deadline_query_runtimes(const RuleContext *context, const char *gpu_name, Arena *arena,
                             Node *result) {
  require_gpu_name(context->arena, gpu_name);
  const DeadlineAccelerator *gpu = deadline_find_gpu(context->catalog, gpu_name, true);
  if (!gpu)
    RAISE_ERROR(context->arena, ACCEL_ERROR_USAGE, "Deadline Cloud has no GPU %s; %s",
                string_quote(context->arena, gpu_name),
                deadline_format_unknown_gpu_hint(context->arena, context->catalog, context->as_of,
                                                 gpu_name));
  summary_add_date(arena, result, "as_of", context->as_of);
  node_add_string(arena, result, "gpu", gpu->id);
  if (period_get_availability(&gpu->period, context->as_of) == AVAILABILITY_NOT_ADDED)
    node_add_list(arena, result, "runtimes");
  else
    deadline_add_runtimes(arena, context->catalog, context->as_of, gpu, result);
}

PoolDriver deadline_check_selection(RuleContext *context, const char *gpu_name,
                                    const char *runtime) {
  require_gpu_name(context->arena, gpu_name);
  Pool *pool = pool_new(context->arena, &deadline_provider);
  pool->accepts_chip_ids = pool->is_standalone_accelerator = true;
  Accelerator *accelerator = pool_add_accelerator(context->arena, pool, nullptr);
  pool_set_field(pool, accelerator, FIELD_GPU, field_make_string(gpu_name, nullptr));
  if (runtime)
    pool_set_field(pool, accelerator, FIELD_RUNTIME, field_make_string(runtime, nullptr));
  return rules_check_pool(context, pool)->driver;
}

void deadline_add_resolved_runtime(Arena *arena, const PoolDriver *driver, Node *result) {
  if (!driver->runtime) return;
  node_add_string(arena, result, "runtime", driver->runtime);
  node_add_integer(arena, result, "branch", driver->min_branch);
  /* Between the dates of two catalog sources, `latest` may already refer to the newer runtime. */
  if (driver->max_branch != driver->min_branch)
    node_add_integer(arena, result, "max_branch", driver->max_branch);
}

static void print_runtimes(Printer *printer, const Node *result) {
  const char *resolved_runtime = node_get_string(result, "runtime");
  report_findings(printer, result);
  if (resolved_runtime) print_line(printer, "%s", resolved_runtime);
  NODE_FOREACH (runtime, node_get(result, "runtimes")) print_line(printer, "%s", runtime->text);
}

const ReportFormat deadline_runtime_report_formats[] = {{"text", print_runtimes}, {}};
