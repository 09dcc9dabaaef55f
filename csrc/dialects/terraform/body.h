/* Converts a block of Terraform source to a document. */
#ifndef ACCEL_DIALECTS_TERRAFORM_BODY_H
#define ACCEL_DIALECTS_TERRAFORM_BODY_H

#include "dialects/terraform/resource.h"
#include "eval/terraform/rebase.h"

/* Returns the instance's arguments without meta-arguments, with each block type as a list of maps.
 * Unless `evaluates_unmapped` is set, only the arguments in `mappings` are evaluated, and the
 * others are null. */
Node *terraform_build_body(TfRun *run, const TfInstance *instance, const FieldMapping *mappings,
                           bool evaluates_unmapped);

/* Returns the arguments in `mappings` of a resource that pools inherit from, without the others.
 * All calls for one `parent` must pass the same `mappings`. */
const Node *terraform_get_parent_body(TfRun *run, const TfInstance *parent,
                                      const FieldMapping *mappings);

/* Like terraform_build_body with `evaluates_unmapped`, for a round trip: values have their
 * expressions, `lifecycle` and provisioners are included, and a dynamic block that need not or
 * cannot be expanded is preserved under its header. `iterations` are those of the instance and its
 * module calls. If a dynamic block that depends on a reference is expanded,
 * `expanded_loop_location` is set to the location of its for_each. */
Node *terraform_build_source_body(TfRun *run, const TfInstance *instance,
                                  const TerraformResourceType *type, const TfIteration *iterations,
                                  SourceLocation *expanded_loop_location);

/* Like terraform_build_body with `evaluates_unmapped`. An unknown value has its expression, so that
 * two versions of it can be compared. */
Node *terraform_build_comparable_body(TfRun *run, const TfInstance *instance,
                                      const FieldMapping *mappings, const TfIteration *iterations);

#endif
