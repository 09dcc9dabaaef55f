/* The resources of the google provider that contain node pools. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_RESOURCES_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_RESOURCES_H

#include "dialects/terraform/resource.h"
#include "providers/gke/provider.h"

/* The google provider uses nested blocks, and omits zero values. */
#define GKE_TERRAFORM_DIALECT                                                                      \
  TERRAFORM_DIALECT, .provider = &gke_provider, .uses_terraform_blocks = true,                     \
      .treats_zero_as_unset = true

extern const TerraformResourceType gke_node_pool_resource_type, gke_cluster_resource_type;
/* The dialect of a google_container_node_pool in Terraform source. */
extern const Dialect gke_terraform_dialect;

/* Reads an entirely unknown node pool, which may therefore have GPUs. */
void gke_terraform_read_unknown_pool(ReadContext *context, const Node *unknown_value);

#endif
