/* Evaluates a CloudFormation template's parameters, mappings, conditions and intrinsic functions.
 */
#ifndef ACCEL_EVAL_CLOUDFORMATION_TEMPLATE_H
#define ACCEL_EVAL_CLOUDFORMATION_TEMPLATE_H

#include "document/findings.h"
#include "document/node.h"

/* Prefix of a dynamic reference, a value that CloudFormation fetches at deployment. It has no
 * escape syntax. */
#define CLOUDFORMATION_DYNAMIC_REF_PREFIX "{{resolve:"

/* A variable bound by Fn::ForEach. */
typedef struct LoopVariable LoopVariable;
struct LoopVariable {
  const char *name;
  const Node *value;
  const LoopVariable *outer;
};

typedef struct {
  const Node *declaration;           /* Its key is the logical id. */
  const LoopVariable *loop_variable; /* The innermost one, or nullptr. */
  const Node *properties; /* Resolved; unresolvable values are NODE_UNKNOWN. nullptr if absent. */
  bool is_disabled;       /* Its condition is known to be false. */
  bool is_condition_unknown;
} CloudFormationResource;

typedef struct {
  const char *resource_type;
  void (*visit)(const CloudFormationResource *resource, void *data);
  void *data;
  bool retain_memory; /* If false, the arena is reset after each visit. */
} CloudFormationVisitor;

/* Returns the name, without "Fn::", of the function that `node` calls in short or long form, or
 * nullptr. */
const char *cloudformation_get_function_name(const Node *node);

/* Returns whether `parameter` has a NoEcho attribute with any value other than false. */
bool cloudformation_is_no_echo(const Node *parameter);

/* Visits the resources of `visitor.resource_type`, including those in Fn::ForEach. `variables` is a
 * map of parameter values that override the defaults. */
void cloudformation_visit_resources(Arena *arena, const Node *document, Findings *findings,
                                    const Node *variables, CloudFormationVisitor visitor);

#endif
