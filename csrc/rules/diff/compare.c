#include "rules/diff/compare.h"

#include "mapping/dialect.h"
#include "rules/diff/native_settings.h"
#include "rules/diff/provider_changes.h"
#include "rules/fleet.h"

/* Returns whether the set `field` has the value that the provider assumes if it is absent. */
static bool has_implied_value(const FieldInfo *info, const Field *field) {
  switch (info->type) {
  case TYPE_STRING: return !*field->string;
  case TYPE_INTEGER: return info->flags & FLAG_ZERO_IS_UNSET && !field->integer;
  case TYPE_BOOLEAN: return field->boolean == !!(info->flags & FLAG_DEFAULTS_TO_TRUE);
  default: return false;
  }
}

static bool is_effectively_absent(const FieldInfo *info, const Field *field) {
  return field_is_set(field) ? has_implied_value(info, field) : field->state == STATE_ABSENT;
}

/* Returns false if the fields need to be compared as nodes. */
static bool are_fields_equal(const FieldInfo *info, const Field *a, const Field *b) {
  if (!field_is_set(a) || !field_is_set(b))
    return is_effectively_absent(info, a) && is_effectively_absent(info, b);
  switch (info->type) {
  case TYPE_STRING:
    return string_equal(a->string, b->string) || (info->flags & FLAG_CASE_INSENSITIVE &&
                                                  string_equal_ignoring_case(a->string, b->string));
  case TYPE_INTEGER: return a->integer == b->integer;
  case TYPE_BOOLEAN: return a->boolean == b->boolean;
  default: return false;
  }
}

/* Returns whether the field of `version->effective` is, or was computed from, a sensitive value. */
static bool is_sensitive_field(const PoolVersion *version, FieldId id, const Field *field) {
  const Pool *pool = version->pool;
  const Field *stated = pool_get_field_or_absent(pool, pool->accelerators, id);
  return node_is_sensitive(field->origin) || node_is_sensitive(stated->origin) ||
         (version->has_sensitive_capacity && stated->state == STATE_ABSENT);
}

static Node *make_value(Arena *arena, const PoolVersion *version, FieldId id, const Field *field) {
  if (field->state == STATE_ABSENT) return nullptr;
  if (field->state == STATE_UNKNOWN && !node_is_unknown(field->origin))
    return node_new_unknown(arena, "an unknown value", "\nunknown\n");
  if (!field_is_set(field))
    return field->origin ? node_shallow_copy(arena, field->origin) : nullptr;
  Node *value = diff_make_field_node(arena, pool_get_field_info(version->pool, id)->type, field);
  /* The keys of a map with a sensitive member may be sensitive too. */
  if (is_sensitive_field(version, id, field) &&
      (value->kind == NODE_MAP || !node_is_sensitive(value)))
    value->location.is_sensitive = true;
  return value;
}

/* Returns the value of an accelerator field, or a list of its distinct values. */
static const Node *make_accelerator_value(Arena *arena, const PoolVersion *version, FieldId id) {
  const FieldInfo *info = pool_get_field_info(version->pool, id);
  Node *list = node_new(arena, NODE_LIST);
  HashMap seen_values = {};
  for (const Accelerator *accelerator = version->effective->accelerators; accelerator;
       accelerator = accelerator->next) {
    const Field *field = &accelerator->fields[id];
    Node *value =
        is_effectively_absent(info, field) ? nullptr : make_value(arena, version, id, field);
    const char *text = value ? node_format_scalar(arena, value) : nullptr;
    if (value && (!text || hash_map_add_key(arena, &seen_values, text))) node_append(list, value);
  }
  return list->count > 1 ? list : list->first;
}

static bool has_several_accelerators(const Pool *pool) {
  return pool->accelerators && pool->accelerators->next;
}

static FieldSet get_parent_fields(const Provider *provider) {
  const ProviderPoolIdentity *identity = provider->pool_identity;
  return identity && identity->parent_noun
             ? FIELD_BIT(identity->parent_field) | identity->parent_qualifier_fields
             : 0;
}

static const Field *get_stated_field(const PoolVersion *version, FieldId id) {
  return pool_get_field_or_absent(version->pool, version->pool->accelerators, id);
}

