#include "eval/terraform/literals.h"

/* Returns whether the expression yields its operands' values without reading them. The parser
 * creates no node for parentheses. */
static bool forwards_operands(const HclExpression *expression) {
  return expression->kind == HCL_OBJECT || expression->kind == HCL_TUPLE ||
         expression->kind == HCL_CONDITIONAL;
}

/* Iterates over first operands, since the parser does not limit the depth of a + b + c. */
static void mark_expression(const HclExpression *root, bool is_shared) {
  for (HclExpression *expression = (HclExpression *)root; expression;
       expression = expression->first_operand) {
    if (is_shared)
      expression->location.literal_syntax =
          literal_mark_shared(expression->location.literal_syntax);
    if (!expression->first_operand) return;
    is_shared = is_shared || !forwards_operands(expression);
    if (expression->kind == HCL_FOR) {
      mark_expression(expression->loop->key, true);
      mark_expression(expression->loop->value, true);
    }
    for (const HclExpression *operand = expression->first_operand->next; operand;
         operand = operand->next)
      mark_expression(operand, is_shared);
  }
}

static void mark_body(const HclBody *body) {
  HCL_FOREACH (item, body) {
    if (item->body)
      mark_body(item->body);
    else
      mark_expression(item->value, false);
  }
}

void tf_mark_shared_literals(TfModuleSource *module_source) {
  if (module_source->are_literals_marked) return;
  module_source->are_literals_marked = true;
  for (size_t i = 0; i < module_source->blocks.count; i++)
    mark_body(module_source->blocks.items[i]->item.body);
}
