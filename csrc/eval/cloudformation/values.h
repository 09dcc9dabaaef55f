/* Resolves a template's values. An unresolvable value becomes NODE_UNKNOWN, without a finding. */
#ifndef ACCEL_EVAL_CLOUDFORMATION_VALUES_H
#define ACCEL_EVAL_CLOUDFORMATION_VALUES_H

#include "base/hash_map.h"
#include "eval/cloudformation/template.h"

#define FOR_EACH_KEY_PREFIX "Fn::ForEach::"

typedef struct {
  Arena *arena;
  Findings *findings;
  const Node *parameter_overrides;
  HashMap parameters;
  HashMap mappings;   /* Maps template_make_mapping_key's result to the second-level map. */
  HashMap conditions; /* Maps names to Condition. */
  const LoopVariable *loop_variable;
  size_t value_budget;         /* Number of values that may still be created. */
  size_t sensitive_read_count; /* Number of reads of NoEcho parameters. */
  int depth;
  bool is_limit_exceeded; /* A limit was exceeded and reported. */
} TemplateEvaluator;

/* Indexes the sections of `document` and evaluates its conditions. */
void template_init(TemplateEvaluator *evaluator, const Node *document);

/* Returns a new node, or nullptr if `node` is nullptr or resolves to AWS::NoValue. */
Node *template_resolve(TemplateEvaluator *evaluator, const Node *node);
/* Returns the value of the condition that `name_node` names: a boolean or an unknown. The result is
 * shared. */
const Node *template_evaluate_condition(TemplateEvaluator *evaluator, const Node *name_node);

/* Subtracts `cost` from the budget. Once it is exhausted, reports one finding at `origin` and
 * returns false. */
bool template_consume_budget(TemplateEvaluator *evaluator, const Node *origin, size_t cost);
const char *template_make_mapping_key(TemplateEvaluator *evaluator, const char *map_name,
                                      const char *top_level_key);
/* Returns the value of `Ref: name`, which occurs at `origin`. */
Node *template_resolve_reference(TemplateEvaluator *evaluator, const Node *origin,
                                 const char *name);
Node *template_new_unknown(TemplateEvaluator *evaluator, const Node *origin,
                           const char *description);
Node *template_new_string(TemplateEvaluator *evaluator, const Node *origin, const char *text);
/* Returns the list of substrings of `text` between separators, including empty ones. */
Node *template_split_string(TemplateEvaluator *evaluator, const Node *origin, const char *text,
                            const char *separator);

/* Calls the intrinsic function `name` (without "Fn::") with the unresolved `argument`. */
Node *template_call_function(TemplateEvaluator *evaluator, const char *name, const Node *argument);

#endif
