/* The schedulers and jobs of the two sides of a diff, and which of their items correspond. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_SIDES_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_SIDES_H

#include "operations/diff/match.h"

typedef struct {
  const Node *node; /* An item of "changes". */
  size_t old_index;
  size_t new_index; /* NO_COUNTERPART if the pool is deleted. */
} IndexedChange;

typedef ARRAY(IndexedChange) IndexedChangeList;

/* The change to a pool of the old side. It is zeroed if the pool is unchanged. */
typedef struct {
  const Node *change; /* Its item of "changes", or nullptr. */
  /* Identifies its new version among the new scheduler's targets; nullptr if it is deleted. */
  const Capacity *new_capacity;
  bool has_error; /* In its new version. */
} PoolTransition;

/* Returns a key that identifies the target that has `capacity`. */
const char *capacity_make_key(Arena *arena, const Capacity *capacity);

typedef struct JobSides JobSides;

/* `arena` is not released while the result is in use. */
JobSides *job_sides_new(Arena *arena, DiffSide *old_side, DiffSide *new_side,
                        IndexedChangeList changes, Suppressor suppressor);

/* The old scheduler is built on first use. Its evaluations are allocated
 * in the arena of job_sides_get_scratch_arena, which the caller may release. */
const Scheduler *job_sides_get_scheduler(JobSides *sides, bool is_old);
Arena *job_sides_get_scratch_arena(const JobSides *sides);

const DiffSide *job_sides_get_new_side(const JobSides *sides);
/* `target` belongs to the old scheduler. */
PoolTransition job_sides_get_transition(const JobSides *sides, const ScheduleTarget *target);
/* Returns the old version of the new side's job at `index`, or nullptr. */
const Job *job_sides_get_old_job(const JobSides *sides, size_t index);

#endif
