/* Visits the names that a template's values refer to. Functions must be in long form. */
#ifndef ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_NAMES_H
#define ACCEL_PROVIDERS_DEADLINE_DIALECTS_CLOUDFORMATION_NAMES_H

#include "document/node.h"

typedef enum {
  CFN_NAME_PARAMETER_OR_RESOURCE, /* The argument of a Ref. */
  CFN_NAME_RESOURCE,
  CFN_NAME_CONDITION,
  CFN_NAME_MAPPING, /* A nullptr name matches any mapping. */
} CfnNameKind;

typedef struct {
  Arena *arena;
  void (*visit)(CfnNameKind kind, const char *name, void *data);
  void *data;
} CfnNameVisitor;

/* Visits each name that `value` refers to, except pseudo parameters. */
void cloudformation_visit_names(const CfnNameVisitor *visitor, const Node *value);
/* Visits the names that `resource` refers to, including those in its Condition and DependsOn. */
void cloudformation_visit_resource_names(const CfnNameVisitor *visitor, const Node *resource);

#endif
