/* Compute capabilities, CUDA toolkits, driver branches and JetPack releases. */
#ifndef ACCEL_CATALOG_CUDA_H
#define ACCEL_CATALOG_CUDA_H

#include "catalog/catalog.h"

typedef struct {
  const char *id; /* "8.6" */
  int capability; /* 86 */
  const char *architecture;
  int cores_per_multiprocessor;
  Version first_toolkit;                 /* the first toolkit that can target it */
  Version last_toolkit;                  /* empty while it is supported */
  Version first_arch_specific_toolkit;   /* for its `a` target; empty if it has none */
  Version first_family_specific_toolkit; /* for its `f` target; empty if it has none */
  int last_driver_branch;                /* 0 while it is supported */
  bool requires_exact_cubin; /* runs only its own cubins, which run on no other capability */
  Version min_cuda_for_shared_cubins; /* from this CUDA level, it runs cubins of the same major
                                         version */
  int alias_capability; /* the same chip's capability in other toolkits: 101 and 110 */
  NameList sources;
} CudaCapability;
typedef LIST_OF(CudaCapability) CudaCapabilityList;

/* A feature that a workload may list in `needs`. */
typedef struct {
  const char *id; /* "bf16" */
  int min_capability;
  bool requires_target_suffix; /* only code built for an `a` or `f` target can use it */
  NameList sources;
} CudaFeature;
typedef LIST_OF(CudaFeature) CudaFeatureList;

typedef struct {
  const char *id; /* "12.8" */
  Version version;
  Version
      bundled_driver; /* shipped with its first release; only a branch if the release is unknown */
  Version bundled_windows_driver;
  Version min_compatible_driver; /* the minimum under minor-version compatibility, from CUDA 11 */
  Version min_compatible_windows_driver;
  Version ptx_isa_version;
  Uncertainty uncertainty;
  NameList sources;
} CudaToolkit;
typedef LIST_OF(CudaToolkit) CudaToolkitList;

typedef struct {
  const char *id;                /* "r580" */
  int number;                    /* 580 */
  Version cuda;                  /* the CUDA level that it reports */
  bool supports_compressed_code; /* it loads code built with nvcc's --compress-mode */
  Uncertainty uncertainty;
  NameList sources;
} DriverBranch;
typedef LIST_OF(DriverBranch) DriverBranchList;

typedef struct {
  const char *id; /* "5.0.2" */
  Version version;
  Version l4t;
  Version cuda;
  Version max_upgrade_cuda; /* the highest CUDA level available through NVIDIA's upgrade packages */
  NameList chip_ids;
  Uncertainty uncertainty;
  NameList sources;
} JetPack;
typedef LIST_OF(JetPack) JetPackList;

/* A name that TORCH_CUDA_ARCH_LIST accepts. */
typedef struct {
  const char *id;        /* "Ampere", "Ampere+Tegra" */
  const char *arch_list; /* "8.0;8.6+PTX" */
  NameList sources;
} TorchArchAlias;
typedef LIST_OF(TorchArchAlias) TorchArchAliasList;

/* Built-in lists are ordered from oldest to newest. Records from a catalog file follow, in file
 * order. */
CudaCapabilityList catalog_get_capabilities(Catalog *catalog);
const CudaCapability *catalog_find_capability(Catalog *catalog, int capability);

CudaFeatureList catalog_get_features(Catalog *catalog);

CudaToolkitList catalog_get_toolkits(Catalog *catalog);
/* Matches by major and minor version: 12.8.1 finds 12.8. */
const CudaToolkit *catalog_find_toolkit(Catalog *catalog, Version version);

DriverBranchList catalog_get_driver_branches(Catalog *catalog);
/* Returns the newest branch at or below `driver_major`: the Windows driver 573.48 belongs to R570.
 */
const DriverBranch *catalog_find_driver_branch(Catalog *catalog, int driver_major);

JetPackList catalog_get_jetpacks(Catalog *catalog);
/* Returns the newest release at or below `version` with the same major version: 5.1.5 finds 5.1.4.
 */
const JetPack *catalog_find_jetpack(Catalog *catalog, Version version);
const JetPack *catalog_find_jetpack_by_l4t(Catalog *catalog, Version l4t);
/* Returns whether `version` names `jetpack`. A major version alone names each of its releases. */
bool jetpack_matches_version(Catalog *catalog, const JetPack *jetpack, Version version);

TorchArchAliasList catalog_get_torch_arch_aliases(Catalog *catalog);
const TorchArchAlias *catalog_find_torch_arch_alias(Catalog *catalog, const char *id);

#endif
