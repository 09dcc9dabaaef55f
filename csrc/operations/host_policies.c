#include "operations/host_policies.h"

#include "base/files.h"
#include "model/redact.h"
#include "operations/jobs.h"
#include "operations/pool_writing.h"

const Pool *host_policies_merge_variants(Arena *arena, const Pool *pool) {
  if (!pool->next_variant) return pool;
  Pool *merged_pool = pool_copy(arena, pool);
  for (const Pool *variant = pool->next_variant; variant; variant = variant->next_variant) {
    FIELD_SET_FOREACH (id, variant->fields_from_extra & ~ALL_ACCELERATOR_FIELDS)
      pool_set_field(merged_pool, nullptr, id, variant->fields[id]);
    if (variant->fields_from_extra & (FIELD(ACCELERATORS) | ALL_ACCELERATOR_FIELDS))
      merged_pool->accelerators = variant->accelerators;
  }
  return merged_pool;
}

void host_policies_add_target(Operation *operation, PolicyTargets *targets, const Pool *pool) {
  Arena *arena = operation->rule_context.arena;
  *ARRAY_PUSH(arena, &targets->pools) = pool;
  node_append(targets->pool_tables,
              operation_build_pool_table(arena, &operation->rule_context,
                                         host_policies_merge_variants(arena, pool)));
}

/* A violation of a policy over all pools, or a policy's own error, may quote any pool. */
static void redact_findings_without_pool(Findings *findings, const PoolList *pools) {
  for (size_t i = 0; i < findings->count; i++)
    if (!findings->items[i].pool_location.source)
      pool_redact_quoting_findings(pools->items, pools->count,
                                   &(Findings){findings->arena, &findings->items[i], 1, 1});
}

void host_policies_apply(Operation *operation, ReadContext *context, PolicyTargets *targets) {
  const accel_options *options = operation->options;
  targets->is_complete = !operation->severity_counts[ACCEL_SEVERITY_ERROR];
  const JobCollection *jobs = options->policy_count ? operation->jobs : nullptr;
  for (size_t i = 0; jobs && i < jobs->jobs.count; i++)
    if (policy_applies_to_job(jobs->jobs.items[i]))
      *ARRAY_PUSH(context->arena, &targets->jobs) = jobs->jobs.items[i];
  for (size_t i = 0; i < options->policy_count; i++) {
    const accel_input *input = &options->policies[i];
    const Source *source = input_load_source(context->arena, input);
    const char *directory =
        input->kind == INPUT_PATH ? path_get_directory(context->arena, input->name) : nullptr;
    operation->context->sandbox.read_definition(operation, context, source, directory, targets);
  }
  redact_findings_without_pool(context->findings, &targets->pools);
  operation_flush_findings(operation);
}
