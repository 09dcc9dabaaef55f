/* The google provider's resources in a plan or state. See TerraformResourceType for the contracts.
 */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_PLAN_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_TERRAFORM_PLAN_H

#include "dialects/terraform/resource.h"

TerraformComputedMode gke_plan_get_computed_mode(const Node *map, const char *key);
/* Returns "CLUSTER/POOL" for the body of a node pool resource. */
const char *gke_plan_make_pool_key(Arena *arena, const Node *node_pool);
const Node *gke_plan_remove_duplicate_pools(Arena *arena, const Node *cluster,
                                            const HashMap *pool_keys);
const char *gke_plan_make_cluster_key(Arena *arena, const Node *cluster);
const char *gke_plan_make_parent_key(Arena *arena, const Node *node_pool);
void gke_plan_update_default_pool(const Node *before, Node *after);
void gke_plan_report_possible_gpus(ReadContext *context, const Node *change,
                                   const Node *expressions);

#endif
