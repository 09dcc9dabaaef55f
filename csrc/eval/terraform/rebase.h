/* Rewrites an expression to an equivalent one in the root module, outside any loop. */
#ifndef ACCEL_EVAL_TERRAFORM_REBASE_H
#define ACCEL_EVAL_TERRAFORM_REBASE_H

#include "eval/terraform/walk.h"

/* A scope created by count, for_each or a dynamic block. */
typedef struct TfIteration TfIteration;
struct TfIteration {
  const TfScope *scope;
  const HclExpression *collection; /* Evaluated in `scope->outer`. nullptr for count. */
  bool is_loop_preserved; /* The output has the loop too, so its variable is not replaced. */
  const TfIteration *outer;
};

typedef struct {
  const char *text; /* nullptr if it cannot be written; `error` then has the reason. */
  const char *error;
  bool is_constant; /* It has no references, and reads no file. */
} TfRebaseResult;

/* Rebases and prints `expression`. References in the root module are unchanged, except variables
 * that the user supplied. Those variables, a called module's variables and locals, and loop
 * variables are replaced by their expressions or values. */
TfRebaseResult tf_rebase_to_root_module(TfRun *run, const TfScope *scope,
                                        const TfIteration *iterations,
                                        const HclExpression *expression);

/* Returns `is_constant` of tf_rebase_to_root_module's result. Cached for each expression in a
 * module's top-level scope. */
bool tf_is_constant_expression(TfRun *run, const TfScope *scope, const TfIteration *iterations,
                               const HclExpression *expression);

/* Prints `expression` without replacing any name. */
TfRebaseResult tf_print_verbatim(TfRun *run, const HclExpression *expression);

#endif
