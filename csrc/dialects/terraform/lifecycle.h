/* Reads the `lifecycle` block and the versions that decide how Terraform updates a pool. */
#ifndef ACCEL_DIALECTS_TERRAFORM_LIFECYCLE_H
#define ACCEL_DIALECTS_TERRAFORM_LIFECYCLE_H

#include "dialects/terraform/resource.h"

/* Returns the map that model/lifecycle.h describes, for a `pool` that `instance`, a resource or a
 * module call, declares. `*inline_pool_count` is the number of its pool blocks read so far; it is
 * incremented if `pool` is one. */
const Node *terraform_read_lifecycle(Arena *arena, TfRun *run, const TfInstance *instance,
                                     const Pool *pool, size_t *inline_pool_count);

#endif
