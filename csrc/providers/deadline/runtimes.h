/* Runtime availability and compatibility on a given date, and the resolution of `latest`. */
#ifndef ACCEL_PROVIDERS_DEADLINE_RUNTIMES_H
#define ACCEL_PROVIDERS_DEADLINE_RUNTIMES_H

#include "base/strings.h"
#include "providers/deadline/catalog.h"

typedef ARRAY(const DeadlineAccelerator *) DeadlineAcceleratorArray;

typedef enum {
  RUNTIME_COMPATIBLE,
  RUNTIME_POSSIBLY_COMPATIBLE, /* The sources differ, or none covers the date. */
  RUNTIME_INCOMPATIBLE,
} RuntimeCompatibility;

/* Returns the compatibility of `runtime` with `gpu` on `date`, ignoring whether `runtime` itself is
 * available. */
RuntimeCompatibility deadline_get_runtime_compatibility(const DeadlineRuntime *runtime,
                                                        const DeadlineAccelerator *gpu, Date date);

/* Returns the ids of the runtimes that are confirmed to be available on `date` and to support all
 * of `gpus`, in catalog order. */
StringList deadline_list_usable_runtimes(Arena *arena, Catalog *catalog, Date date,
                                         const DeadlineAcceleratorArray *gpus);

/* Returns whether the runtime `name` is `latest`, which is also the default for nullptr. */
static inline bool deadline_is_latest_alias(const char *name) {
  return !name || string_equal(name, "latest");
}

/* The resolution of `latest`, or of an unset runtime, on a given date. */
typedef struct {
  const DeadlineRuntime *runtime; /* the last runtime that a source confirms as `latest` by that
                                     date, otherwise the earliest */
  const DeadlineRuntime
      *possible_successor; /* if set, `latest` may already be any runtime up to this one */
} DeadlineLatestRuntime;

/* Resolves `latest` on `date` for a fleet that selects `gpus`, which may be empty. */
DeadlineLatestRuntime deadline_resolve_latest(Catalog *catalog, Date date,
                                              const DeadlineAcceleratorArray *gpus);

#endif
