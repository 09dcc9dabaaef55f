/* Removes the differences between a plan's `before` and `after` that are not changes. */
#ifndef ACCEL_DIALECTS_TERRAFORM_PLAN_RECONCILE_H
#define ACCEL_DIALECTS_TERRAFORM_PLAN_RECONCILE_H

#include "dialects/terraform/resource.h"

/* Sets to null, in both bodies:
 * - an unmodeled value that the provider computes, or that is a zero value in both;
 * - a null that is unknown in `after`, if the provider plans nulls that way;
 * - one of two arguments for the same field, if only the other has the planned value.
 * `after` is a result of plan_merge_unknowns that marks the computed values. */
void plan_reconcile_bodies(Arena *arena, const TerraformResourceType *type, Node *before,
                           Node *after);

#endif
