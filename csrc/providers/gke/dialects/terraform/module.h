/* The arguments of terraform-google-modules/kubernetes-engine, whose source is not available
 * locally. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_MODULE_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_MODULE_H

#include "providers/gke/dialects/terraform/module_arguments.h"

#define REMOTE_MODULE_UNMOVABLE_REASON                                                             \
  "the pool is created by a remote module, whose other settings are not known"

void gke_module_read_pools(ReadContext *context, const Node *arguments);
/* Adds the defaults of the submodule gke-node-pool. */
void gke_module_apply_node_pool_defaults(Arena *arena, Node *arguments);

#endif
