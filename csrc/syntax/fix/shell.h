/* Finds the shell or make variable through which a literal reaches a command. */
#ifndef ACCEL_SYNTAX_FIX_SHELL_H
#define ACCEL_SYNTAX_FIX_SHELL_H

#include "document/findings.h"
#include "syntax/fix/use.h"
#include "syntax/fix/words.h"

/* Zero-initialise it for each file. */
typedef struct {
  WordCounts words;
  bool is_built;
  bool has_hidden_uses; /* Another file or a child process can read any variable. */
} ShellIndex;

/* Requires that `finding` has a resolved location. Returns zero unless that is in the value of an
 * assignment that exports nothing, and the pool's command names the variable exactly once. */
VariableUse shell_find_variable_use(Arena *arena, ShellIndex *index, const Finding *finding);

#endif
