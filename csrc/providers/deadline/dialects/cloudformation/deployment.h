/* The deployment scope of a template's fleets. Each template is one deployment. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_DEPLOYMENT_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_DEPLOYMENT_H

#include "eval/cloudformation/template.h"
#include "model/deployment.h"

/* Returns a deployment that is freed with `arena`, but not by arena_release to a later mark. */
Deployment *cloudformation_new_deployment(Arena *arena);
/* Returns the scope of `fleet`, whose key is allocated in `arena`. */
DeploymentScope cloudformation_get_scope(Arena *arena, Deployment *deployment,
                                         const CloudFormationResource *fleet);

/* Returns "A.B" if `node` is a GetAtt whose argument is the literal [A, B], and otherwise nullptr.
 */
const char *cloudformation_join_attribute_path(Arena *arena, const Node *node);

#endif
