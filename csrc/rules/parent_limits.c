#include "rules/parent_limits.h"

#include "model/redact.h"
#include "model/resource_limits.h"
#include "rules/provider_rules.h"

/* Returns the GPU count of the earlier pools that have the parent and the accelerator of `pool`. */
static int64_t *get_shared_gpu_count(Arena *scratch_arena, const Pool *pool,
                                     const Capacity *capacity, DeploymentScope scope) {
  Arena *arena = scope.deployment->arena;
  HashMap *gpu_counts = &scope.deployment->gpu_counts_by_parent_limit;
  const SourceLocation location = pool->parent_limits->location;
  const char *key = string_format(
      scratch_arena, "%p %zu %s %s", (const void *)location.source, (size_t)location.offset,
      capacity->machines.items->accelerator_name, scope.parent_key ? scope.parent_key : "");
  int64_t *gpu_count = (int64_t *)hash_map_get(gpu_counts, key);
  if (!gpu_count) {
    gpu_count = ARENA_NEW(arena, int64_t);
    hash_map_put(arena, gpu_counts, string_copy(arena, key), gpu_count);
  }
  return gpu_count;
}

void rules_check_parent_limit(RuleContext *context, const Pool *pool, const Capacity *capacity,
                              DeploymentScope scope) {
  if (!pool->parent_limits || !capacity->machines.count) return;
  /* A total would reveal a sensitive size in the finding on another pool. */
  const bool shares_total = scope.deployment && !scope.deployment->may_have_alternatives &&
                            !pool->is_disabled && !pool_get_sensitive_fields(pool);
  pool->provider->rules->check_parent_gpu_limit(
      context, pool, capacity,
      shares_total ? get_shared_gpu_count(context->arena, pool, capacity, scope) : &(int64_t){});
}
