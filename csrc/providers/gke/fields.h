/* The fields of a node pool. */
#ifndef ACCEL_PROVIDERS_GKE_FIELDS_H
#define ACCEL_PROVIDERS_GKE_FIELDS_H

#include "model/pool.h"

#define GKE_NATIVE_SETTING_FLAGS (FLAG_METADATA | FLAG_SETTABLE_BY_EXTRA | FLAG_ZERO_IS_UNSET)

/* clang-format off */
#define GKE_FIELDS(X, COMMON)                                                                      \
  COMMON(MACHINE)                                                                                  \
  X(MACHINE_FAMILY, STRING, "machine family", 0)                                                   \
  COMMON(VCPUS_MIN)                                                                                \
  COMMON(RAM_MIN)                                                                                  \
  /* In the letter case of the input. */                                                           \
  X(IMAGE, STRING, "node image", FLAG_PROVISIONING | FLAG_CASE_INSENSITIVE)                        \
  X(VERSION, STRING, "GKE version", 0)                                                             \
  X(SPOT, BOOLEAN, "Spot", FLAG_PROVISIONING)                                                      \
  X(PREEMPTIBLE, BOOLEAN, "preemptible", FLAG_PROVISIONING | FLAG_SETTABLE_BY_EXTRA)               \
  X(FLEX_START, BOOLEAN, "Flex-start", FLAG_PROVISIONING)                                          \
  X(QUEUED_PROVISIONING, BOOLEAN, "queued provisioning",                                           \
    FLAG_PROVISIONING | FLAG_SETTABLE_BY_EXTRA)                                                    \
  /* NO_RESERVATION, ANY_RESERVATION or SPECIFIC_RESERVATION. */                                   \
  X(RESERVATION_AFFINITY, STRING, "reservation affinity",                                          \
    FLAG_PROVISIONING | FLAG_SETTABLE_BY_EXTRA)                                                    \
  X(RESERVATION_KEY, STRING, "reservation key", FLAG_SETTABLE_BY_EXTRA)                            \
  X(RESERVATION_NAMES, STRING_LIST, "reservation names",                                           \
    FLAG_PROVISIONING | FLAG_SETTABLE_BY_EXTRA)                                                    \
  X(ZONES, STRING_LIST, "zones", FLAG_PROVISIONING | FLAG_INHERITED)                               \
  /* The input has the pool's cluster, which has no node locations. */                             \
  X(CLUSTER_OMITS_ZONES, BOOLEAN, "default zones", FLAG_METADATA)                                  \
  /* Nodes are created in any one of the zones, not in each. */                                    \
  X(ZONES_ARE_ALTERNATIVES, BOOLEAN, "alternative zones", FLAG_METADATA)                           \
  X(INITIAL_NODES, INTEGER, "nodes per zone",                                                      \
    FLAG_PROVISIONING | FLAG_SETTABLE_BY_EXTRA | FLAG_ZERO_IS_UNSET)                               \
  X(AUTOSCALING, BOOLEAN, "autoscaling", FLAG_PROVISIONING)                                        \
  FIELD_RANGE(X, ZONE_NODES, "nodes per zone", FLAG_PROVISIONING | FLAG_ZERO_IS_UNSET,             \
              FLAG_PROVISIONING | FLAG_ZERO_IS_UNSET)                                              \
  FIELD_RANGE(X, TOTAL_NODES, "nodes", FLAG_PROVISIONING | FLAG_ZERO_IS_UNSET,                     \
              FLAG_PROVISIONING | FLAG_ZERO_IS_UNSET)                                              \
  COMMON(LABELS)                                                                                   \
  COMMON(TAINTS)                                                                                   \
  X(DISK_TYPE, STRING, "boot disk type", FLAG_PROVISIONING)                                        \
  /* In GB. */                                                                                     \
  X(DISK_SIZE, INTEGER, "boot disk size", FLAG_PROVISIONING)                                       \
  X(SERVICE_ACCOUNT, STRING, "service account", 0)                                                 \
  X(SCOPES, STRING_LIST, "OAuth scopes", FLAG_SETTABLE_BY_EXTRA)                                   \
  X(GPU_DIRECT, STRING, "GPUDirect strategy",                                                      \
    FLAG_PROVISIONING | FLAG_SETTABLE_BY_EXTRA | FLAG_GPU_ONLY)                                    \
  /* BALANCED or ANY. */                                                                           \
  X(LOCATION_POLICY, STRING, "location policy", FLAG_SETTABLE_BY_EXTRA)                            \
  X(AUTO_REPAIR, BOOLEAN, "auto-repair", FLAG_SETTABLE_BY_EXTRA | FLAG_DEFAULTS_TO_TRUE)           \
  /* SURGE, BLUE_GREEN or SHORT_LIVED. */                                                          \
  X(UPGRADE_STRATEGY, STRING, "upgrade strategy", FLAG_SETTABLE_BY_EXTRA)                          \
  X(MAX_SURGE, INTEGER, "maximum surge", FLAG_SETTABLE_BY_EXTRA)                                   \
  X(MAX_UNAVAILABLE, INTEGER, "maximum unavailable nodes", FLAG_SETTABLE_BY_EXTRA)                 \
  /* As the input has it; a valid one is a number of seconds, such as "3600s". */                  \
  X(MAX_RUN_DURATION, STRING, "maximum run duration", FLAG_SETTABLE_BY_EXTRA)                      \
  /* COMPACT. */                                                                                   \
  X(PLACEMENT_TYPE, STRING, "placement type", FLAG_SETTABLE_BY_EXTRA)                              \
  X(PLACEMENT_POLICY, STRING, "placement policy", FLAG_SETTABLE_BY_EXTRA)                          \
  /* One for each Local SSD mode. For the last two, 0 selects a machine's bundled disks. */        \
  X(SCSI_SSD_COUNT, INTEGER, "Local SSD count", FLAG_SETTABLE_BY_EXTRA | FLAG_ZERO_IS_UNSET)       \
  X(EPHEMERAL_SSD_COUNT, INTEGER, "ephemeral storage Local SSD count", FLAG_SETTABLE_BY_EXTRA)     \
  X(BLOCK_SSD_COUNT, INTEGER, "raw block Local SSD count", FLAG_SETTABLE_BY_EXTRA)                 \
  /* The beta API's predecessor of EPHEMERAL_SSD_COUNT. It is read, and never written. */          \
  X(BETA_SSD_COUNT, INTEGER, "beta ephemeral storage Local SSD count",                             \
    FLAG_SETTABLE_BY_EXTRA | FLAG_ZERO_IS_UNSET)                                                   \
  X(CONFIDENTIAL, BOOLEAN, "confidential nodes", FLAG_SETTABLE_BY_EXTRA)                           \
  /* SEV, SEV_SNP or TDX. */                                                                       \
  X(CONFIDENTIAL_TYPE, STRING, "confidential node type", FLAG_SETTABLE_BY_EXTRA)                   \
  /* GVISOR. */                                                                                    \
  X(SANDBOX, STRING, "sandbox", FLAG_SETTABLE_BY_EXTRA)                                            \
  X(SECURE_BOOT, BOOLEAN, "Secure Boot", FLAG_SETTABLE_BY_EXTRA)                                   \
  X(INTEGRITY_MONITORING, BOOLEAN, "integrity monitoring",                                         \
    FLAG_SETTABLE_BY_EXTRA | FLAG_DEFAULTS_TO_TRUE)                                                \
  X(GVNIC, BOOLEAN, "gVNIC", FLAG_SETTABLE_BY_EXTRA)                                               \
  X(FAST_SOCKET, BOOLEAN, "Fast Socket", FLAG_SETTABLE_BY_EXTRA)                                   \
  /* A list of {network, subnetwork}. An item or a member may be unknown. */                       \
  X(ADDITIONAL_NETWORKS, DATA, "additional networks", FLAG_SETTABLE_BY_EXTRA)                      \
  X(NAME_PREFIX, STRING, "name prefix", FLAG_SETTABLE_BY_EXTRA)                                    \
  /* These four describe the cluster, and are absent unless the input shows it. */                 \
  X(IS_DEFAULT_POOL, BOOLEAN, "default pool", FLAG_METADATA)                                       \
  X(CLUSTER_CONFIDENTIAL_TYPE, STRING, "cluster's confidential node type", FLAG_METADATA)          \
  X(DATAPLANE_V2, BOOLEAN, "Dataplane V2", FLAG_METADATA)                                          \
  X(MULTI_NETWORKING, BOOLEAN, "multi-networking", FLAG_METADATA)                                  \
  /* These describe only the Kubernetes nodes. Rendering treats their keys as native settings. */  \
  X(MAX_PODS, INTEGER, "maximum Pods per node", GKE_NATIVE_SETTING_FLAGS)                          \
  X(THREADS_PER_CORE, INTEGER, "threads per core", GKE_NATIVE_SETTING_FLAGS)                       \
  X(RESERVED_MILLICORES, INTEGER, "reserved CPU", GKE_NATIVE_SETTING_FLAGS)                        \
  X(RESERVED_MIB, INTEGER, "reserved memory", GKE_NATIVE_SETTING_FLAGS)                            \
  X(HUGEPAGE_2M_COUNT, INTEGER, "2 MiB huge pages", GKE_NATIVE_SETTING_FLAGS)                      \
  X(HUGEPAGE_1G_COUNT, INTEGER, "1 GiB huge pages", GKE_NATIVE_SETTING_FLAGS)                      \
  /* ARM or NONE. */                                                                               \
  X(ARCH_TAINT_BEHAVIOR, STRING, "architecture taint", GKE_NATIVE_SETTING_FLAGS)                   \
  /* The labels, as a map, and the taint that a module adds to those of its input. */              \
  X(IMPLICIT_LABELS, DATA, "module's labels", FLAG_METADATA)                                       \
  X(HAS_GPU_TAINT, BOOLEAN, "module's GPU taint", FLAG_METADATA)                                   \
  /* GKE creates the pool from a ComputeClass, and selects its name and its size. */               \
  X(IS_AUTO_CREATED, BOOLEAN, "auto-created", FLAG_METADATA)                                       \
  /* Its ComputeClass lets only an Autopilot cluster create it. */                                 \
  X(LACKS_AUTO_CREATION, BOOLEAN, "no auto-creation", FLAG_METADATA)                               \
  /* The input is GKE's description of an existing pool, with the values that GKE has added. */    \
  X(IS_DEPLOYED, BOOLEAN, "deployed", FLAG_METADATA)                                               \
  /* Each accelerator block has a count of 0, which unlike omitting them removes the GPUs. */      \
  X(HAS_ZERO_GPU_COUNT, BOOLEAN, "GPU count of 0", FLAG_METADATA)                                  \
  X(CLUSTER, STRING, "cluster", FLAG_INHERITED)                                                    \
  X(LOCATION, STRING, "location", FLAG_INHERITED)                                                  \
  X(PROJECT, STRING, "project", FLAG_INHERITED)
