/* Converts Terraform expressions to the accel.refs of a body's values. */
#ifndef ACCEL_DIALECTS_TERRAFORM_EXPRESSION_H
#define ACCEL_DIALECTS_TERRAFORM_EXPRESSION_H

#include "eval/terraform/rebase.h"

/* The context in which an expression is evaluated. */
typedef struct {
  TfRun *run;
  const TfScope *scope;
  const TfIteration *iterations;
} TerraformExpressionContext;

/* Attaches the originating `expression` to `value`, or to each item of an object or tuple
 * constructor. */
void terraform_attach_expression(const TerraformExpressionContext *context, Node *value,
                                 const HclExpression *expression);

/* Returns an unknown node that is written as `text`. */
Node *terraform_make_raw_node(TfRun *run, const char *text, SourceLocation location);
/* Returns an unknown node that is written as `expression`, rebased to the root module. */
Node *terraform_make_rebased_node(const TerraformExpressionContext *context,
                                  const HclExpression *expression);
/* Returns an unknown node that reports `error_message` when it is written. */
Node *terraform_make_unwritable_node(TfRun *run, const char *error_message,
                                     SourceLocation location);
/* Like terraform_make_raw_node, for a traversal that Terraform does not evaluate, or a list of
 * them. In JSON they are strings. */
Node *terraform_make_traversal_text_node(TfRun *run, const HclExpression *expression);

#endif
