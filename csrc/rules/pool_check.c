#include "rules/pool_check.h"

#include "base/caller.h"
#include "base/number.h"
#include "rules/provider_rules.h"
#include "syntax/fix.h"

const Rule rule_unchecked_machine = {
    .id = "unchecked-machine",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "The catalog has the machine types of a pool without GPUs",
    .reason =
        "The catalog lists only machine types that can have GPUs. A pool without GPUs is rendered "
        "as it is written, and counts as partly checked if a rule needs another type.",
    .sources = {"docs/reference/gke.md"},
    .is_reported_once = true,
};

/* Returns the fields that affect neither a pool's capacity nor a verdict on its GPUs. */
static FieldSet get_non_capacity_fields(const Pool *pool) {
  return FIELD(NAME) | FIELD(WORKLOAD) | FIELD(IGNORE) | FIELD(META) | FIELD(EXTRA) |
         FIELD(LABELS) | FIELD(TAINTS) | pool->provider->rules->non_capacity_fields;
}

PoolCheckContext pool_check_make(RuleContext *context, const Pool *pool) {
  Capacity *capacity = arena_alloc(context->arena, sizeof *capacity);
  *capacity = (Capacity){
      .provider = pool->provider,
      .unresolved_fields = pool->unusable_fields & ~get_non_capacity_fields(pool),
      .gpus_per_machine = pool->is_cpu_only ? (accel_range){0, 0} : (accel_range){-1, -1},
      .machine_count = {-1, -1}};
  PoolCheckContext check = {.arena = context->arena,
                            .catalog = context->catalog,
                            .findings = context->findings,
                            .as_of = context->as_of,
                            .default_region = context->default_region,
                            .listings = context->listings,
                            .pool = pool,
                            .unusable_fields = pool->unusable_fields,
                            .capacity = capacity};
  pool_check_select_accelerator(&check, pool->accelerators);
  return check;
}

void pool_check_run_stage(PoolCheckContext *check, int stage) {
  for (const RuleGroup *const *group = check->pool->provider->rules->groups; group && *group;
       group++)
    for (const CheckStep *step = (*group)->steps_by_stage[stage]; step && step->run; step++)
      if (pool_check_can_use_fields(check, step->required_fields)) step->run(check);
}

void pool_check_set_machine(PoolCheckContext *check, Machine machine) {
  Capacity *capacity = check->capacity;
  Machine *copy = arena_alloc(check->arena, sizeof *copy);
  *copy = machine;
  capacity->machines.items = copy;
  capacity->machines.count = 1;
  if (machine.gpu_count)
    capacity->gpus_per_machine = (accel_range){machine.gpu_count, machine.gpu_count};
}

void pool_check_report_unchecked_machine(PoolCheckContext *check, FieldId id, const char *subject) {
  check->capacity->unresolved_fields |= FIELD_BIT(id);
  REPORT(check, rule_unchecked_machine, id,
         "for each %s without GPUs, %s is not checked: the catalog has only GPU machines",
         check->pool->provider->pool_noun, subject);
}

void pool_check_select_accelerator(PoolCheckContext *check, const Accelerator *accelerator) {
  static const Accelerator empty_accelerator;
  check->accelerator = accelerator ? accelerator : &empty_accelerator;
  check->unusable_fields =
      (check->unusable_fields & ~ALL_ACCELERATOR_FIELDS) | check->accelerator->unusable_fields;
  if (!accelerator && !pool_check_can_use_fields(check, FIELD(ACCELERATORS)))
    pool_check_invalidate_fields(check, ALL_ACCELERATOR_FIELDS);
}

void pool_check_invalidate_fields(PoolCheckContext *check, FieldSet fields) {
  check->unusable_fields |= fields;
  check->capacity->unresolved_fields |= fields & ~get_non_capacity_fields(check->pool);
}

bool pool_check_invalidate_shared_bound(PoolCheckContext *check, FieldId id) {
  const FieldInfo *info = pool_get_field_info(check->pool, id);
  if (!(info->flags & FLAG_MAXIMUM)) return false;
  const Field *max_field = pool_check_get_field(check, id);
  const Field *min_field = pool_check_get_field(check, info->other_bound);
  bool is_same_error = max_field->origin && max_field->origin == min_field->origin &&
                       field_is_set(min_field) && max_field->integer == min_field->integer &&
                       !pool_check_can_use_fields(check, FIELD_BIT(info->other_bound));
  if (is_same_error) pool_check_invalidate_fields(check, FIELD_BIT(id));
  return is_same_error;
}

SourceLocation pool_check_get_item_location(const PoolCheckContext *check, FieldId id,
                                            const Node *item) {
  return item->location.source ? item->location
                               : pool_get_field_location(check->pool, check->accelerator, id);
}

const char *pool_check_format_catalog_hint(const PoolCheckContext *check, const Rule *rule,
                                           const char *hint) {
  return string_format(check->arena, "%s; if it is newer than the catalog (%s), pass %s or %s",
                       hint, date_format(check->arena, catalog_get_date(check->catalog)),
                       caller_format_option_value(check->arena, OPTION_CATALOG, "FILE"),
                       caller_format_option_value(check->arena, OPTION_IGNORE, rule->id));
}

void pool_check_add_catalog_hint(PoolCheckContext *check, const char *hint) {
  const Finding *finding = &check->findings->items[check->findings->count - 1];
  ADD_HINT(check, "%s", pool_check_format_catalog_hint(check, finding->rule, hint));
}

int gpu_count_set_find_nearest(GpuCountSet counts, int64_t requested_count) {
  int nearest_count = 0;
  for (; counts && (!nearest_count || nearest_count < requested_count); counts &= counts - 1)
    nearest_count = __builtin_ctzll(counts);
  return nearest_count;
}

const char *gpu_count_set_format(Arena *arena, GpuCountSet counts) {
  StringList count_strings = {};
  for (; counts; counts &= counts - 1)
    *ARRAY_PUSH(arena, &count_strings) = integer_format(arena, __builtin_ctzll(counts));
  return string_list_format_series(arena, &count_strings, "or");
}

void pool_check_propose_string(PoolCheckContext *check, FieldId id, const char *value,
                               FixSafety safety) {
  const Field *field = pool_check_get_field(check, id);
  if (!field_is_set(field) || !field->origin) return;
  findings_propose_fix(check->findings,
                       (FixProposal){field->string, value, field->origin->key, FIX_STRING, safety});
}

void pool_check_propose_name(PoolCheckContext *check, FieldId id, const char *value) {
  const char *name = pool_check_get_field(check, id)->string;
  if (name) pool_check_propose_string(check, id, value, fix_classify_spelling(name, value));
}

void pool_check_propose_integer(PoolCheckContext *check, FieldId id, int64_t value) {
  const Field *field = pool_check_get_field(check, id);
  if (!field_is_set(field) || !field->origin) return;
  findings_propose_fix(check->findings, (FixProposal){integer_format(check->arena, field->integer),
                                                      integer_format(check->arena, value),
                                                      field->origin->key, FIX_INTEGER, FIX_UNSAFE});
}
