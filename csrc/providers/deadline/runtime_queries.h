/* The results of accel_deadline_runtimes and accel_deadline_resolve. `gpu_name` is a chip id or
 * Deadline Cloud's name for the GPU; nullptr raises ACCEL_ERROR_USAGE. */
#ifndef ACCEL_PROVIDERS_DEADLINE_RUNTIME_QUERIES_H
#define ACCEL_PROVIDERS_DEADLINE_RUNTIME_QUERIES_H

#include "model/capacity.h"
#include "providers/deadline/catalog.h"
#include "report/printer.h"
#include "rules/context.h"

/* Adds the "runtimes" that `gpu` can use on `date`, and its "latest" runtime, to `map`. */
void deadline_add_runtimes(Arena *arena, Catalog *catalog, Date date,
                           const DeadlineAccelerator *gpu, Node *map);

/* Adds the runtimes of `gpu_name` to `result`, which is in `arena`. Raises ACCEL_ERROR_USAGE if
 * Deadline Cloud has no such GPU. */
void deadline_query_runtimes(const RuleContext *context, const char *gpu_name, Arena *arena,
                             Node *result);

/* Checks a selection of `gpu_name` and `runtime`, which may be nullptr, and returns its driver. */
PoolDriver deadline_check_selection(RuleContext *context, const char *gpu_name,
                                    const char *runtime);
/* Adds the runtime of `driver` and its branches to `result`, if the runtime is known. */
void deadline_add_resolved_runtime(Arena *arena, const PoolDriver *driver, Node *result);

/* Prints any findings, then one runtime per line. */
extern const ReportFormat deadline_runtime_report_formats[];

#endif
