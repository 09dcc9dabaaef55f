/* The difference between two versions of a pool, and what deploying it does. */
#ifndef ACCEL_RULES_DIFF_CHANGE_H
#define ACCEL_RULES_DIFF_CHANGE_H

#include "model/capacity.h"
#include "rules/context.h"
#include "rules/diff/values.h"

/* Up to ACTION_REPLACE, in ascending order of disruption. */
typedef enum : uint8_t {
  ACTION_NONE, /* The tool ignores the difference. */
  ACTION_UPDATE,
  ACTION_RECREATE_NODES,
  ACTION_REPLACE,
  ACTION_CREATE,
  ACTION_DELETE,
} ChangeAction;

typedef enum : uint8_t {
  TOOL_UNSPECIFIED, /* Both versions are Lua, which renders to any tool. */
  TOOL_API,         /* The provider's API or CLI. */
  TOOL_TERRAFORM,
  TOOL_CLOUDFORMATION,
  TOOL_CONFIG_CONNECTOR,
} DeployTool;

/* One version of a pool. Its pools have locations, but no body and no variants. */
typedef struct {
  const Pool *pool;      /* As it was read. nullptr if the pool does not exist in this version. */
  const Pool *effective; /* After ProviderChanges.apply_defaults. Its fields are compared. */
  const Capacity *capacity;
  /* The settings that no field represents, in the structure of the dialect's body, or nullptr. */
  const Node *native_settings;
  const RuleContext *context; /* Has this version's date. Its findings are discarded. */
  bool is_valid;
  bool has_sensitive_capacity; /* Showing its capacity would reveal a sensitive value. */
} PoolVersion;

typedef enum : uint8_t {
  FIELD_CHANGE_MODELED, /* Only this kind has an `id`. */
  FIELD_CHANGE_NATIVE,  /* Its name is the dotted path of a native setting. */
  FIELD_CHANGE_DERIVED, /* A consequence, such as the driver branch. */
} FieldChangeKind;

typedef struct {
  const char *name;
  /* nullptr if absent. Either may be unknown or sensitive; the result redacts them. */
  const Node *before, *after;
  SourceLocation location; /* In the new version. */
  FieldId id;
  FieldChangeKind kind;
  ChangeAction action;  /* Initially ACTION_UPDATE. With ACTION_NONE it is not reported. */
  bool is_uncertain;    /* A value is unknown, so the two may be equal. */
  bool is_unclassified; /* No source gives the action, which is therefore a lower bound. */
  bool is_by_provider;  /* The date causes this derived change, and no edit. */
  bool is_retained;     /* With ACTION_NONE: the deployed pool keeps the old value. */
} FieldChange;

static inline bool field_change_is_in_set(const FieldChange *field, FieldSet fields) {
  return field->kind == FIELD_CHANGE_MODELED && fields & FIELD_BIT(field->id);
}

typedef struct {
  PoolVersion before, after;
  ARRAY(FieldChange) fields;      /* Empty if the pool is created or deleted. */
  StringList assumed_field_names; /* Unknown, with the same expression in both versions. */
  const char *reason; /* A clause that explains an action that no field causes, or nullptr. */
  const char *note;   /* What else a reviewer should know of the action, or nullptr. */
  DeployTool tool;
  /* pool_change_resolve_action raises it to the most disruptive action of the fields. */
  ChangeAction action;
  bool is_uncertain;   /* The action depends on a value or an input that is not known. */
  bool is_by_provider; /* Only the date changes the pool. */
  bool creates_before_destroy;
  bool replaces_parent;
  bool keeps_machines;         /* Deleting it destroys no machine. */
  bool parent_survives;        /* Both sides have the resource that declares this inline pool. */
  bool parent_has_pool_blocks; /* In the new version, that resource has a block that is a pool. */
} PoolChange;

/* Returns the new version or, if the pool is deleted, the old one. */
static inline const PoolVersion *pool_change_get_latest(const PoolChange *change) {
  return change->after.pool ? &change->after : &change->before;
}

/* Returns the ComparisonFlag bits for the values of `change`, which has both versions. */
unsigned pool_change_get_comparison_flags(const PoolChange *change);
/* Records the `comparison` of the two values of `field`. */
void pool_change_add_field(Arena *arena, PoolChange *change, FieldChange field,
                           ValueComparison comparison);
/* Returns the first change of the modeled field `id`, or nullptr. */
FieldChange *pool_change_find_field(const PoolChange *change, FieldId id);
void pool_change_resolve_action(PoolChange *change);

const char *change_action_get_name(ChangeAction action);
/* Returns nullptr for TOOL_UNSPECIFIED. */
const char *deploy_tool_get_name(DeployTool tool);
DeployTool pool_get_deploy_tool(const Pool *pool);

#endif
