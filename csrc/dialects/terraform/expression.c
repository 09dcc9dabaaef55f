#include "dialects/terraform/expression.h"

#include "model/pool.h"

static Node *make_reference(TfRun *run, TfRebaseResult rebase_result, SourceLocation location) {
  Arena *arena = tf_reserve_memory(run, 2 * sizeof(Node));
  if (!rebase_result.text) return reference_new_unrenderable(arena, rebase_result.error, location);
  Node *form = node_new(arena, NODE_STRING);
  form->text = rebase_result.text;
  return reference_new(arena, "terraform", form);
}

static Node *make_unknown(TfRun *run, TfRebaseResult rebase_result, SourceLocation location) {
  Node *unknown = node_new_unknown(tf_reserve_memory(run, sizeof(Node)),
                                   "the value of this expression", nullptr);
  unknown->location = location;
  unknown->source_expression_ref = make_reference(run, rebase_result, location);
  return unknown;
}

Node *terraform_make_raw_node(TfRun *run, const char *text, SourceLocation location) {
  return make_unknown(run, (TfRebaseResult){.text = text}, location);
}

Node *terraform_make_rebased_node(const TerraformExpressionContext *context,
                                  const HclExpression *expression) {
  return make_unknown(
      context->run,
      tf_rebase_to_root_module(context->run, context->scope, context->iterations, expression),
      expression->location);
}

Node *terraform_make_unwritable_node(TfRun *run, const char *error_message,
                                     SourceLocation location) {
  return make_unknown(run, (TfRebaseResult){.error = error_message}, location);
}

Node *terraform_make_traversal_text_node(TfRun *run, const HclExpression *expression) {
  if (expression->kind == HCL_TUPLE) {
    Node *list = node_new(tf_reserve_memory(run, sizeof *list), NODE_LIST);
    list->location = expression->location;
    for (const HclExpression *item = expression->first_operand; item; item = item->next)
      node_append(list, terraform_make_traversal_text_node(run, item));
    return list;
  }
  if (expression->kind == HCL_STRING)
    return terraform_make_raw_node(run, expression->text, expression->location);
  return make_unknown(run, tf_print_verbatim(run, expression), expression->location);
}

static bool has_literal_keys(const HclExpression *object) {
  for (const HclExpression *key = object->first_operand; key; key = key->next->next)
    if (key->kind != HCL_STRING) return false;
  return true;
}

static void attach_to_members(const TerraformExpressionContext *context, Node *map,
                              const HclExpression *object) {
  HashMap expressions_by_key = {};
  for (const HclExpression *key = object->first_operand; key; key = key->next->next)
    tf_cache_put(context->run, &expressions_by_key, key->text, key->next);
  for (Node *member = map->first; member; member = member->next)
    terraform_attach_expression(context, member, hash_map_get(&expressions_by_key, member->key));
}

void terraform_attach_expression(const TerraformExpressionContext *context, Node *value,
                                 const HclExpression *expression) {
  if (expression->kind == HCL_STRING || expression->kind <= HCL_FALSE) return;
  if (expression->kind == HCL_OBJECT && value->kind == NODE_MAP && has_literal_keys(expression)) {
    attach_to_members(context, value, expression);
  } else if (expression->kind == HCL_TUPLE && value->kind == NODE_LIST) {
    const HclExpression *operand = expression->first_operand;
    for (Node *item = value->first; item; item = item->next, operand = operand->next)
      terraform_attach_expression(context, item, operand);
  } else {
    const TfRebaseResult rebase_result =
        tf_rebase_to_root_module(context->run, context->scope, context->iterations, expression);
    if (!rebase_result.is_constant || !node_is_fully_known(value))
      value->source_expression_ref =
          make_reference(context->run, rebase_result, expression->location);
  }
}
