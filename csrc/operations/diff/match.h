/* Pairs each pool with its counterpart on the other side. */
#ifndef ACCEL_OPERATIONS_DIFF_MATCH_H
#define ACCEL_OPERATIONS_DIFF_MATCH_H

#include "operations/diff/side.h"

/* The values of a counterpart that are not an index. */
constexpr size_t NO_COUNTERPART = SIZE_MAX;
constexpr size_t AMBIGUOUS_COUNTERPART = SIZE_MAX - 1;

typedef struct {
  size_t *old_counterparts; /* For each old pool, the index of a new one. */
  size_t *new_counterparts;
  /* For each deleted pool, the address of a created one with its name and parent, or nullptr. */
  const char **recreated_addresses;
} PoolMatches;

PoolMatches diff_match_pools(Arena *arena, const DiffSide *old_side, const DiffSide *new_side);

#endif
