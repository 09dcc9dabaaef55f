/* Terraform's patterns are in Go's RE2 syntax, which PCRE2 reads differently in a few places. */
#ifndef ACCEL_EVAL_TERRAFORM_FUNCTIONS_RE2_SYNTAX_H
#define ACCEL_EVAL_TERRAFORM_FUNCTIONS_RE2_SYNTAX_H

#include "base/arena.h"

/* Returns a PCRE2 pattern with the meaning that `pattern` has in RE2. Returns nullptr for syntax
 * that RE2 rejects, such as lookahead, or with which the two may match differently. */
const char *re2_translate_pattern(Arena *arena, const char *pattern);

#endif
