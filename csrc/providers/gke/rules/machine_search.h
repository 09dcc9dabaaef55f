/* Finds the machine types that support an accelerator type. */
#ifndef ACCEL_PROVIDERS_GKE_RULES_MACHINE_SEARCH_H
#define ACCEL_PROVIDERS_GKE_RULES_MACHINE_SEARCH_H

#include "providers/gke/catalog.h"
#include "rules/pool_check.h"

/* Returns false if `gpu_type` exists only as the built-in GPU of a machine series. */
bool gke_gpu_is_attachable(const GkeAccelerator *gpu_type);
bool gke_machine_supports_gpu(const GkeMachine *machine, const GkeAccelerator *gpu_type);
/* Returns whether `machine_name` starts with `family`, a prefix of whole components such as "n1" or
 * "n1-highmem". */
bool gke_machine_is_in_family(const char *machine_name, const char *family);
/* Returns whether `machine` is within the limits of `attachment` in every zone. */
bool gke_machine_fits_in_all_zones(const GkeMachine *machine,
                                   const GkeAttachmentLimits *attachment);
/* Returns whether `machine` has, or in every zone accepts, `gpu_count` whole GPUs of `gpu_type`. */
bool gke_machine_has_whole_gpus(const GkeMachine *machine, const GkeAccelerator *gpu_type,
                                int gpu_count);
/* Returns the numbers of GPUs of `gpu_type` that a machine can have. */
GpuCountSet gke_get_available_gpu_counts(const PoolCheckContext *check,
                                         const GkeAccelerator *gpu_type);

/* Returns the vCPU count of the pool's machine. If the catalog lacks the machine, that is the first
 * numeric component of its name. */
int gke_get_requested_vcpus(const PoolCheckContext *check);
/* Among the machines with `gpu_count` whole GPUs of the selected type, returns the smallest with at
 * least `vcpus`, otherwise the largest. `family` may be nullptr. */
const GkeMachine *gke_find_closest_machine(const PoolCheckContext *check, int gpu_count, int vcpus,
                                           const char *family);
/* Like gke_find_closest_machine, among the machines with at least `min_ram_mib`. */
const GkeMachine *gke_find_closest_machine_with_ram(const PoolCheckContext *check, int gpu_count,
                                                    int64_t vcpus, int64_t min_ram_mib,
                                                    const char *family);
/* Returns a machine for the selected accelerator, close in size to the specified one, or nullptr.
 */
const GkeMachine *gke_find_suggested_machine(const PoolCheckContext *check);
/* Returns a hint that names that machine. */
const char *gke_format_machine_hint(const PoolCheckContext *check);

#endif
