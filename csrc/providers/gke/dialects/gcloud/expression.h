/* Converts a shell word to an expression for a rendered command. */
#ifndef ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_EXPRESSION_H
#define ACCEL_PROVIDERS_GKE_DIALECTS_GCLOUD_EXPRESSION_H

#include "eval/shell/script.h"

/* Returns an accel.ref whose expression expands to `text` inside double quotes, or nullptr if
 * `text` is a constant. The reference is unwritable if an expansion in `text` cannot be copied. */
Node *gcloud_make_reference(Arena *arena, ShellText text);

#endif
