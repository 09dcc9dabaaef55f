/* Determines whether a parameter or mapping that a fix edits has any use but those of its findings.
 */
#ifndef ACCEL_EVAL_CLOUDFORMATION_LITERAL_USES_H
#define ACCEL_EVAL_CLOUDFORMATION_LITERAL_USES_H

#include "document/findings.h"

/* Clears `fix.is_shared` of each finding from `first_index` on if the parameter or mapping that
 * contains its literal has as many references in `document` as the literal has pools with a fix. */
void cloudformation_find_unshared_fixes(Arena *arena, const Node *document, Findings *findings,
                                        size_t first_index);

#endif
