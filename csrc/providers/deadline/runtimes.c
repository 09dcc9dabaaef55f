#include "providers/deadline/runtimes.h"

RuntimeCompatibility deadline_get_runtime_compatibility(const DeadlineRuntime *runtime,
                                                        const DeadlineAccelerator *gpu, Date date) {
  const DeadlineRuntimeSupport *support = deadline_runtime_find_support(runtime, gpu->id);
  if (!support || !period_may_include(&support->period, date)) return RUNTIME_INCOMPATIBLE;
  return period_includes(&support->period, date) && !support->pinned_uncertainty
             ? RUNTIME_COMPATIBLE
             : RUNTIME_POSSIBLY_COMPATIBLE;
}

/* Returns the worst compatibility of `runtime` with any of `gpus`. */
static RuntimeCompatibility get_fleet_compatibility(const DeadlineRuntime *runtime,
                                                    const DeadlineAcceleratorArray *gpus,
                                                    Date date) {
  RuntimeCompatibility worst = RUNTIME_COMPATIBLE;
  for (size_t i = 0; i < gpus->count; i++) {
    RuntimeCompatibility compatibility =
        deadline_get_runtime_compatibility(runtime, gpus->items[i], date);
    if (compatibility > worst) worst = compatibility;
  }
  return worst;
}

StringList deadline_list_usable_runtimes(Arena *arena, Catalog *catalog, Date date,
                                         const DeadlineAcceleratorArray *gpus) {
  StringList runtime_ids = {};
  LIST_FOREACH (DeadlineRuntime, runtime, catalog_get_deadline_runtimes(catalog))
    if (period_includes(&runtime->period, date) &&
        get_fleet_compatibility(runtime, gpus, date) == RUNTIME_COMPATIBLE)
      *ARRAY_PUSH(arena, &runtime_ids) = runtime->id;
  return runtime_ids;
}

/* Resolves `latest` from the dates in the catalog, regardless of the GPU. */
static DeadlineLatestRuntime resolve_latest_by_date(Catalog *catalog, Date date) {
  DeadlineRuntimeList runtimes = catalog_get_deadline_runtimes(catalog);
  const DeadlineRuntime *current = nullptr, *next = nullptr;
  LIST_FOREACH (DeadlineRuntime, runtime, runtimes) {
    Date latest_since = runtime->latest_since;
    if (latest_since && latest_since <= date && (!current || latest_since >= current->latest_since))
      current = runtime;
    if (latest_since > date && (!next || latest_since < next->latest_since)) next = runtime;
  }
  if (!current) return (DeadlineLatestRuntime){next ? next : runtimes.items, nullptr};
  /* `latest` cannot have changed to a runtime that was not yet available. */
  bool may_have_changed = next && current->latest_until && date > current->latest_until &&
                          period_get_availability(&next->period, date) != AVAILABILITY_NOT_ADDED;
  return (DeadlineLatestRuntime){current, may_have_changed ? next : nullptr};
}

/* AWS defines `latest` as the newest runtime for the chip, which may not be the newest overall. */
DeadlineLatestRuntime deadline_resolve_latest(Catalog *catalog, Date date,
                                              const DeadlineAcceleratorArray *gpus) {
  DeadlineLatestRuntime latest = resolve_latest_by_date(catalog, date);
  if (get_fleet_compatibility(latest.runtime, gpus, date) != RUNTIME_INCOMPATIBLE) return latest;
  const DeadlineRuntime *newest = nullptr;
  LIST_FOREACH (DeadlineRuntime, runtime, catalog_get_deadline_runtimes(catalog))
    if (period_may_include(&runtime->period, date) &&
        get_fleet_compatibility(runtime, gpus, date) != RUNTIME_INCOMPATIBLE &&
        (!newest || runtime->driver_branch > newest->driver_branch))
      newest = runtime;
  return newest ? (DeadlineLatestRuntime){newest, nullptr} : latest;
}
