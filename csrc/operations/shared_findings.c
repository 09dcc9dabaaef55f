#include "operations/shared_findings.h"

#include "base/buffer.h"
#include "base/caller.h"
#include "base/strings.h"
#include "report/affected_pools.h"

enum { MAX_LISTED_HINTS = 4 };

/* The pools that have one hint. */
typedef struct {
  const char *hint;
  StringList pool_names; /* The first MAX_LISTED_NAMES. */
  size_t pool_count;
} HintGroup;

struct SharedFinding {
  Arena *arena;
  Node *node;
  Node *pools; /* nullptr while the finding is only at the call that created its pool. */
  size_t last_pool_index;
  ARRAY(HintGroup) hint_groups;
  bool has_unlisted_hints;
};

/* A template has a positive depth; a workload or a reference has the line of its constructor. */
static bool is_inherited(const Finding *finding) {
  const SourceLocation location = finding->location, pool_location = finding->pool_location;
  return pool_location.source &&
         (location.inheritance_depth || location.line != pool_location.line ||
          !string_equal(location.source->name, pool_location.source->name));
}

static void add_hint(SharedFinding *shared, const Node *pool, const char *hint) {
  Arena *arena = shared->arena;
  size_t index = 0;
  while (index < shared->hint_groups.count &&
         !string_equal(shared->hint_groups.items[index].hint, hint))
    index++;
  if (index == MAX_LISTED_HINTS) {
    shared->has_unlisted_hints = true;
    return;
  }
  if (index == shared->hint_groups.count)
    *ARRAY_PUSH(arena, &shared->hint_groups) = (HintGroup){.hint = string_copy(arena, hint)};
  HintGroup *group = &shared->hint_groups.items[index];
  if (group->pool_count++ < MAX_LISTED_NAMES)
    *ARRAY_PUSH(arena, &group->pool_names) = report_identify_pool(arena, pool);
}

static void add_pool(SharedFinding *shared, const char *name, SourceLocation location,
                     const char *hint) {
  Arena *arena = shared->arena;
  if (!shared->pools) {
    node_add_integer(arena, shared->node, "pool_count", 0);
    shared->pools = node_add_list(arena, shared->node, "pools");
  }
  node_get(shared->node, "pool_count")->integer++;
  Node *pool = node_append(shared->pools, node_new(arena, NODE_MAP));
  node_add_string_or_null(arena, pool, "name", name);
  /* The error of a project's policy names a pool of any dialect, which has only an offset. */
  Locator locator = {};
  if (!location.line) locator_seek(&locator, location = location_resolve(location));
  node_add_string(arena, pool, "file", location.source->name);
  node_add_integer(arena, pool, "line", location.line ? location.line : locator.line);
  if (hint) add_hint(shared, pool, hint);
}

SharedFinding *shared_finding_new(Arena *arena, Node *node, const Finding *finding) {
  SharedFinding *shared = ARENA_NEW(arena, SharedFinding);
  *shared = (SharedFinding){arena, node, .last_pool_index = finding->pool_index};
  if (is_inherited(finding))
    add_pool(shared, finding->pool_name, finding->pool_location, finding->hint);
  return shared;
}

bool shared_finding_merge(SharedFinding *shared, const Finding *finding) {
  /* Only one of the definitions that require a file may read the field back. */
  Node *is_safe = node_get(node_get(shared->node, "fix"), "safe");
  if (is_safe && finding->fix.text && !fix_is_safe(finding->fix)) is_safe->boolean = false;
  if (!shared->pools) {
    if (!is_inherited(finding)) return false;
    /* The first pool is the template itself. */
    add_pool(shared, node_get_string(shared->node, "pool"), finding->location,
             node_get_string(shared->node, "hint"));
  }
  const char *last_name = node_get_string(shared->pools->last, "name");
  if (finding->pool_index != shared->last_pool_index ||
      (finding->pool_name != last_name && !string_equal(finding->pool_name, last_name)))
    add_pool(shared, finding->pool_name, finding->pool_location, finding->hint);
  shared->last_pool_index = finding->pool_index;
  return true;
}

void shared_finding_combine_hints(const SharedFinding *shared) {
  Arena *arena = shared->arena;
  const HintGroup *groups = shared->hint_groups.items;
  if (!shared->hint_groups.count || groups[0].pool_count == shared->pools->count) return;
  Buffer text = buffer_make(arena);
  for (size_t i = 0; i < shared->hint_groups.count; i++)
    buffer_append_format(&text, "%sfor %s, %s", i ? "; " : "",
                         string_list_format_summary(arena, &groups[i].pool_names,
                                                    groups[i].pool_names.count,
                                                    groups[i].pool_count),
                         groups[i].hint);
  if (shared->has_unlisted_hints)
    buffer_append_format(&text, "; for the hint of any other pool, select it with %s",
                         caller_format_option(arena, OPTION_POOL));
  Node *hint = node_get(shared->node, "hint");
  hint->kind = NODE_STRING;
  hint->text = buffer_get_string(&text);
}
