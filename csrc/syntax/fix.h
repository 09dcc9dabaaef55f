/* Converts a value that a rule proposes into a text edit. */
#ifndef ACCEL_SYNTAX_FIX_H
#define ACCEL_SYNTAX_FIX_H

#include "document/findings.h"

/* Each gives the most recent finding a fix that changes the value or key at its location, and keeps
 * its quoting where the syntax allows. None adds a fix unless that location is a literal whose text
 * is exactly the current value, so a caller need not know where a value came from. */
void findings_propose_fix(Findings *findings, FixProposal proposal);
/* `value` is a string node. Does nothing if `proposed_value` is nullptr. */
void findings_propose_string_fix(Findings *findings, const Node *value, const char *proposed_value,
                                 FixSafety safety);
void findings_propose_key_fix(Findings *findings, const char *current_key, const char *proposed_key,
                              FixSafety safety);

/* Returns FIX_SAFE if `text` differs from `name` only in letter case, spaces, '-' and '_'. */
FixSafety fix_classify_spelling(const char *text, const char *name);

/* Returns the fix that applies `proposal` to the literal at `location`, or one without text. */
Fix fix_make(Arena *arena, SourceLocation location, const FixProposal *proposal);

/* Removes the fixes of the findings from `first_index` on, as for text that a tool generated. */
void findings_remove_fixes(Findings *findings, size_t first_index);

#endif
