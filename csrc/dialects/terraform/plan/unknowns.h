/* Merges a plan's `after_unknown` into its `after`. */
#ifndef ACCEL_DIALECTS_TERRAFORM_PLAN_UNKNOWNS_H
#define ACCEL_DIALECTS_TERRAFORM_PLAN_UNKNOWNS_H

#include "dialects/terraform/resource.h"

typedef struct {
  Arena *arena;
  const ProviderTerraform *provider_terraform;
  const char *address;
  bool is_in_root_module;
  bool marks_computed_values; /* If false, the values that the provider computes are omitted. */
} MergeContext;

/* Returns the `after` of `change`, with an unknown for each value that depends on the apply.
 * `expressions` are those of the resource's configuration, or nullptr. */
Node *plan_merge_unknowns(const MergeContext *context, const Node *change, const Node *expressions);

/* Returns whether `value` is a null that marks a value that the provider computes. */
bool plan_is_computed_value(const Node *value);

#endif
