#include "mapping/extra.h"

#include "mapping/patch.h"
#include "mapping/unread.h"

typedef struct {
  ReadContext *context;
  const Dialect *dialect;
  Pool *pool;
  const Node *extra;
  Pool *
      variant; /* The pool variant that receives the supplied fields; nullptr until there is one. */
} ExtraChecker;

/* One value of `extra` that replaces the pool's output for its key. */
typedef struct {
  const Node *value;
  const char *path;
  size_t accelerator_index; /* For a value inside an accelerator. */
  bool is_omission;         /* The value is `false`, which omits the key. */
  Pool *parsed_pool;        /* The fields that the value sets. */
} Override;

const Node *extra_get(Arena *arena, const Dialect *dialect, const Pool *pool) {
  const Node *extra = node_get(pool->fields[FIELD_EXTRA].collection, dialect->name);
  return extra && dialect->normalize_extra ? dialect->normalize_extra(arena, extra) : extra;
}

Node *extra_collect_unread(Arena *arena, const Dialect *dialect, const Pool *pool,
                           StringList *paths, const char *prefix) {
  const Node *extra = extra_get(arena, dialect, pool);
  if (!extra) return nullptr;
  Findings discarded_findings = {.arena = arena};
  ReadContext context = {.arena = arena, .findings = &discarded_findings, .retain_memory = true};
  Pool *parsed_pool = reader_read_body(&context, dialect, extra).pool;
  unread_sort_consumed_nodes(parsed_pool);
  return unread_collect(arena, parsed_pool, paths, prefix);
}

FieldSet extra_get_supplied_fields(const Dialect *dialect, const Pool *pool) {
  FieldSet fields = 0;
  for (const Pool *variant = pool->next_variant; variant; variant = variant->next_variant)
    if (string_equal(variant->dialect->name, dialect->name)) fields |= variant->fields_from_extra;
  return fields;
}

static Accelerator *get_accelerator(const Pool *pool, size_t index) {
  Accelerator *accelerator = pool->accelerators;
  for (; accelerator && index; index--) accelerator = accelerator->next;
  return accelerator;
}

static size_t count_accelerators(const Pool *pool) {
  size_t count = 0;
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next)
    count++;
  return count;
}

static const Field *get_field(const Pool *pool, size_t accelerator_index, FieldId id) {
  return pool_get_field_or_absent(pool, get_accelerator(pool, accelerator_index), id);
}

/* Providers treat 0, false and an empty value as absent. */
static bool is_effectively_unset(const Field *field, FieldType type) {
  if (!field_is_set(field)) return field->state == STATE_ABSENT;
  switch (type) {
  case TYPE_STRING: return !*field->string;
  case TYPE_INTEGER: return !field->integer;
  case TYPE_BOOLEAN: return !field->boolean;
  default: return !node_get_child_count(field->collection);
  }
}

static bool fields_equal(Arena *arena, const Field *a, const Field *b, FieldType type) {
  if (a->state != b->state) return false;
  if (!field_is_set(a)) return node_equal(a->origin, b->origin);
  switch (type) {
  case TYPE_STRING: return string_equal(a->string, b->string);
  case TYPE_INTEGER: return a->integer == b->integer;
  case TYPE_BOOLEAN: return a->boolean == b->boolean;
  default: return patch_values_equal(arena, a->collection, b->collection);
  }
}

static Pool *get_or_create_variant(ExtraChecker *checker) {
  if (checker->variant) return checker->variant;
  Pool *variant = checker->variant = pool_copy(checker->context->arena, checker->pool);
  variant->dialect = checker->dialect;
  variant->next_variant = nullptr;
  Pool **link = &checker->pool->next_variant;
  while (*link) link = &(*link)->next_variant;
  return *link = variant;
}

static void supply_field(ExtraChecker *checker, size_t accelerator_index, FieldId id, Field field) {
  Pool *variant = get_or_create_variant(checker);
  pool_set_field(variant, get_accelerator(variant, accelerator_index), id, field);
  variant->fields_from_extra |= FIELD_BIT(id);
}

/* No rule or output uses such a field, so it needs no variant. Another dialect may replace it. */
static void supply_metadata_field(Pool *pool, FieldId id, Field field) {
  field.is_default = true;
  for (; pool; pool = pool->next_variant) pool_set_field(pool, nullptr, id, field);
}

static bool may_supply_field(const ExtraChecker *checker, const Override *override, FieldId id) {
  const Pool *pool = checker->pool;
  const ProviderFields *provider_fields = provider_get_fields(pool->provider);
  if (pool->is_cpu_only && (id == FIELD_ACCELERATORS || pool_field_is_gpu_only(pool, id)))
    return false;
  return pool_field_has_flag(pool, id, FLAG_SETTABLE_BY_EXTRA) ||
         override->value->source_expression_ref ||
         override->parsed_pool->unknown_fields & FIELD_BIT(id) ||
         (provider_fields->get_inactive_fields &&
          provider_fields->get_inactive_fields(pool) & FIELD_BIT(id));
}

