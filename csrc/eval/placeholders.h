/* Placeholders that envsubst, Flux, Kustomize or Helm substitutes before a manifest is applied. */
#ifndef ACCEL_EVAL_PLACEHOLDERS_H
#define ACCEL_EVAL_PLACEHOLDERS_H

#include "document/node.h"

typedef struct {
  Arena *arena;
  const Node *variables;
  const char *substituted_tag;      /* Set on each string in which a variable was substituted. */
  const char *const *verbatim_keys; /* Keys whose values are not substituted; nullptr-terminated. */
} SubstitutionContext;

/* Returns `node`, or a copy in which each string that contains $NAME, ${NAME}, ${NAME:-default},
 * $(NAME) or {{ markup }} is substituted or unknown. */
const Node *placeholders_substitute(const SubstitutionContext *context, const Node *node);

/* Returns whether `variables` has a value for every placeholder in `text`. */
bool placeholders_are_defined(Arena *arena, const Node *variables, const char *text);

#endif
