/* Compute Engine's list prices. Each section is loaded only by a pool that needs one of its rates.
 */
#ifndef ACCEL_PROVIDERS_GKE_PRICES_CATALOG_H
#define ACCEL_PROVIDERS_GKE_PRICES_CATALOG_H

#include "catalog/prices.h"

/* A predefined machine type without GPUs that costs the sum of its vCPUs and its RAM. */
typedef struct {
  const char *id;
  int vcpus;
  int ram_mib;
} GkeMachineSize;

/* The rates of GPU machines, of N1 and of Local SSDs; and those of the other series. */
extern const CatalogSection gke_gpu_price_section, gke_cpu_price_section;

const GkeMachineSize *catalog_find_gke_machine_size(Catalog *catalog, const char *id);
/* Returns whether the rate "local-ssd" applies to the disks that a machine of `series_id` adds. */
bool catalog_has_gke_standard_local_ssd(Catalog *catalog, const char *series_id);

#endif
