/* How GKE recreates the nodes of a pool. */
#ifndef ACCEL_PROVIDERS_GKE_REGIONS_UPGRADE_H
#define ACCEL_PROVIDERS_GKE_REGIONS_UPGRADE_H

#include "rules/regions.h"

/* Implements ProviderRegions.get_node_upgrade. */
NodeUpgrade gke_get_node_upgrade(const Pool *pool, FieldSet changed_fields);

#endif