/* clang-format on */

PROVIDER_FIELD_IDS(GKE, GKE_FIELDS);

constexpr FieldSet GKE_AUTOSCALING_BOUND_FIELDS =
    FIELD(ZONE_NODES_MIN) | FIELD(ZONE_NODES_MAX) | FIELD(TOTAL_NODES_MIN) | FIELD(TOTAL_NODES_MAX);
constexpr FieldSet GKE_LOCAL_SSD_FIELDS = FIELD(SCSI_SSD_COUNT) | FIELD(EPHEMERAL_SSD_COUNT) |
                                          FIELD(BLOCK_SSD_COUNT) | FIELD(BETA_SSD_COUNT);
/* The fields from LOCATION_POLICY to MULTI_NETWORKING, none of which affects capacity. */
constexpr FieldSet GKE_NODE_SETTING_FIELDS =
    (FIELD(MULTI_NETWORKING) << 1) - FIELD(LOCATION_POLICY);
/* The fields from MAX_PODS to HAS_GPU_TAINT, which only scheduling uses. */
constexpr FieldSet GKE_SCHEDULING_FIELDS = (FIELD(HAS_GPU_TAINT) << 1) - FIELD(MAX_PODS);

/* GKE requires such a pool to autoscale from 0 initial nodes, and to decline reservations. An
 * unknown setting counts as false. */
static inline bool gke_pool_is_flex_start_or_queued(const Pool *pool) {
  return pool->fields[FIELD_FLEX_START].boolean || pool->fields[FIELD_QUEUED_PROVISIONING].boolean;
}

#endif
