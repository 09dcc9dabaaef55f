/* A line of Lua may state a value that many pools inherit, in any number of definitions. Their
 * identical findings are reported as one, which lists the pools. */
#ifndef ACCEL_OPERATIONS_SHARED_FINDINGS_H
#define ACCEL_OPERATIONS_SHARED_FINDINGS_H

#include "document/findings.h"

typedef struct SharedFinding SharedFinding;

/* Returns a record of `finding`, which is at a line of Lua and was reported as `node`. It borrows
 * no memory from `finding`. `arena` is that of `node`. */
SharedFinding *shared_finding_new(Arena *arena, Node *node, const Finding *finding);

/* `finding` differs from the reported one only in its pool and hint. Returns whether `shared` now
 * represents it, which is false if each is at the call that created its own pool. */
bool shared_finding_merge(SharedFinding *shared, const Finding *finding);

/* If the pools' hints differ, replaces the hint of the reported finding with one that lists them.
 * Call it after the last merge. */
void shared_finding_combine_hints(const SharedFinding *shared);

#endif
