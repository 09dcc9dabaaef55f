/* The variables that Terragrunt passes to a unit's module: inputs, environment variables, variable
 * files and flags. */
#ifndef ACCEL_EVAL_TERRAFORM_TERRAGRUNT_VARIABLES_H
#define ACCEL_EVAL_TERRAFORM_TERRAGRUNT_VARIABLES_H

#include "eval/terraform/terragrunt/config.h"

/* Returns the merged `inputs`, overridden by the other sources in Terraform's order. `module`
 * receives them, and is nullptr if it is not local. */
TfInputValues terragrunt_evaluate_inputs(TfRun *run, const TerragruntConfig *config,
                                         const TfModule *module);

#endif
