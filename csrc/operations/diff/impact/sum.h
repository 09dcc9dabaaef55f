/* A sum of int64_t terms. It cannot overflow, so a term can be removed again. */
#ifndef ACCEL_OPERATIONS_DIFF_IMPACT_SUM_H
#define ACCEL_OPERATIONS_DIFF_IMPACT_SUM_H

#include "base/arena.h"

typedef _BitInt(128) Sum [[gnu::aligned(ARENA_ALIGNMENT)]];

static inline int64_t sum_clamp(Sum sum) {
  return sum < 0 ? 0 : sum > INT64_MAX ? INT64_MAX : (int64_t)sum;
}

#endif