/* Returns false if `extra_field` conflicts with the pool's field `id`. */
static bool reconcile_field(ExtraChecker *checker, const Override *override,
                            size_t accelerator_index, FieldId id, const Field *extra_field) {
  const Field *pool_field = get_field(checker->pool, accelerator_index, id);
  if (extra_field->state == STATE_INVALID || pool_field->state == STATE_INVALID) return true;
  /* An accel.ref with no form means only that the value is unknown. */
  const bool is_explicit =
      pool_field->state != STATE_ABSENT && !pool_field->is_default &&
      (pool_field->state != STATE_UNKNOWN || node_get_child_count(pool_field->origin));
  const FieldInfo *info = pool_get_field_info(checker->pool, id);
  const bool is_zero_significant =
      field_is_set(extra_field) &&
      (info->type == TYPE_INTEGER ? !(info->flags & FLAG_ZERO_IS_UNSET)
                                  : info->flags & FLAG_DEFAULTS_TO_TRUE);
  if (is_effectively_unset(extra_field, info->type) && !is_zero_significant) {
    if (!is_explicit && info->flags & FLAG_AUTO_SELECTED)
      get_or_create_variant(checker)->should_select_machine = false;
    return !is_explicit || is_effectively_unset(pool_field, info->type) ||
           (override->is_omission && info->flags & FLAG_INHERITED);
  }
  if (fields_equal(checker->context->arena, pool_field, extra_field, info->type)) return true;
  if (is_explicit || !may_supply_field(checker, override, id)) return false;
  if (info->flags & FLAG_METADATA && info->flags & FLAG_SETTABLE_BY_EXTRA)
    supply_metadata_field(checker->pool, id, *extra_field);
  else
    supply_field(checker, accelerator_index, id, *extra_field);
  return true;
}

/* Like reconcile_field, for an override that replaces all accelerators. */
static bool reconcile_accelerators(ExtraChecker *checker, const Override *override) {
  const Pool *parsed_pool = override->parsed_pool;
  const size_t accelerator_count = count_accelerators(checker->pool);
  if (!accelerator_count) {
    if (!parsed_pool->accelerators && !(parsed_pool->unusable_fields & FIELD(ACCELERATORS)))
      return true;
    if (!may_supply_field(checker, override, FIELD_ACCELERATORS)) return false;
    supply_field(checker, 0, FIELD_ACCELERATORS, parsed_pool->fields[FIELD_ACCELERATORS]);
    checker->variant->accelerators = parsed_pool->accelerators;
    checker->variant->last_accelerator = parsed_pool->last_accelerator;
    checker->variant->unusable_fields |= parsed_pool->unusable_fields & ALL_ACCELERATOR_FIELDS;
    checker->variant->unknown_fields |= parsed_pool->unknown_fields & ALL_ACCELERATOR_FIELDS;
    return true;
  }
  bool is_consistent = accelerator_count == count_accelerators(parsed_pool);
  for (size_t index = 0; is_consistent && index < accelerator_count; index++)
    for (FieldId id = 0; id < ACCELERATOR_FIELD_COUNT; id++)
      is_consistent &=
          reconcile_field(checker, override, index, id, get_field(parsed_pool, index, id));
  return is_consistent;
}

/* Removes the missing-key findings from `first_finding_index` on, because `extra` is a partial
 * body. */
static void discard_missing_key_findings(Findings *findings, size_t first_finding_index) {
  size_t kept_count = first_finding_index;
  for (size_t i = first_finding_index; i < findings->count; i++)
    if (findings->items[i].rule != &rule_missing_key)
      findings->items[kept_count++] = findings->items[i];
  findings_rollback(findings, kept_count);
}

static Pool *parse_override(const ExtraChecker *checker, const FieldMapping *mapping,
                            const Override *override) {
  ReadContext *context = checker->context;
  PoolReader reader = {.context = context,
                       .dialect = checker->dialect,
                       .pool = pool_new(context->arena, checker->pool->provider)};
  reader.pool->body = checker->extra;
  const size_t first_finding_index = context->findings->count;
  if (!override->is_omission) reader_read_value(&reader, mapping, override->value);
  discard_missing_key_findings(context->findings, first_finding_index);
  return reader.pool;
}

static void report_conflict(ExtraChecker *checker, const Node *value, const char *path,
                            FieldSet fields) {
  checker->pool->fields_overridden_by_extra |= fields;
  FieldId first_id = 0;
  field_set_pop_ordered(checker->pool->provider, &fields, &first_id);
  Findings *findings = checker->context->findings;
  const Node *field_value =
      pool_get_field_or_absent(checker->pool, checker->pool->accelerators, first_id)->origin;
  findings_add(findings, &rule_conflicting_keys,
               field_value ? location_get_later(value->location, field_value->location)
                           : value->location,
               "%s would override the pool's %s", path,
               pool_get_field_info(checker->pool, first_id)->display_name);
  findings_set_hint(findings, "remove it from extra, and set the value with the pool's own key");
}

