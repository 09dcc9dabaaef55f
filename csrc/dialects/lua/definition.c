/* Converts a pool that was read from any dialect to the table of a Lua definition. */
#include "dialects/lua/constructor.h"
#include "dialects/lua/lua.h"
#include "mapping/expression.h"
#include "mapping/patch.h"
#include "mapping/unread.h"

/* Computing the patch and removing the keys that conflict with it take two passes each. */
enum { MAX_CONVERSION_PASSES = 4 };

/* Converts native fields to their Lua form: no null members, and accel.refs for expressions. Only a
 * modeled field keeps the value of its expression, which the rules use. */
static Node *convert_native_fields(Arena *arena, const Dialect *dialect,
                                   const FieldMapping *mappings, bool is_modeled,
                                   const Node *value) {
  if (value->source_expression_ref && value->tag) value = value->source_expression_ref;
  if (!node_is_container(value)) return node_shallow_copy(arena, value);
  const bool is_reference = node_is_unknown(value);
  Node *copy = is_reference ? reference_new(arena, nullptr, nullptr) : node_new(arena, value->kind);
  NODE_FOREACH (item, value) {
    if (item->key && item->kind == NODE_NULL) continue;
    if (is_reference && !is_modeled && string_equal(item->key, REFERENCE_VALUE_KEY)) continue;
    const FieldMapping *mapping =
        item->key && mappings ? mapping_find(mappings, dialect->key_style, item->key) : nullptr;
    const bool is_mapped_member = item->key && mappings && !is_reference;
    node_add(copy, item->key,
             convert_native_fields(
                 arena, dialect,
                 is_mapped_member ? (mapping ? mapping->members : nullptr)
                 : item->key      ? nullptr
                                  : mappings,
                 is_mapped_member ? mapping && mapping_get_fields(mapping) : is_modeled, item));
  }
  if (copy->kind == NODE_LIST && !copy->count) node_append(copy, node_new(arena, NODE_NULL));
  return copy;
}

static bool has_native_source(const Pool *pool) {
  return pool->dialect && pool->dialect->preserves_unmapped_fields;
}

Node *lua_dialect_build_modeled_table(WriteContext *context, const Pool *pool) {
  PoolWriter writer = writer_start(context, pool->provider->lua->dialect, pool);
  Node *table = writer_build_map(&writer, writer.dialect->mappings);
  const Field *moved_from = &pool->fields[FIELD_MOVED_FROM];
  if (node_is(moved_from->origin, NODE_UNKNOWN)) {
    node_set(table, "moved_from", reference_new(context->arena, nullptr, nullptr));
    writer_add_finding(&writer, &rule_left_behind, (SourceLocation){}, "%s",
                       moved_from->origin->text);
    findings_set_hint(context->findings,
                      "to render it to terraform, add its other settings to extra, "
                      "then set or remove moved_from");
  }
  if (has_native_source(pool))
    writer.written_fields = ~(FieldSet)0; /* The patch contains the remaining fields. */
  writer_finish(&writer);
  expression_wrap_ref_values(context->arena, table);
  const Node *extra = node_get(table, "extra");
  if (extra)
    node_set(table, "extra",
             convert_native_fields(context->arena, writer.dialect, nullptr, true, extra));
  table->tag = pool->provider->lua->tag;
  table->location = pool->location;
  return table;
}

static Node *add_extra(Arena *arena, Node *table, const Dialect *dialect,
                       const Node *native_fields) {
  if (native_fields)
    node_add(node_add_map(arena, table, "extra"), dialect->name,
             convert_native_fields(arena, dialect, dialect->mappings, true, native_fields));
  return table;
}

static Node *remove_references(Arena *arena, const Node *value) {
  if (!node_is_container(value)) return node_shallow_copy(arena, value);
  Node *copy = node_new(arena, value->kind);
  copy->tag = value->tag;
  NODE_FOREACH (item, value)
    if (!node_is_unknown(item) && (!item->key || item->kind != NODE_NULL))
      node_add(copy, item->key, remove_references(arena, item));
  return copy;
}

Node *lua_dialect_build_inspection_table(WriteContext *context, const Pool *pool) {
  if (pool->dialect == pool->provider->lua->dialect)
    return lua_dialect_build_modeled_table(context, pool);
  WriteContext resolving_context = *context;
  resolving_context.prefers_known_values = true;
  Node *table = lua_dialect_build_modeled_table(&resolving_context, pool);
  Node *unread_fields =
      has_native_source(pool) ? unread_collect(context->arena, pool, nullptr, "") : nullptr;
  if (unread_fields)
    node_add(node_add_map(context->arena, table, "extra"), pool->dialect->name, unread_fields);
  return remove_references(context->arena, table);
}