/* Returns whether a difference in the field says nothing about the deployed pool. */
static bool is_incomparable(const PoolChange *change, FieldId id) {
  const Field *before = get_stated_field(&change->before, id),
              *after = get_stated_field(&change->after, id);
  /* An invalid pool gets neither all of its defaults nor the provider's spellings. */
  if ((!change->before.is_valid || !change->after.is_valid) &&
      (id >= ACCELERATOR_FIELD_COUNT || (!has_several_accelerators(change->before.pool) &&
                                         !has_several_accelerators(change->after.pool))) &&
      are_fields_equal(pool_get_field_info(change->after.pool, id), before, after))
    return true;
  /* In some dialects the parent is an argument of the request, so the input does not show it. */
  return (before->state == STATE_ABSENT) != (after->state == STATE_ABSENT) &&
         get_parent_fields(change->after.pool->provider) & FIELD_BIT(id) &&
         pool_get_deploy_tool(change->before.pool) != pool_get_deploy_tool(change->after.pool);
}

/* Rendering replaces a required field that a definition omits with an input variable. */
static bool is_supplied_at_deployment(const PoolChange *change, const FieldChange *field) {
  const bool is_lua_before = dialect_is_lua(change->before.pool->dialect);
  if (is_lua_before == dialect_is_lua(change->after.pool->dialect) ||
      field->id < COMMON_FIELD_COUNT)
    return false;
  return !pool_field_has_flag(change->after.pool, field->id, FLAG_PROVISIONING) &&
         (is_lua_before ? !field->before && node_is_unknown(field->after)
                        : !field->after && node_is_unknown(field->before));
}

static void compare_field(Arena *arena, PoolChange *change, FieldId id, const Field *old_field,
                          const Field *new_field) {
  if (is_incomparable(change, id)) return;
  const bool is_accelerator_field = id < ACCELERATOR_FIELD_COUNT;
  FieldChange field = {
      .before = is_accelerator_field ? make_accelerator_value(arena, &change->before, id)
                                     : make_value(arena, &change->before, id, old_field),
      .after = is_accelerator_field ? make_accelerator_value(arena, &change->after, id)
                                    : make_value(arena, &change->after, id, new_field),
      .id = id};
  const ValueComparison comparison =
      is_supplied_at_deployment(change, &field)
          ? VALUES_ASSUMED_EQUAL
          : diff_compare_values(arena, field.before, field.after,
                                pool_change_get_comparison_flags(change));
  if (comparison == VALUES_EQUAL) return;
  const Pool *pool = change->after.pool;
  field.name = string_copy_lower_case(arena, pool_get_field_info(pool, id)->id_name);
  field.location = is_accelerator_field && !pool->accelerators
                       ? pool->location
                       : pool_get_field_location(pool, pool->accelerators, id);
  pool_change_add_field(arena, change, field, comparison);
}

static bool is_compared_field(const PoolChange *change, FieldId id) {
  const Pool *before = change->before.effective, *after = change->after.effective;
  if (id == FIELD_ACCELERATORS)
    return before->fields[id].state == STATE_UNKNOWN || after->fields[id].state == STATE_UNKNOWN;
  /* If the list is unknown, so is each of its fields. */
  if (id < ACCELERATOR_FIELD_COUNT &&
      (before->unknown_fields | after->unknown_fields) & FIELD(ACCELERATORS))
    return before->accelerators && after->accelerators;
  return !pool_field_has_flag(after, id, FLAG_METADATA) ||
         provider_get_changes(after->provider)->compared_metadata_fields & FIELD_BIT(id);
}

void diff_compare_fields(Arena *arena, PoolChange *change) {
  const Pool *before = change->before.effective, *after = change->after.effective;
  const bool has_accelerator_list =
      has_several_accelerators(before) || has_several_accelerators(after);
  const ProviderFields *provider_fields = provider_get_fields(after->provider);
  for (FieldId id = 0; id < provider_fields->field_count; id++) {
    const bool is_accelerator_field = id < ACCELERATOR_FIELD_COUNT;
    const Field *old_field = is_accelerator_field
                                 ? pool_get_field_or_absent(before, before->accelerators, id)
                                 : &before->fields[id],
                *new_field = is_accelerator_field
                                 ? pool_get_field_or_absent(after, after->accelerators, id)
                                 : &after->fields[id];
    if (!(is_accelerator_field && has_accelerator_list) &&
        (!(old_field->state | new_field->state) ||
         are_fields_equal(&provider_fields->field_table[id], old_field, new_field)))
      continue;
    if (is_compared_field(change, id)) compare_field(arena, change, id, old_field, new_field);
  }
  diff_compare_native_settings(arena, change);
}
