#include "providers/deadline/dialects/cloudformation/names.h"

#include "base/strings.h"

static void visit_name(const CfnNameVisitor *visitor, CfnNameKind kind, const char *name) {
  if (name && !string_strip_prefix(name, "AWS::")) visitor->visit(kind, name, visitor->data);
}

/* `name` is "Name" or "Resource.Attribute". */
static void visit_dotted_name(const CfnNameVisitor *visitor, const char *name) {
  const size_t dot_index = strcspn(name, ".");
  visit_name(visitor, name[dot_index] ? CFN_NAME_RESOURCE : CFN_NAME_PARAMETER_OR_RESOURCE,
             string_copy_slice(visitor->arena, name, dot_index));
}

static void visit_sub_placeholders(const CfnNameVisitor *visitor, const Node *argument) {
  const bool has_variables = argument->kind == NODE_LIST;
  const char *remaining = node_as_string(has_variables ? argument->first : argument);
  for (const char *placeholder_start; remaining && (placeholder_start = strstr(remaining, "${")) &&
                                      (remaining = strchr(placeholder_start, '}'));) {
    const char *name = string_copy_slice(visitor->arena, placeholder_start + 2,
                                         (size_t)(remaining - placeholder_start - 2));
    if (*name != '!' && !(has_variables && node_get(argument->last, name)))
      visit_dotted_name(visitor, name);
  }
}

void cloudformation_visit_names(const CfnNameVisitor *visitor, const Node *value) {
  NODE_FOREACH (item, value) cloudformation_visit_names(visitor, item);
  if (!node_is(value, NODE_MAP) || value->count != 1) return;
  const Node *argument = value->first;
  const char *function_name = argument->key,
             *first_argument = node_as_string(node_get_first_child(argument));
  if (string_equal(function_name, "Ref"))
    visit_name(visitor, CFN_NAME_PARAMETER_OR_RESOURCE, node_as_string(argument));
  if (string_equal(function_name, "Condition"))
    visit_name(visitor, CFN_NAME_CONDITION, node_as_string(argument));
  if (string_equal(function_name, "Fn::If"))
    visit_name(visitor, CFN_NAME_CONDITION, first_argument);
  if (string_equal(function_name, "Fn::Sub")) visit_sub_placeholders(visitor, argument);
  if (string_equal(function_name, "Fn::FindInMap"))
    visitor->visit(CFN_NAME_MAPPING, first_argument, visitor->data);
  if (!string_equal(function_name, "Fn::GetAtt")) return;
  if (node_as_string(argument)) visit_dotted_name(visitor, argument->text);
  visit_name(visitor, CFN_NAME_RESOURCE, first_argument);
}

void cloudformation_visit_resource_names(const CfnNameVisitor *visitor, const Node *resource) {
  const Node *dependencies = node_get(resource, "DependsOn");
  visit_name(visitor, CFN_NAME_RESOURCE, node_as_string(dependencies));
  NODE_FOREACH (dependency, dependencies)
    visit_name(visitor, CFN_NAME_RESOURCE, node_as_string(dependency));
  visit_name(visitor, CFN_NAME_CONDITION, node_get_string(resource, "Condition"));
  NODE_FOREACH (member, resource) cloudformation_visit_names(visitor, member);
}
