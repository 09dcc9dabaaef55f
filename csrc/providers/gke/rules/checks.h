/* Declarations shared by GKE's checks. Each file exports one RuleGroup, and pool.c orders the
 * groups. */
#ifndef ACCEL_PROVIDERS_GKE_RULES_CHECKS_H
#define ACCEL_PROVIDERS_GKE_RULES_CHECKS_H

#include "providers/gke/catalog.h"
#include "providers/gke/fields.h"
#include "rules/gpu_names.h"
#include "rules/pool_check.h"

enum {
  GKE_STAGE_SETUP,       /* Resolves the fields on which the checks of an accelerator depend. */
  GKE_STAGE_ACCELERATOR, /* Runs for each accelerator, or once if the pool has none. */
  GKE_STAGE_CPU_ONLY,    /* Replaces GKE_STAGE_ACCELERATOR for a CPU-only pool. */
  GKE_STAGE_POOL,        /* Skipped for a standalone accelerator. */
};

extern const RuleGroup gke_count_rules, gke_driver_rules, gke_fraction_rules, gke_gpu_rules,
    gke_image_rules, gke_machine_rules, gke_machine_size_rules, gke_node_rules, gke_sharing_rules,
    gke_version_rules, gke_zone_rules;
extern const RuleGroup gke_metadata_rules, gke_placement_rules, gke_provisioning_rules;
extern const RuleGroup gke_confidential_rules, gke_disk_rules, gke_networking_rules,
    gke_sandbox_rules, gke_secure_boot_rules;
extern const RuleGroup gke_resource_limit_rules;
/* Reported for a machine type and for a machine family. */
extern const Rule rule_gke_machine_mismatch;

/* Each member is nullptr or zero until a check has validated it. */
typedef struct {
  const GkeLimits *limits;
  const GkeMachine *machine; /* Explicit or selected automatically. */
  GkeMachine custom_machine; /* Storage for `machine` if it is a custom type. */
  const GkeImage *image;
  Version version;
  const Version *unmet_min_version; /* The highest minimum version that `version` does not meet. */
  const char *unmet_version_feature;

  /* State of the selected accelerator. */
  const GkeAccelerator *gpu_type;
  int gpu_count;
  const GkePartition *partition;
  SharingStrategy sharing;
  int client_count;
  DriverSelection driver_selection;
} GkeCheckState;

static inline GkeCheckState *gke_get_check_state(const PoolCheckContext *check) {
  return check->provider_state;
}

/* Returns the GPU type that is built into the pool's machine, or nullptr. */
static inline const GkeAccelerator *gke_get_built_in_gpu(const PoolCheckContext *check) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  return machine ? machine->built_in_accelerator : nullptr;
}

/* Returns the first accelerator type with `chip_id`, or nullptr. */
const GkeAccelerator *gke_find_gpu_type_by_chip(Catalog *catalog, const char *chip_id);

/* Compares `name` with the accelerator types that are available on the evaluation date. */
GpuNameMatcher gke_match_gpu_name(const PoolCheckContext *check, const char *name);

static inline bool gke_gpu_support_has_ended(const GkeAccelerator *gpu_type, Date date) {
  return gpu_type->removal_date && date >= gpu_type->removal_date;
}

void gke_check_resource_limits(RuleContext *context, const ResourceLimits *limits);
void gke_check_parent_gpu_limit(RuleContext *context, const Pool *pool, const Capacity *capacity,
                                int64_t *parent_gpu_count);

/* Reports the field `field_id` and returns false if the machine has a fractional GPU. `operation`
 * is "partitioned" or "shared". */
bool gke_check_gpu_is_divisible(PoolCheckContext *check, FieldId field_id, const char *operation);

/* Returns the entry of `min_versions` that the pool's version does not meet. Returns nullptr if
 * there is none, or if the pool has no version. */
const Version *gke_find_unmet_pool_version(const PoolCheckContext *check, VersionList min_versions);
/* Records that `feature` requires one of `min_versions`. GKE_STAGE_POOL reports the highest unmet
 * requirement. */
void gke_record_version_requirement(PoolCheckContext *check, VersionList min_versions,
                                    const char *feature);

/* Returns whether the reservation affinity is set to a value other than none. */
bool gke_pool_uses_reservation(const PoolCheckContext *check);

PoolDriver gke_resolve_driver(const PoolCheckContext *check);
accel_range gke_get_node_count_range(const PoolCheckContext *check);
/* Returns Capacity.zone_machine_count. */
accel_range gke_get_zone_node_count_range(const PoolCheckContext *check);

#endif
