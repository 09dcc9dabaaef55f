/* A root module, with its variable values and the modules that it calls, is one deployment. */
#ifndef ACCEL_DIALECTS_TERRAFORM_DEPLOYMENT_H
#define ACCEL_DIALECTS_TERRAFORM_DEPLOYMENT_H

#include "eval/terraform/module_source.h"
#include "model/deployment.h"
#include "model/pool.h"

/* Returns the deployment of the root module that `run` evaluates. */
Deployment *terraform_get_deployment(TfRun *run);

/* Determines the scopes of the pools that `instance` defines. */
typedef struct {
  TfRun *run;
  const TfInstance *instance;
  /* The remaining members are a zero-initialized cache. */
  bool has_scanned_dynamic_blocks;
  bool has_unknown_dynamic_block;
} TerraformScopeResolver;

/* Returns the scope of `pool`. It is valid during the visit of `resolver->instance`. */
DeploymentScope terraform_get_deployment_scope(TerraformScopeResolver *resolver, const Pool *pool);

/* Returns the resource to which `instance` refers as the parent of its `pool`, or nullptr. */
const TfInstance *terraform_find_parent_resource(TfRun *run, const TfInstance *instance,
                                                 const Pool *pool);

/* Returns whether the module has a `provider` block in native syntax. */
bool terraform_configures_provider(TfRun *run, const TfModuleSource *module_source);

#endif
