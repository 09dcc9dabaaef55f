/* The parts of a side that are unknown or were not read, and that may therefore have a pool that
 * seems to be created or deleted. */
#ifndef ACCEL_OPERATIONS_DIFF_COVERAGE_H
#define ACCEL_OPERATIONS_DIFF_COVERAGE_H

#include "operations/diff/side.h"

typedef struct {
  HashMap paths;     /* Relative files and directories. */
  HashMap resources; /* Those with a pool whose name or instance key is unknown. */
  bool is_whole_side;
} CoverageGaps;

/* Omits the skipped inputs that `other_side` has too. `counterparts` are those of `side`. */
CoverageGaps coverage_find_gaps(DiffSide *side, DiffSide *other_side, const size_t *counterparts);
/* Returns whether `gaps` may contain the pool with `identity`, which is of the other side. */
bool coverage_gaps_may_contain(Arena *arena, const CoverageGaps *gaps,
                               const PoolIdentity *identity);
/* Reports the error of `old_side`, and the inputs that only it skipped. */
void coverage_report_old_side(Findings *findings, DiffSide *old_side, DiffSide *new_side);

#endif
