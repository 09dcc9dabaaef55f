/* The provider versions that a root module's .terraform.lock.hcl selects. */
#ifndef ACCEL_EVAL_TERRAFORM_LOCK_FILE_H
#define ACCEL_EVAL_TERRAFORM_LOCK_FILE_H

#include "eval/terraform/module_source.h"

/* Returns the locked version of the provider whose address ends in `/provider_type`, or nullptr.
 * A lock file that cannot be read or parsed locks nothing. */
const char *tf_find_locked_version(TfWalker *walker, TfModuleSource *root_module,
                                   const char *provider_type);

#endif
