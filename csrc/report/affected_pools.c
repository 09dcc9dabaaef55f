#include "report/affected_pools.h"

#include <inttypes.h>

#include "base/strings.h"

static const char *format_location(Arena *arena, const Node *pool) {
  return string_format(arena, "%s:%" PRId64, node_get_string(pool, "file"),
                       node_get_integer(pool, "line"));
}

const char *report_identify_pool(Arena *arena, const Node *pool) {
  const char *name = node_get_string(pool, "name");
  return name ? name : format_location(arena, pool);
}

const char *report_format_affected_pools(Arena *arena, const Node *finding) {
  const Node *pools = node_get(finding, "pools");
  if (!pools) return nullptr;
  const char *first_name = node_get_string(pools->first, "name");
  if (pools->count == 1 && first_name)
    return string_format(arena, "affects 1 pool: %s (%s)", first_name,
                         format_location(arena, pools->first));
  StringList descriptions = {};
  for (const Node *pool = pools->first; pool && descriptions.count < MAX_LISTED_NAMES;
       pool = pool->next)
    *ARRAY_PUSH(arena, &descriptions) = report_identify_pool(arena, pool);
  return string_format(
      arena, "affects %zu pool%s: %s", pools->count, get_plural_suffix((int64_t)pools->count),
      string_list_format_summary(arena, &descriptions, descriptions.count, pools->count));
}
