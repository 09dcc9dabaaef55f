/* Callbacks through which `check --fix` sees the records and findings of a check. */
#ifndef ACCEL_OPERATIONS_OBSERVER_H
#define ACCEL_OPERATIONS_OBSERVER_H

#include "base/project_hooks.h"
#include "document/findings.h"
#include "mapping/record.h"

/* The arguments are valid only during a call. */
struct CheckObserver {
  /* Receives each pool, job and set of resource limits, with its findings so far. A job has none.
   * May be nullptr. */
  void (*receive_record)(void *data, Record record, const Finding *findings, size_t finding_count);
  /* Receives each unsuppressed finding, with a resolved location. */
  void (*receive_finding)(void *data, const Finding *finding);
  /* Is called last, with the hooks of the check's projects, which may be nullptr. */
  void (*finish)(void *data, const ProjectHooks *project_hooks);
  void *data;
};
typedef struct CheckObserver CheckObserver;

/* Reports `record`, whose findings start at `first_index`. `observer` may be nullptr. */
static inline void observer_notify_record(const CheckObserver *observer, Record record,
                                          const Findings *findings, size_t first_index) {
  if (!observer || !observer->receive_record) return;
  const size_t count = findings->count - first_index;
  observer->receive_record(observer->data, record, count ? &findings->items[first_index] : nullptr,
                           count);
}

#endif
