/* A resource of Terraform source, with the meta-arguments and identity that rendering needs. */
#ifndef ACCEL_DIALECTS_TERRAFORM_SOURCE_H
#define ACCEL_DIALECTS_TERRAFORM_SOURCE_H

#include "dialects/terraform/resource.h"

/* Sets the `body` of `resource`, with its meta-arguments, and its `identity`. */
void terraform_read_source_resource(TfRun *run, const TfInstance *instance,
                                    TerraformResource *resource);
/* Like terraform_read_source_resource, with every known value evaluated, and no identity. */
void terraform_read_comparable_resource(TfRun *run, const TfInstance *instance,
                                        TerraformResource *resource);
/* Returns the address of `instance`, in which UNKNOWN_INSTANCE_KEY replaces an unknown key. */
const char *terraform_format_instance_address(TfRun *run, const TfInstance *instance);
/* Sets the address, root and former addresses of `resource`. */
void terraform_read_pool_resource(TfRun *run, const TfInstance *instance, PoolResource *resource);
/* Adds to the pool's native settings the `provider` of its resource, or the `source` and `version`
 * of its remote module, which decide what its arguments mean. */
void terraform_add_meta_settings(TfRun *run, const TfInstance *instance, Pool *pool);

#endif
