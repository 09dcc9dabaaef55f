/* The state of a diff, which its stages share. */
#ifndef ACCEL_OPERATIONS_DIFF_DIFF_H
#define ACCEL_OPERATIONS_DIFF_DIFF_H

#include "operations/diff/coverage.h"
#include "operations/diff/impact/impact.h"
#include "operations/diff/match.h"
#include "operations/diff/result.h"

typedef struct {
  Operation *operation; /* It has the findings of the new side, and those of the changes. */
  DiffSide old_side, new_side;
  RuleContext context; /* For the stages of one change. Its arena is released after each. */
  PoolMatches matches;
  CoverageGaps old_gaps, new_gaps;
  ChangeWriter writer;
  Impact *impact;
  /* The resources with inline pools: those of each side, and those that are replaced. */
  HashMap old_parents, new_parents, replaced_parents, new_parents_with_blocks;
  HashMap certainly_replaced_parents;
  HashMap once_per_run_messages;
  size_t reported_pool_count;
  /* The pools with unknown values that are assumed to be unchanged. */
  size_t assuming_pool_count;
  SourceLocation first_assumption_location;
  const char *first_assumption;
} Diff;

/* Reads and compares the two sides, and completes the result of `operation`. */
void diff_run(Operation *operation, DiffSide old_side, DiffSide new_side);

#endif
