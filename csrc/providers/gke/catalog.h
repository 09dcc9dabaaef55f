/* Catalog data for Google Kubernetes Engine. These lookups parse no other section. */
#ifndef ACCEL_PROVIDERS_GKE_CATALOG_H
#define ACCEL_PROVIDERS_GKE_CATALOG_H

#include "catalog/catalog.h"
#include "providers/gke/schedule/catalog.h"

/* A `min_versions` list contains the minimum GKE version for each minor version that has one,
 * oldest first. Evaluate it with gke_find_unmet_min_version. */

/* A GPU count that can be attached to a general-purpose machine, and the maximum size of that
 * machine. */
typedef struct {
  const char *id;
  int gpu_count;
  int max_vcpus;
  int max_ram_mib;
  int max_undisputed_vcpus; /* set if sources or zones differ: more vCPUs, up to max_vcpus, are
                               disputed */
  Uncertainty ram_uncertainty;
} GkeAttachmentLimits;
typedef LIST_OF(GkeAttachmentLimits) GkeAttachmentLimitsList;

/* Parses the `id` of a record that is keyed by GPU count. Returns an error message, or nullptr. */
const char *gke_parse_gpu_count_id(const char *id, int *gpu_count);

typedef struct {
  const char *id;             /* GKE's name: "1g.24gb.gfx" */
  const char *nvidia_profile; /* NVIDIA's name, if it differs: "1g.24gb+gfx" */
  int count_per_gpu;
  VersionList min_versions; /* overrides the accelerator's partition_min_versions */
  bool lacks_autoscaling;   /* documented, but unknown to GKE's autoscaler */
} GkePartition;
typedef LIST_OF(GkePartition) GkePartitionList;

typedef struct GkeAccelerator {
  const char *id; /* "nvidia-l4" */
  const char *chip_id;
  int memory_gb; /* nominal */
  const char *base_type_id;
  /* The type whose machines and attachments apply: the type itself, except for a -vws type. */
  const struct GkeAccelerator *base_type;
  GkeAttachmentLimitsList attachments; /* empty for a type that has only fixed machine shapes */
  GkePartitionList partitions;
  VersionList partition_min_versions;
  bool mig_disables_gpudirect;
  int max_mps_clients; /* set if below the general limit */
  int ubuntu_min_driver_branch;
  int ubuntu_driver_branch_override; /* set if Ubuntu's default differs from the release's */
  bool needs_manual_ubuntu_driver;
  VersionList ubuntu_min_versions;
  VersionList ubuntu_default_driver_min_versions;
  VersionList sandbox_min_versions; /* empty unless Google lists the type for GKE Sandbox */
  bool lacks_sandbox;               /* Google excludes the type from GKE Sandbox */
  Date removal_date;                /* the first date on which it is unavailable */
  Uncertainty support_uncertainty;  /* whether GKE accepts this type is unconfirmed or disputed */
  NameList sources;
} GkeAccelerator;
typedef LIST_OF(GkeAccelerator) GkeAcceleratorList;

typedef struct {
  const char *id;       /* "g2", "n1", "a3-ultra" */
  bool can_attach_gpus; /* accepts the GPU types that have attachments */
  bool has_arm_cpu;
  NameList custom_machine_prefixes; /* "g2-custom-", followed by VCPUS-MIB */
  int min_ram_mib_per_vcpu;         /* for a custom machine in a series with attachable GPUs */
  int max_ram_mib_per_vcpu;
  bool lacks_compact_placement;     /* unless the pool names a placement policy */
  bool supports_compact_flex_start; /* Cluster Toolkit combines compact placement with Flex-start */
  bool needs_workload_policy;       /* each of Google's examples names one */
  int max_compact_node_count;       /* the autoscaler's limit, if it is below the documented one */
  IntList local_ssd_counts;         /* for the machines that list none */
  bool has_bundled_local_ssds;      /* the API rejects any other count than the machine's */
  int local_ssd_gib;                /* set if one disk differs from the general size */
  NameList boot_disk_types;
  NameList disputed_boot_disk_types;
  NameList sources; /* also apply to the machines of the series */
} GkeSeries;
typedef LIST_OF(GkeSeries) GkeSeriesList;

typedef enum {
  GKE_PROVISIONING_ANY,
  GKE_PROVISIONING_SPOT_OR_FLEX, /* only as Spot or Flex-start */
  GKE_PROVISIONING_NO_ON_DEMAND, /* as Spot or Flex-start, or from a reservation */
  GKE_PROVISIONING_RESERVATION_ONLY,
} GkeProvisioning;

typedef struct {
  const char *id;
  NameList aliases; /* the -nolssd variants */
  const char *series_id;
  const GkeSeries *series; /* never nullptr */
  const char *built_in_accelerator_id;
  const GkeAccelerator *built_in_accelerator; /* nullptr for a machine with attachable GPUs */
  int gpu_count;            /* the count to configure, which is 1 for a fractional GPU */
  int fraction_denominator; /* 8 for an eighth of a GPU; 0 for whole GPUs */
  int vcpus;
  int ram_mib;
  int min_custom_ram_mib; /* RAM range of a custom machine with this vCPU count */
  int max_custom_ram_mib;
  IntList local_ssd_counts;
  bool may_default_to_local_ssds; /* for ephemeral storage, although its series bundles none */
  const char *confidential_type;  /* "TDX"; nullptr if it cannot be a confidential node */
  VersionList confidential_min_versions;
  int additional_network_count; /* for GPUDirect */
  const char *tcpx_protocol;    /* "TCPX" or "TCPXO"; nullptr for RDMA */
  int max_node_count;           /* per pool, according to Google's examples */
  GkeProvisioning
      required_provisioning; /* from a secondary source, so a violation is at most a warning */
  VersionList min_versions;
  NameList sources; /* in addition to those of its series */
} GkeMachine;
typedef LIST_OF(GkeMachine) GkeMachineList;

