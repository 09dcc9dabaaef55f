/* Marks the values that a plan or state declares sensitive. Both functions accept nullptr. */
#ifndef ACCEL_DIALECTS_TERRAFORM_SENSITIVE_H
#define ACCEL_DIALECTS_TERRAFORM_SENSITIVE_H

#include "document/node.h"

/* `mask` is an `after_sensitive` or a `sensitive_values`: it has the structure of `values`, with
 * true for each sensitive value. */
void terraform_apply_sensitive_mask(Arena *arena, Node *values, const Node *mask);
/* `paths` is a state file's `sensitive_attributes`: a list of lists of steps. */
void terraform_apply_sensitive_paths(Node *attributes, const Node *paths);

#endif
