/* Determines whether the shared literal of a fix has any use but the argument of its finding. */
#ifndef ACCEL_EVAL_TERRAFORM_LITERAL_USES_H
#define ACCEL_EVAL_TERRAFORM_LITERAL_USES_H

#include "eval/terraform/module.h"

/* Clears `fix.is_shared` of each finding from `first_index` on whose literal reaches only one
 * argument of one resource type, in any instance and under any condition. `unit` declares the
 * locals of `unit_body`, which is the root module's Terragrunt file; both may be nullptr. */
void tf_find_unshared_fixes(TfRun *run, const TfModule *root_module, TfModuleSource *unit,
                            const HclBody *unit_body, size_t first_index);

#endif
