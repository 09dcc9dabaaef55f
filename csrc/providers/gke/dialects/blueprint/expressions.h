/* The `$(...)` expressions of a Cluster Toolkit blueprint. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_BLUEPRINT_EXPRESSIONS_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_BLUEPRINT_EXPRESSIONS_H

#include "base/hash_map.h"
#include "mapping/read_context.h"

enum { MAX_BLUEPRINT_VALUES = 1000 * 1000 };

typedef struct {
  Arena *arena;
  HashMap variables; /* The deployment variables, unevaluated, by name. */
  /* The remaining members are zero-initialized. */
  const char *variable_name; /* The variable whose value is being evaluated, or nullptr. */
  size_t value_count;
  int depth;
} BlueprintEvaluator;

/* Defines the members of the map `variables`, which may be nullptr, replacing those with the same
 * name. The variables of `context` override them. */
void blueprint_define_variables(BlueprintEvaluator *evaluator, const ReadContext *context,
                                const Node *variables);

/* Returns a copy of `node` with its expressions evaluated. What cannot be evaluated is unknown, and
 * so is every value after the evaluator has exceeded its limits. */
Node *blueprint_evaluate(BlueprintEvaluator *evaluator, const Node *node);

/* Returns the value of the deployment variable `name`, or nullptr if there is no such variable. */
Node *blueprint_evaluate_variable(BlueprintEvaluator *evaluator, const char *name);

#endif
