#include "rules/diff/change.h"

#include "mapping/dialect.h"

unsigned pool_change_get_comparison_flags(const PoolChange *change) {
  const Dialect *before = change->before.pool->dialect, *after = change->after.pool->dialect;
  return before && after && string_equal(before->name, after->name) ? COMPARE_EXPRESSIONS : 0;
}

void pool_change_add_field(Arena *arena, PoolChange *change, FieldChange field,
                           ValueComparison comparison) {
  if (comparison == VALUES_ASSUMED_EQUAL)
    *ARRAY_PUSH(arena, &change->assumed_field_names) = field.name;
  if (comparison < VALUES_UNCERTAIN) return;
  field.action = ACTION_UPDATE;
  field.is_uncertain = comparison == VALUES_UNCERTAIN;
  *ARRAY_PUSH(arena, &change->fields) = field;
}

FieldChange *pool_change_find_field(const PoolChange *change, FieldId id) {
  for (size_t i = 0; i < change->fields.count; i++) {
    FieldChange *field = &change->fields.items[i];
    if (field->kind == FIELD_CHANGE_MODELED && field->id == id) return field;
  }
  return nullptr;
}

void pool_change_resolve_action(PoolChange *change) {
  for (size_t i = 0; i < change->fields.count; i++) {
    const FieldChange *field = &change->fields.items[i];
    if (field->action > change->action)
      change->is_uncertain = field->is_uncertain;
    else if (field->action == change->action)
      change->is_uncertain &= field->is_uncertain;
    if (field->action > change->action) change->action = field->action;
  }
}

const char *change_action_get_name(ChangeAction action) {
  static const char *const names[] = {[ACTION_NONE] = "none",
                                      [ACTION_UPDATE] = "update",
                                      [ACTION_RECREATE_NODES] = "recreate-nodes",
                                      [ACTION_REPLACE] = "replace",
                                      [ACTION_CREATE] = "create",
                                      [ACTION_DELETE] = "delete"};
  return names[action];
}

const char *deploy_tool_get_name(DeployTool tool) {
  static const char *const names[] = {[TOOL_API] = "api",
                                      [TOOL_TERRAFORM] = "terraform",
                                      [TOOL_CLOUDFORMATION] = "cloudformation",
                                      [TOOL_CONFIG_CONNECTOR] = "config-connector"};
  return names[tool];
}

DeployTool pool_get_deploy_tool(const Pool *pool) {
  if (!pool->dialect || dialect_is_lua(pool->dialect)) return TOOL_UNSPECIFIED;
  const char *dialect_name = pool->dialect->name;
  /* Cluster Toolkit expands a blueprint to Terraform. */
  if (string_equal(dialect_name, "blueprint")) return TOOL_TERRAFORM;
  for (DeployTool tool = TOOL_TERRAFORM; tool <= TOOL_CONFIG_CONNECTOR; tool++)
    if (string_equal(dialect_name, deploy_tool_get_name(tool))) return tool;
  return TOOL_API;
}
