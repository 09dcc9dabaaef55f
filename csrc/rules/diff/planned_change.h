/* What a Terraform plan states about a pool. It takes precedence over the provider's tables. */
#ifndef ACCEL_RULES_DIFF_PLANNED_CHANGE_H
#define ACCEL_RULES_DIFF_PLANNED_CHANGE_H

#include "rules/diff/change.h"

typedef struct {
  const char *reason;  /* A clause, such as "it is tainted", or nullptr. */
  ChangeAction action; /* Never ACTION_RECREATE_NODES, which a plan shows as an update. */
  bool creates_before_destroy;
  bool is_forgotten; /* The pool leaves the state, and stays deployed. */
} PlannedAction;

/* An argument that forces a replacement. */
typedef struct {
  FieldSet fields; /* The fields that it sets. */
  const char *path;
  const Node *before, *after; /* Each is nullptr unless it is a scalar. */
} ReplaceCause;

typedef struct {
  FieldSet server_assigned_fields; /* They are absent from the new version, but not removed. */
  PlannedAction planned;
  ARRAY(ReplaceCause) causes;
} PlannedChange;

/* Returns `change` as a PoolResource.planned_change, which borrows its values. */
Node *planned_change_encode(Arena *arena, const PlannedChange *change);

/* Returns the plan's action for `change`, whose latest version must have a planned change. */
ChangeAction planned_change_get_action(const PoolChange *change);

/* Calls the provider's `classify`, then applies the planned change, which must exist. */
void planned_change_classify(RuleContext *context, PoolChange *change);

#endif
