#include "model/pool_filter.h"

#include "base/glob.h"
#include "base/strings.h"
#include "model/redact.h"

bool pool_is_named_by_filter(const Pool *pool, const char *text) {
  return text && (string_equal(pool->fields[FIELD_NAME].string, text) ||
                  string_equal(pool->group_name, text));
}

static bool pool_matches_glob(Arena *arena, const Pool *pool, const char *glob) {
  /* A partial match would reveal part of a sensitive name, so only `*` selects one, as it does an
   * absent or unknown name. */
  const char *name = pool->fields[FIELD_NAME].string;
  if (!name || pool_has_sensitive_name(pool)) return *glob && !glob[strspn(glob, "*")];
  return glob_matches(arena, glob, name, 0) ||
         (pool->group_name && glob_matches(arena, glob, pool->group_name, 0));
}

bool pool_filter_select(Arena *arena, PoolFilter *filter, const Pool *pool) {
  if (!filter->text) return true;
  if (pool_is_named_by_filter(pool, filter->text)) {
    filter->has_name_match = true;
    return true;
  }
  if (!pool_matches_glob(arena, pool, filter->text)) return false;
  filter->has_glob_match = true;
  return true;
}
