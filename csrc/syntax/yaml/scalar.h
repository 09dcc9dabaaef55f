/* Resolves the type of an unquoted scalar, which libyaml leaves to its caller. */
#ifndef ACCEL_SYNTAX_YAML_SCALAR_H
#define ACCEL_SYNTAX_YAML_SCALAR_H

#include "document/node.h"

/* Converts the string `node` to null, a boolean or a number according to YAML 1.1. `node->text`
 * keeps the source text. */
void yaml_resolve_scalar(Arena *arena, Node *node);

#endif
