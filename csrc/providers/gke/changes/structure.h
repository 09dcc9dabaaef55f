/* Replacements that follow from the structure of Terraform source rather than from its values. */
#ifndef ACCEL_PROVIDERS_GKE_CHANGES_STRUCTURE_H
#define ACCEL_PROVIDERS_GKE_CHANGES_STRUCTURE_H

#include "providers/gke/changes/deployer.h"

/* Appends a change for each block or module key whose mere addition or removal replaces the pool,
 * unless a changed field already accounts for it. */
void gke_add_structural_changes(const GkeDeployer *deployer);

/* Decides whether the change to a pool that its cluster declares replaces that cluster. */
void gke_classify_inline_pool(const GkeDeployer *deployer);

#endif
