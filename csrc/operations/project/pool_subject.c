#include "operations/project/pool_subject.h"

#include "dialects/lua/constructor.h"
#include "dialects/lua/lua.h"
#include "mapping/expression.h"
#include "model/capacity.h"
#include "model/redact.h"
#include "operations/host_policies.h"
#include "operations/pool_writing.h"
#include "operations/project/effective_pool.h"

/* Returns an unknown value with the hint of the first of `fields` that has one. */
static Node *make_unknown(Arena *arena, const Pool *pool, FieldSet fields) {
  const char *hint = nullptr;
  if (!(fields & pool->unknown_fields)) fields = MUTUALLY_DERIVED_FIELDS;
  FIELD_SET_FOREACH (id, fields & pool->unknown_fields) {
    const Node *origin = pool_get_field_or_absent(pool, pool->accelerators, id)->origin;
    if (!hint && node_is(origin, NODE_UNKNOWN)) hint = origin->hint;
  }
  return node_new_unknown(arena, "", hint);
}

static void replace_references(Node *node, const Node *unknown) {
  if (string_equal(node->tag, TAG_REF)) node_replace(node, *unknown);
  for (Node *item = node_get_first_child(node); item; item = item->next)
    replace_references(item, unknown);
}

/* Ensures that the table shows each of `unusable_fields` as unknown, whatever its codec wrote, and
 * marks the values of `sensitive_fields`. */
static void mark_hidden_values(Arena *arena, Node *table, const Pool *pool,
                               FieldSet unusable_fields, FieldSet sensitive_fields) {
  const Dialect *dialect = pool->provider->lua->dialect;
  for (const FieldMapping *mapping = dialect->mappings; mapping->key; mapping++) {
    const FieldSet fields = dialect_get_key_fields(dialect, mapping->key);
    Node *member = node_get(table, mapping->key);
    if (member && fields & sensitive_fields && !node_is_sensitive(member))
      node_mark_sensitive(member);
    if (!(fields & unusable_fields)) continue;
    Node *unknown = make_unknown(arena, pool, fields);
    if (member && !node_is_fully_known(member))
      replace_references(member, unknown);
    else
      node_set(table, mapping->key, unknown);
  }
}

static const Node *make_unknown_operand(Arena *arena, const Pool *pool, FieldSet fields) {
  if (!fields) return nullptr;
  if (fields & ESSENTIAL_FIELDS) fields &= ESSENTIAL_FIELDS;
  Node *unknown = make_unknown(arena, pool, fields);
  FIELD_SET_FOREACH_ORDERED (id, pool->provider, fields)
    if (!unknown->key) unknown->key = pool_get_field_info(pool, id)->display_name;
  return unknown;
}

PolicySubject pool_subject_build(RuleContext *context, const Pool *pool, const Capacity *capacity,
                                 bool is_valid) {
  Arena *arena = context->arena;
  pool = host_policies_merge_variants(arena, pool);
  FieldSet sensitive_fields = pool_get_sensitive_fields(pool);
  if (sensitive_fields & MUTUALLY_DERIVED_FIELDS) sensitive_fields |= MUTUALLY_DERIVED_FIELDS;
  pool = effective_pool_build(context, pool, capacity, is_valid);
  WriteContext write_context =
      operation_make_write_context(arena, &(Findings){.arena = arena}, context);
  write_context.prefers_known_values = write_context.skips_omissions = true;
  Node *modeled_table = lua_dialect_build_modeled_table(&write_context, pool);
  /* Only an operation that renders reads them from Terraform, and all must give one verdict. */
  if (!pool->dialect || !dialect_is_lua(pool->dialect)) {
    node_remove(modeled_table, "moved_from");
    node_remove(modeled_table, "resource_name");
  }
  const Node *table = expression_unwrap_ref_values(arena, modeled_table);
  FieldSet unusable_fields = pool->unusable_fields;
  if (pool->is_standalone_accelerator)
    unusable_fields |= ~(ALL_ACCELERATOR_FIELDS | FIELD(ACCELERATORS));
  if (unusable_fields | sensitive_fields) {
    Node *copy = node_clone(arena, table); /* `table` shares nodes with the pool. */
    mark_hidden_values(arena, copy, pool, unusable_fields, sensitive_fields);
    table = copy;
  }
  return (PolicySubject){
      table, make_unknown_operand(arena, pool, capacity->unresolved_fields & pool->unknown_fields)};
}