typedef struct {
  const char *id; /* in upper case: "COS_CONTAINERD" */
  bool supports_gpus;
  bool is_ubuntu; /* the ubuntu_ members of GkeAccelerator apply */
  bool supports_fractional_gpus;
  bool supports_sandbox;
  bool supports_latest_driver;
  bool supports_specific_driver;
  NameList sources;
} GkeImage;
typedef LIST_OF(GkeImage) GkeImageList;

/* The driver branches of one GKE minor version. Each list is ordered from oldest to newest. */
typedef struct {
  const char *id; /* "1.32" */
  Version version;
  int default_driver_branch; /* on Container-Optimized OS */
  int latest_driver_branch;  /* also on Container-Optimized OS; inferred as the highest available */
  IntList ubuntu_driver_branches; /* the default branch is one of these */
  Uncertainty uncertainty; /* Google's table omits it, so each branch is a probable minimum */
  NameList sources;
} GkeRelease;
typedef LIST_OF(GkeRelease) GkeReleaseList;

typedef struct {
  const char *default_machine;
  const char *default_image;
  NameList non_gpu_series; /* "e2", "n2" */
  NameList non_gpu_arm_series;
  int min_clients;
  int max_clients;
  VersionList time_sharing_min_versions;
  VersionList mps_min_versions;
  VersionList driver_field_min_versions;            /* for requesting a driver */
  VersionList implicit_driver_min_versions;         /* for an unset driver to mean DEFAULT */
  VersionList auto_provisioned_driver_min_versions; /* the same, for auto-provisioned nodes */
  NameList sources;
} GkeLimits;

/* Limits on a pool's provisioning model, placement and metadata. */
typedef struct {
  VersionList flex_start_min_versions;
  Date affinity_required_until; /* the last known rejection of Flex-start without an affinity */
  int min_flex_start_seconds;
  int max_flex_start_seconds;
  int min_run_seconds;
  int max_run_seconds;
  int max_compact_node_count;
  int max_name_length;
  int max_name_prefix_length;
  NameList reserved_keys; /* of labels and taints */
  NameList sources;
} GkePoolLimits;

const GkeLimits *catalog_get_gke_limits(Catalog *catalog);

/* Limits on a node's boot disk and security features. */
typedef struct {
  int min_image_gb; /* the size of the current node image */
  int max_image_gb; /* the size of the largest known GPU node image */
  VersionList confidential_min_versions;
  VersionList confidential_driver_min_versions; /* for automatic driver installation */
  NameList sources;
} GkeNodeLimits;

const GkeNodeLimits *catalog_get_gke_node_limits(Catalog *catalog);
const GkePoolLimits *catalog_get_gke_pool_limits(Catalog *catalog);
const GkeReservations *catalog_get_gke_reservations(Catalog *catalog);

GkeAcceleratorList catalog_get_gke_accelerators(Catalog *catalog);
const GkeAccelerator *catalog_find_gke_accelerator(Catalog *catalog, const char *id);
const GkeAttachmentLimits *gke_find_attachment_limits(const GkeAccelerator *accelerator,
                                                      int64_t gpu_count);
const GkePartition *gke_find_partition(const GkeAccelerator *accelerator, const char *id);

GkeSeriesList catalog_get_gke_series(Catalog *catalog);

GkeMachineList catalog_get_gke_machines(Catalog *catalog);
/* Finds a predefined machine by id or alias. */
const GkeMachine *catalog_find_gke_machine(Catalog *catalog, const char *name);

/* Parses VCPUS-MIB, with an optional "-ext" suffix for extended memory, into the size of `machine`.
 * `text` may be nullptr. */
bool gke_parse_custom_size(const char *text, GkeMachine *machine);

/* Parses a custom machine name such as custom-48-184320 or g2-custom-4-32768 into `machine`, whose
 * id is then `name`. In a series of fixed shapes, `machine` gets the GPUs and the custom RAM range
 * of the shape with the same vCPU count, or no accelerator if there is no such shape. Returns false
 * for any other name. */
bool catalog_parse_gke_custom_machine(Catalog *catalog, const char *name, GkeMachine *machine);

/* Returns the predefined machine `name`, or `custom_machine` after parsing `name` into it, or
 * nullptr. */
const GkeMachine *catalog_find_or_parse_gke_machine(Catalog *catalog, const char *name,
                                                    GkeMachine *custom_machine);

/* Returns whether GPUs can be attached to the machine type `name`. */
bool gke_machine_can_attach_gpus(Catalog *catalog, const char *name);
/* Returns whether the machine type `name` has built-in GPUs, or belongs to an accelerator-optimised
 * series (A2, G2 and later) and so would have them if it existed. */
bool gke_machine_implies_gpus(Catalog *catalog, const char *name);

GkeImageList catalog_get_gke_images(Catalog *catalog);
/* Matches `id` case-insensitively. */
const GkeImage *catalog_find_gke_image(Catalog *catalog, const char *id);

GkeReleaseList catalog_get_gke_releases(Catalog *catalog);
/* Matches by major and minor version. */
const GkeRelease *catalog_find_gke_release(Catalog *catalog, Version version);

/* Returns the entry of `min_versions` that `version` does not satisfy, or nullptr. A version with
 * fewer parts ("1.32") means the newest release with that prefix. */
const Version *gke_find_unmet_min_version(VersionList min_versions, Version version);

#endif
