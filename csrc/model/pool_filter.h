/* Selects pools by the `pool` option: a pool's name, or a glob. */
#ifndef ACCEL_MODEL_POOL_FILTER_H
#define ACCEL_MODEL_POOL_FILTER_H

#include "model/pool.h"

typedef struct {
  const char *text;    /* If nullptr, every pool is selected. */
  bool has_name_match; /* A pool has the name `text`. */
  bool has_glob_match; /* `text` matches a pool that has another name. */
} PoolFilter;

/* Returns whether `text`, which may be nullptr, is the name of `pool` or of its group. */
bool pool_is_named_by_filter(const Pool *pool, const char *text);
/* Returns whether `filter` selects `pool`, and records how it matched. */
bool pool_filter_select(Arena *arena, PoolFilter *filter, const Pool *pool);

#endif
