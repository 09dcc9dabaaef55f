#include "providers/deadline/dialects/cloudformation/deployment.h"

#include "base/buffer.h"
#include "base/strings.h"

Deployment *cloudformation_new_deployment(Arena *arena) {
  Deployment *deployment = ARENA_NEW(arena, Deployment);
  deployment->arena = arena_new_child(arena);
  return deployment;
}

const char *cloudformation_join_attribute_path(Arena *arena, const Node *node) {
  if (!string_equal(cloudformation_get_function_name(node), "GetAtt")) return nullptr;
  const Node *path = node->tag ? node : node->first;
  if (path->kind != NODE_LIST || path->count != 2 || (path != node && path->tag)) return nullptr;
  NODE_FOREACH (item, path)
    if (item->tag || !node_as_string(item)) return nullptr;
  return string_format(arena, "%s.%s", path->first->text, path->first->next->text);
}

/* Appends a scalar, or an unresolved expression. Returns false if the expression may not have the
 * same value in another resource, or is too large to compare. */
static bool append_expression(Buffer *scope_key, const Node *node,
                              const LoopVariable *loop_variable) {
  enum { MAX_KEY_LENGTH = 1024 };
  if (!node || scope_key->length > MAX_KEY_LENGTH) return false;
  const char *function_name = cloudformation_get_function_name(node);
  if (function_name) buffer_append_format(scope_key, "!%s", function_name);
  const char *text = cloudformation_join_attribute_path(scope_key->arena, node);
  if (!text && function_name && !node->tag)
    return append_expression(scope_key, node->first, loop_variable); /* The long form. */
  if (!text) text = node_format_scalar(scope_key->arena, node);
  if (text) {
    buffer_append_format(scope_key, " %zu:%s", strlen(text), text);
    for (; loop_variable; loop_variable = loop_variable->outer)
      if (strstr(text, loop_variable->name)) return false;
    return true;
  }
  buffer_append_char(scope_key, '(');
  NODE_FOREACH (item, node) {
    if (item->key) buffer_append_format(scope_key, "%zu:%s", strlen(item->key), item->key);
    if (!append_expression(scope_key, item, loop_variable)) return false;
  }
  buffer_append_char(scope_key, ')');
  return node_is_container(node);
}

static bool append_farm_id(Buffer *scope_key, const CloudFormationResource *fleet) {
  const Node *farm_id = node_get(fleet->properties, "FarmId");
  /* An empty string is a placeholder for a parameter that is supplied at deployment. */
  if (node_is(farm_id, NODE_UNKNOWN) || string_equal(node_as_string(farm_id), ""))
    return append_expression(scope_key,
                             node_get(node_get(fleet->declaration, "Properties"), "FarmId"),
                             fleet->loop_variable);
  /* The prefix keeps sensitive and public values distinct, because a match would reveal the
   * sensitive value. */
  buffer_append_char(scope_key, node_is_sensitive(farm_id) ? 's' : 'p');
  return append_expression(scope_key, farm_id, nullptr);
}

DeploymentScope cloudformation_get_scope(Arena *arena, Deployment *deployment,
                                         const CloudFormationResource *fleet) {
  for (const LoopVariable *loop_variable = fleet->loop_variable; loop_variable;
       loop_variable = loop_variable->outer)
    if (loop_variable->value->kind == NODE_UNKNOWN)
      return (DeploymentScope){}; /* The collection may be empty. */
  Buffer scope_key = buffer_make(arena);
  /* Two unknown conditions may be mutually exclusive, unless their expressions are equal. */
  if (fleet->is_condition_unknown &&
      !append_expression(&scope_key, node_get(fleet->declaration, "Condition"),
                         fleet->loop_variable))
    return (DeploymentScope){};
  const char *coexistence_key = string_copy(arena, buffer_get_string(&scope_key));
  buffer_append_char(&scope_key, '/');
  if (!append_farm_id(&scope_key, fleet)) return (DeploymentScope){};
  return (DeploymentScope){deployment, buffer_get_string(&scope_key), coexistence_key};
}