/* Returns a copy of `pool` without `fields`, which `extra` then supplies. */
static const Pool *remove_fields(Arena *arena, const Pool *pool, FieldSet fields) {
  Pool *copy = pool_copy(arena, pool);
  if (fields & FIELD(ACCELERATORS)) copy->accelerators = copy->last_accelerator = nullptr;
  FIELD_SET_FOREACH (id, fields) {
    if (id >= ACCELERATOR_FIELD_COUNT) pool_set_field(copy, nullptr, id, (Field){});
    for (Accelerator *accelerator = copy->accelerators; accelerator && id < ACCELERATOR_FIELD_COUNT;
         accelerator = accelerator->next)
      pool_set_field(copy, accelerator, id, (Field){});
  }
  return copy;
}

typedef struct {
  WriteContext scratch_context; /* Holds the findings of one test rendering. */
  const Pool *pool;
  const Node *source_body;
  const Node *patch;
  FieldSet removed_fields;
} SourceConversion;

static Node *write_converted_table(const SourceConversion *conversion, WriteContext *context) {
  const Pool *pool = conversion->pool;
  Node *table = lua_dialect_build_modeled_table(
      context, conversion->removed_fields
                   ? remove_fields(context->arena, pool, conversion->removed_fields)
                   : pool);
  return add_extra(context->arena, table, pool->dialect, conversion->patch);
}

/* Returns whether the definition would select a machine type that is unknown in `source_pool`, as
 * in a Kubernetes patch. */
static bool would_select_unknown_machine(const Pool *source_pool, const Pool *converted_pool) {
  const Pool *checked_pool = pool_get_effective_variant(converted_pool);
  return source_pool->unknown_fields & FIELD(MACHINE) &&
         checked_pool->fields[FIELD_MACHINE].state == STATE_ABSENT;
}

/* Renders the table to the source dialect, and updates the patch from the difference. Returns
 * nullptr if the patch has converged, otherwise the reason that the table does not yet reproduce
 * the source. */
static const char *refine_patch(SourceConversion *conversion) {
  WriteContext *context = &conversion->scratch_context;
  Arena *arena = context->arena;
  const Dialect *dialect = conversion->pool->dialect;
  const Node *table = write_converted_table(conversion, context);
  findings_rollback(context->findings, 0);
  Pool *converted_pool = lua_dialect_read_pool(arena, context->findings, table);
  const Finding *error = findings_find_error(context->findings, 0);
  const char *mismatch_reason = error ? error->message : nullptr;
  conversion->removed_fields |= converted_pool->fields_overridden_by_extra;
  if (converted_pool->fields_overridden_by_extra) return mismatch_reason;
  if (would_select_unknown_machine(conversion->pool, converted_pool))
    return "its machine type is not known";
  context->apply_pool_defaults(arena, converted_pool, context->user_data);
  PoolWriter writer = writer_start(context, dialect, converted_pool);
  Node *body = writer_build_map(&writer, dialect->mappings);
  const Node *patch = patch_compute(arena, dialect, conversion->source_body, body);
  if (!node_equal(patch, conversion->patch))
    mismatch_reason = "its native fields depend on each other";
  conversion->patch = patch;
  return mismatch_reason;
}

static Node *convert_native_source(WriteContext *context, const Pool *pool) {
  Findings discarded_findings = {.arena = context->arena};
  PoolWriter writer = writer_start(context, pool->dialect, pool);
  const size_t first_finding_index = context->findings->count;
  SourceConversion conversion = {*context, pool, writer_build_source_body(&writer), nullptr, 0};
  if (findings_find_error(context->findings, first_finding_index)) return nullptr;
  conversion.scratch_context.findings = &discarded_findings;
  const char *mismatch_reason = nullptr;
  for (int pass = 0; pass < MAX_CONVERSION_PASSES; pass++)
    if (!(mismatch_reason = refine_patch(&conversion)))
      return write_converted_table(&conversion, context);
  writer_report_error(&writer, (SourceLocation){},
                      "lua cannot preserve the pool as it is written: %s", mismatch_reason);
  findings_set_hint(context->findings, "change that in the source, or keep the pool in %s",
                    pool->dialect->name);
  return nullptr;
}

Node *lua_dialect_build_definition(WriteContext *context, const Pool *pool) {
  if (!has_native_source(pool)) return lua_dialect_build_modeled_table(context, pool);
  const size_t first_finding_index = context->findings->count;
  Node *table = convert_native_source(context, pool);
  if (table) return table;
  if (!context->prefers_known_values) return node_new(context->arena, NODE_MAP);
  /* A loaded pool can still be read and checked. The reference prevents it from being rendered. */
  findings_rollback(context->findings, first_finding_index);
  Node *unknown_extra = node_new(context->arena, NODE_MAP);
  node_add(unknown_extra, "unknown_fields", reference_new(context->arena, nullptr, nullptr));
  return add_extra(context->arena, lua_dialect_build_modeled_table(context, pool), pool->dialect,
                   unknown_extra);
}
