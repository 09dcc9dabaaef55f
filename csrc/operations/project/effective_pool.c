#include "operations/project/effective_pool.h"

#include "mapping/dialect.h"
#include "rules/diff/provider_changes.h"

static void convert_gpu_names(Pool *pool, const Capacity *capacity) {
  for (Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next) {
    Field *gpu = &accelerator->fields[FIELD_GPU];
    LIST_FOREACH (Machine, machine, capacity->machines) {
      if (!gpu->string || !string_equal(machine->accelerator_name, gpu->string)) continue;
      gpu->string = machine->chip_id;
      break;
    }
  }
}

static bool is_empty(const FieldInfo *info, const Field *field) {
  switch (info->type) {
  case TYPE_STRING: return field->string && !*field->string;
  case TYPE_INTEGER: return info->flags & FLAG_ZERO_IS_UNSET && !field->integer;
  case TYPE_BOOLEAN: return !(info->flags & FLAG_DEFAULTS_TO_TRUE) && !field->boolean;
  default:
    return node_is_container(field->collection) && !field->collection->count &&
           !node_is_unknown(field->collection);
  }
}

/* Gives one form to a value that has the same effect whether it is stated or omitted. */
static void normalize_implied_values(Pool *pool) {
  const ProviderFields *fields = provider_get_fields(pool->provider);
  for (FieldId id = ACCELERATOR_FIELD_COUNT; id < fields->field_count; id++) {
    const FieldInfo *info = &fields->field_table[id];
    Field *field = &pool->fields[id];
    if (info->flags & FLAG_METADATA) continue;
    if (field_is_set(field) && is_empty(info, field)) *field = (Field){};
    if (info->flags & FLAG_DEFAULTS_TO_TRUE)
      pool_set_default(pool, nullptr, id, field_make_boolean(true, nullptr));
  }
}

static bool is_absent(const Pool *pool, FieldId id) {
  return pool_get_field_or_absent(pool, pool->accelerators, id)->state == STATE_ABSENT;
}

/* Returns the fields that `pool` omits, and of which `effective` has no value or only a guess. */
static FieldSet find_undetermined_fields(const Pool *pool, const Pool *effective,
                                         const Capacity *capacity) {
  if (pool->is_cpu_only || capacity->is_customer_managed) return 0;
  const bool has_unknown_source = pool->unusable_fields & (ESSENTIAL_FIELDS | FIELD(COUNT));
  const bool has_known_machine = field_is_set(&pool->fields[FIELD_MACHINE]);
  FieldSet fields = 0;
  FIELD_SET_FOREACH (id, MUTUALLY_DERIVED_FIELDS)
    if (is_absent(pool, id) &&
        (is_absent(effective, id) || (has_unknown_source && !has_known_machine)))
      fields |= FIELD_BIT(id);
  /* Only a definition gets the smallest machine; elsewhere the provider selects any. */
  if (is_absent(pool, FIELD_MACHINE) && !(pool->dialect && dialect_is_lua(pool->dialect)))
    fields |= FIELD(MACHINE);
  return fields;
}

Pool *effective_pool_build(RuleContext *context, const Pool *pool, const Capacity *capacity,
                           bool is_valid) {
  Pool *effective = pool_copy(context->arena, pool);
  if (is_valid) rules_apply_render_defaults(context, effective, capacity);
  const ProviderChanges *changes = provider_get_changes(pool->provider);
  if (changes->apply_defaults) changes->apply_defaults(context, effective, capacity);
  const FieldSet undetermined_fields = find_undetermined_fields(pool, effective, capacity);
  effective->unusable_fields |= undetermined_fields;
  /* The selection of a machine clears the minimums that it satisfies. */
  FIELD_SET_FOREACH (id,
                     undetermined_fields & FIELD(MACHINE) ? FIELD(VCPUS_MIN) | FIELD(RAM_MIN) : 0)
    if (!is_absent(pool, id)) effective->fields[id] = pool->fields[id];
  convert_gpu_names(effective, capacity);
  normalize_implied_values(effective);
  return effective;
}
