/* The variable files of a Terragrunt unit: on disk, and generated. */
#ifndef ACCEL_EVAL_TERRAFORM_TERRAGRUNT_VARIABLE_FILES_H
#define ACCEL_EVAL_TERRAFORM_TERRAGRUNT_VARIABLE_FILES_H

#include "eval/terraform/terragrunt/config.h"

/* Applies the variable file at `path`, if it exists. */
void terragrunt_apply_variable_file(TfRun *run, const TerragruntConfig *config, const TfValue *path,
                                    TfInputValues *inputs);

/* Evaluates the HCL expression `text`, which is located at `run->current_location`. The reason for
 * a failure is not quoted, since `text` may contain a secret. */
const TfValue *terragrunt_evaluate_text(TfRun *run, const char *text);

/* Terragrunt copies the unit's files over the module's, and then generates others. Terraform loads
 * terraform.tfvars, its JSON form, and then the rest in lexical order. */
void terragrunt_apply_default_variable_files(TfRun *run, const TerragruntConfig *config,
                                             const TfModule *module, TfInputValues *inputs);

#endif
