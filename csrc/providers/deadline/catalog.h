/* Catalog data for Deadline Cloud's service-managed fleets. Lookups parse no other section. */
#ifndef ACCEL_PROVIDERS_DEADLINE_CATALOG_H
#define ACCEL_PROVIDERS_DEADLINE_CATALOG_H

#include "catalog/catalog.h"

typedef struct {
  const char *id; /* Deadline Cloud's name: "rtx-pro-server-6000" */
  const char *chip_id;
  int memory_gb;  /* nominal */
  int memory_mib; /* as EC2 lists it */
  AvailabilityPeriod period;
  NameList sources;
} DeadlineAccelerator;
typedef LIST_OF(DeadlineAccelerator) DeadlineAcceleratorList;

/* A runtime's support for one accelerator. */
typedef struct {
  const char *id;            /* the accelerator id */
  AvailabilityPeriod period; /* set only if narrower than the runtime's and the accelerator's */
  Uncertainty
      pinned_uncertainty; /* applies if the runtime is pinned; support as `latest` is certain */
} DeadlineRuntimeSupport;
typedef LIST_OF(DeadlineRuntimeSupport) DeadlineRuntimeSupportList;

typedef struct {
  const char *id;       /* "grid:r580" */
  int driver_branch;    /* 580 */
  Version linux_driver; /* a release observed on Linux workers; others of the branch are possible */
  Version windows_driver;
  AvailabilityPeriod period; /* `removal_date` is the withdrawal date that AWS announced */
  Date latest_since; /* the first and last dates on which a source resolves `latest` to this runtime
                      */
  Date latest_until;
  DeadlineRuntimeSupportList supported_accelerators;
  NameList sources;
} DeadlineRuntime;
typedef LIST_OF(DeadlineRuntime) DeadlineRuntimeList;

typedef struct {
  const char *id; /* "g6" */
  const char *accelerator_id;
  const DeadlineAccelerator *accelerator; /* never nullptr */
  bool has_arm_cpu;
  AvailabilityPeriod period; /* set only if it was added after its accelerator */
  NameList sources;          /* also apply to the family's instance types */
} DeadlineFamily;
typedef LIST_OF(DeadlineFamily) DeadlineFamilyList;

typedef struct {
  const char *id; /* "g6.xlarge" */
  const char *family_id;
  const DeadlineFamily *family; /* never nullptr */
  int gpu_count;                /* 1 for a fractional GPU, although EC2 reports 0 */
  int fraction_denominator;     /* 8 for an eighth of a GPU; 0 for whole GPUs */
  int fractional_gpu_memory_mib;
  int vcpus;
  int ram_mib;
  Uncertainty
      launch_uncertainty; /* whether a fleet can launch this type is unconfirmed or disputed */
} DeadlineInstance;
typedef LIST_OF(DeadlineInstance) DeadlineInstanceList;

typedef struct {
  int max_count;
  int max_key_length;
  int min_value_length;
  int max_value_length;
} DeadlineTagLimits;

typedef struct {
  const char *spot_quota_code; /* Service Quotas codes, for GPUs in a Region */
  const char *on_demand_quota_code;
  int default_quota;
  int min_vcpus; /* this and the next two members are the API's bounds on ranges */
  int max_vcpus;
  int min_ram_mib;
  int default_volume_size_gib; /* the defaults and the bounds of the root volume */
  int default_volume_iops;
  int default_volume_throughput_mib;
  int min_volume_iops;
  int max_volume_iops;
  int min_volume_throughput_mib;
  int max_volume_throughput_mib;
  int max_name_length; /* in characters, as are all lengths */
  int max_description_length;
  int max_capabilities;      /* applies to amounts and to attributes separately */
  int max_capability_length; /* of a name, and of an attribute's value */
  int max_attribute_values;
  DeadlineTagLimits api_tags;
  DeadlineTagLimits resource_tags;   /* in the schema of CloudFormation and the awscc provider */
  NameList unsupported_gpu_families; /* "p5": EC2 families with GPUs that no fleet can select */
  NameList sources;
} DeadlineLimits;

const DeadlineLimits *catalog_get_deadline_limits(Catalog *catalog);

DeadlineAcceleratorList catalog_get_deadline_accelerators(Catalog *catalog);
const DeadlineAccelerator *catalog_find_deadline_accelerator(Catalog *catalog, const char *id);

/* Returns the runtimes, the built-in ones from newest to oldest. `latest` is not included. */
DeadlineRuntimeList catalog_get_deadline_runtimes(Catalog *catalog);
const DeadlineRuntime *catalog_find_deadline_runtime(Catalog *catalog, const char *id);

/* Returns nullptr if `runtime` never supported the accelerator. */
const DeadlineRuntimeSupport *deadline_runtime_find_support(const DeadlineRuntime *runtime,
                                                            const char *accelerator_id);

DeadlineFamilyList catalog_get_deadline_families(Catalog *catalog);

/* Returns the instance types, ordered by family and then by ascending size. */
DeadlineInstanceList catalog_get_deadline_instances(Catalog *catalog);
const DeadlineInstance *catalog_find_deadline_instance(Catalog *catalog, const char *id);

#endif
