/* What a plan states about one resource, and about each of its pools. */
#ifndef ACCEL_DIALECTS_TERRAFORM_PLAN_ACTIONS_H
#define ACCEL_DIALECTS_TERRAFORM_PLAN_ACTIONS_H

#include "dialects/terraform/resource.h"
#include "rules/diff/planned_change.h"

typedef struct ReplacePath ReplacePath;

typedef struct {
  PlannedAction planned;
  ARRAY(ReplacePath *) replace_paths;
} ResourceAction;

/* Reads the `actions` and the `action_reason` of `resource`, an item of `resource_changes`. */
PlannedAction plan_read_action(const Node *resource);

/* Resolves the `replace_paths` of `change` in its two bodies. */
void plan_read_replace_paths(Arena *arena, ResourceAction *action, const Node *change,
                             const Node *before, const Node *after);

/* Returns the PoolResource.planned_change of `pool`, which the resource declares. */
const Node *plan_describe_pool_change(Arena *arena, const ResourceAction *action, const Pool *pool);

#endif