static void check_override(ExtraChecker *checker, const FieldMapping *mapping, Override override) {
  override.is_omission = patch_is_omission(checker->dialect, mapping, override.value);
  override.parsed_pool = parse_override(checker, mapping, &override);
  FieldSet fields = mapping_get_fields(mapping), conflicting_fields = 0;
  if (fields & FIELD(ACCELERATORS)) {
    fields &= ~(FIELD(ACCELERATORS) | ALL_ACCELERATOR_FIELDS);
    if (!reconcile_accelerators(checker, &override)) conflicting_fields = FIELD(ACCELERATORS);
  }
  FIELD_SET_FOREACH (id, fields)
    if (!reconcile_field(checker, &override, override.accelerator_index, id,
                         get_field(override.parsed_pool, 0, id)))
      conflicting_fields |= FIELD_BIT(id);
  if (override.is_omission && mapping->flags & MAPPING_REQUIRED)
    conflicting_fields = mapping_get_fields(mapping);
  if (conflicting_fields)
    report_conflict(checker, override.value, override.path, conflicting_fields);
}

/* Checks a group whose presence alone may select a mode. Returns false on a conflict. */
static bool check_group_presence(ExtraChecker *checker, const FieldMapping *mapping,
                                 const Node *group, const char *path) {
  const ProviderFields *provider_fields = provider_get_fields(checker->pool->provider);
  if (!mapping->codec || !provider_fields->find_mode_conflicts) return true;
  Findings *findings = checker->context->findings;
  const size_t first_finding_index = findings->count;
  const Pool *parsed_pool = parse_override(checker, mapping, &(Override){.value = group});
  findings_rollback(findings,
                    first_finding_index); /* The members are read individually afterwards. */
  const FieldSet conflicting_fields =
      provider_fields->find_mode_conflicts(checker->pool, parsed_pool);
  if (conflicting_fields) report_conflict(checker, group, path, conflicting_fields);
  return !conflicting_fields;
}

static bool is_literal(const Node *node, NodeKind kind) {
  return node_is(node, kind) && !node_is_unknown(node) && !node->source_expression_ref;
}

/* Returns whether `value` has one map to merge into each of the pool's accelerators. */
static bool extends_accelerators(const Pool *pool, const Node *value) {
  const size_t accelerator_count = count_accelerators(pool);
  if (is_literal(value, NODE_MAP)) return accelerator_count == 1;
  NODE_FOREACH (item, value)
    if (!is_literal(item, NODE_MAP)) return false;
  return is_literal(value, NODE_LIST) && accelerator_count && value->count == accelerator_count;
}

static void check_members(ExtraChecker *checker, const FieldMapping *mappings, const Node *map,
                          const char *path, size_t accelerator_index) {
  Arena *arena = checker->context->arena;
  const Dialect *dialect = checker->dialect;
  NODE_FOREACH (member, map) {
    const FieldMapping *mapping = mapping_find(mappings, dialect->key_style, member->key);
    const Node *value = member;
    if (!mapping && dialect->uses_terraform_blocks &&
        (mapping = mapping_find_dynamic_block(arena, mappings, member->key)))
      value = node_new_unknown(arena, "the result of a dynamic block in extra", nullptr);
    if (!mapping || !mapping_get_fields(mapping)) continue;
    /* If a dynamic block has the same name, a static block is only part of an unknown value. */
    if (value == member && dialect->uses_terraform_blocks &&
        node_get(map, string_format(arena, "dynamic \"%s\"", member->key)))
      continue;
    if (value != member) ((Node *)value)->location = member->location;
    const char *member_path = string_format(arena, "%s.%s", path, member->key);
    const Node *block = dialect_unwrap_block(dialect, value);
    if (mapping->kind == MAPPING_GROUP && is_literal(block, NODE_MAP) &&
        !value->source_expression_ref) {
      if (check_group_presence(checker, mapping, block, member_path))
        check_members(checker, mapping->members, block, member_path, accelerator_index);
    } else if (mapping->kind == MAPPING_ACCELERATORS &&
               extends_accelerators(checker->pool, value)) {
      size_t item_index = 0;
      if (value->kind == NODE_MAP) check_members(checker, mapping->members, value, member_path, 0);
      NODE_FOREACH (item, value->kind == NODE_LIST ? value : nullptr)
        check_members(checker, mapping->members, item, member_path, item_index++);
    } else {
      check_override(
          checker, mapping,
          (Override){.value = value, .path = member_path, .accelerator_index = accelerator_index});
    }
  }
}

void extra_check_overrides(ReadContext *context, const Dialect *dialect, Pool *pool) {
  ExtraChecker checker = {context, dialect, pool, extra_get(context->arena, dialect, pool),
                          nullptr};
  if (node_is(checker.extra, NODE_MAP))
    check_members(&checker, dialect->mappings, checker.extra,
                  string_format(context->arena, "extra.%s", dialect->name), 0);
}
