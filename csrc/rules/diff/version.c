#include "rules/diff/version.h"

#include "model/redact.h"
#include "rules/diff/provider_changes.h"
#include "rules/engine.h"

void pool_version_resolve(Arena *arena, PoolVersion *version) {
  RuleContext context = *version->context;
  context.arena = arena;
  context.findings = &(Findings){.arena = arena};
  version->capacity = rules_check_pool(&context, version->pool);
  version->has_sensitive_capacity = pool_has_sensitive_provisioning_field(version->pool);
  Pool *effective = pool_copy(arena, version->pool);
  if (version->is_valid) rules_apply_render_defaults(&context, effective, version->capacity);
  const ProviderChanges *changes = provider_get_changes(effective->provider);
  if (changes->apply_defaults) changes->apply_defaults(&context, effective, version->capacity);
  version->effective = effective;
}

static bool has_error_on_date(Arena *arena, const Pool *pool, const RuleContext *date_context) {
  RuleContext context = *date_context;
  context.arena = arena;
  context.findings = &(Findings){.arena = arena};
  rules_check_pool(&context, pool);
  return findings_find_error(context.findings, 0);
}

void pool_change_align_defaults(Arena *arena, PoolChange *change) {
  const RuleContext *context = change->after.context;
  if (change->before.context->as_of == context->as_of ||
      has_error_on_date(arena, change->before.pool, context) !=
          has_error_on_date(arena, change->after.pool, context))
    return;
  PoolVersion version = change->before;
  version.context = context;
  version.is_valid = change->after.is_valid;
  pool_version_resolve(arena, &version);
  change->before.effective = version.effective;
}

static void restore_field(Arena *arena, Pool *pool, const Pool *deployed, FieldId id) {
  if (id >= ACCELERATOR_FIELD_COUNT) {
    pool_set_field(pool, nullptr, id, deployed->fields[id]);
    return;
  }
  const Field *field = pool_get_field_or_absent(deployed, deployed->accelerators, id);
  if (!pool->accelerators && field->state == STATE_ABSENT) return;
  if (!pool->accelerators) pool_add_accelerator(arena, pool, nullptr);
  pool->is_cpu_only = false;
  pool_set_field(pool, pool->accelerators, id, *field);
}

bool pool_change_restore_retained_fields(Arena *arena, PoolChange *change) {
  Pool *pool = nullptr;
  for (size_t i = 0; i < change->fields.count; i++) {
    const FieldChange *field = &change->fields.items[i];
    if (!field->is_retained || field->action || field->kind != FIELD_CHANGE_MODELED) continue;
    if (!pool) pool = pool_copy(arena, change->after.pool);
    restore_field(arena, pool, change->before.effective, field->id);
  }
  if (!pool) return false;
  change->after.pool = pool;
  pool_version_resolve(arena, &change->after);
  return true;
}
