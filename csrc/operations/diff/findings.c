#include "operations/diff/findings.h"

#include "model/redact.h"
#include "operations/suppression/suppression.h"

void diff_assign_findings(Diff *diff, const PoolChange *change, size_t first_index) {
  Operation *operation = diff->operation;
  Findings *findings = &operation->pending_findings;
  if (findings->count == first_index) return;
  const Pool *pool = pool_change_get_latest(change)->pool;
  const char *name = string_copy(findings->arena, pool_get_display_name(pool)),
             *environment = string_copy(findings->arena, pool->environment);
  const size_t pool_index = operation->pool_count + diff->reported_pool_count++;
  size_t kept_count = first_index;
  for (size_t i = first_index; i < findings->count; i++) {
    Finding finding = findings->items[i];
    finding.pool_name = name;
    finding.pool_location = pool->location;
    finding.pool_index = pool_index;
    finding.environment = environment;
    if (suppression_matches_finding(operation, &finding, pool) ||
        (finding.rule->is_reported_once &&
         !hash_map_add_key(operation->rule_context.arena, &diff->once_per_run_messages,
                           finding.message)))
      continue;
    findings->items[kept_count++] = finding;
  }
  findings_rollback(findings, kept_count);
  const size_t count = kept_count - first_index;
  Findings own_findings = {findings->arena, findings->items + first_index, count, count};
  if (change->before.pool) pool_redact_findings(change->before.pool, &own_findings);
  if (change->after.pool) pool_redact_findings(change->after.pool, &own_findings);
}
