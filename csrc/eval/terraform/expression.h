/* Evaluates HCL expressions. */
#ifndef ACCEL_EVAL_TERRAFORM_EXPRESSION_H
#define ACCEL_EVAL_TERRAFORM_EXPRESSION_H

#include "eval/terraform/value.h"
#include "syntax/hcl/hcl.h"

typedef struct TfModule TfModule;

/* A chain of bindings, such as `each` or loop variables, that ends at a module's scope. */
typedef struct TfScope TfScope;
struct TfScope {
  TfModule *module;
  const TfScope *outer;
  const char *name; /* May be nullptr. */
  const TfValue *value;
  bool is_conditional; /* It belongs to a block that may not exist, which Terraform would not
                          evaluate. */
  /* Its expressions live as long as the run, and their functions depend only on their arguments. */
  bool is_memoizable;
};

static inline TfScope tf_bind_name(const TfScope *outer, const char *name, const TfValue *value) {
  return (TfScope){
      outer ? outer->module : nullptr, outer, name, value, outer && outer->is_conditional,
      outer && outer->is_memoizable};
}

/* Evaluates `expression`. If `scope` is nullptr, no reference resolves. */
const TfValue *tf_evaluate(TfRun *run, const TfScope *scope, const HclExpression *expression);
/* Returns `collection[key]`. */
const TfValue *tf_index_collection(TfRun *run, const TfValue *collection, const TfValue *key);

#endif
