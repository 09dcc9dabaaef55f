#include "dialects/terraform/plan/reconcile.h"

#include "dialects/terraform/plan/unknowns.h"

/* The same value in the two bodies. `after` may be the marker of a computed block that contains it.
 */
typedef struct {
  Node *before, *after;
  const FieldMapping *mapping; /* nullptr if the value is not modeled. */
} ValuePair;

/* The state for one pool: the resource, or one of its inline pools. */
typedef struct {
  FieldSet known_fields;   /* The fields that an argument sets in both bodies. */
  FieldSet changed_fields; /* Those for which its two values differ. */
  Arena *arena;
  bool plans_nulls_as_unknown;
} Reconciler;

typedef void (*PairVisitor)(Reconciler *reconciler, ValuePair pair);

/* Returns what identifies `child` among its siblings: its key, its name, or nullptr. */
static const char *get_child_key(const Node *child) {
  return child->key ? child->key : node_get_string(child, "name");
}

static const FieldMapping *find_child_mapping(const FieldMapping *parent, const Node *child) {
  if (!parent || !child->key) return parent;
  const FieldMapping *mapping =
      parent->members ? mapping_find(parent->members, KEY_STYLE_SNAKE, child->key) : nullptr;
  return mapping && mapping->kind != MAPPING_UNMODELED ? mapping : nullptr;
}

static void visit_children(Reconciler *reconciler, ValuePair parent, PairVisitor visit) {
  HashMap children_by_key = {};
  NODE_FOREACH (child, parent.after)
    if (get_child_key(child))
      hash_map_put(reconciler->arena, &children_by_key, get_child_key(child), child);
  Node *positional_child = node_get_first_child(parent.after);
  for (Node *child = node_get_first_child(parent.before); child; child = child->next) {
    Node *counterpart = positional_child;
    if (plan_is_computed_value(parent.after))
      counterpart = parent.after;
    else if (get_child_key(child))
      counterpart = (Node *)hash_map_get(&children_by_key, get_child_key(child));
    if (counterpart)
      visit(reconciler, (ValuePair){child, counterpart, find_child_mapping(parent.mapping, child)});
    if (positional_child) positional_child = positional_child->next;
  }
}

static bool is_field(ValuePair pair) { return pair.mapping && pair.mapping->kind == MAPPING_FIELD; }

static bool is_inline_pool(ValuePair pair) {
  return pair.mapping && !pair.before->key && get_child_key(pair.before);
}

static void collect_known_fields(Reconciler *reconciler, ValuePair pair) {
  if (!pair.mapping || pair.before->kind == NODE_NULL || pair.after->kind == NODE_NULL) return;
  if (is_field(pair)) {
    reconciler->known_fields |= FIELD_BIT(pair.mapping->field);
    if (!node_equal(pair.before, pair.after))
      reconciler->changed_fields |= FIELD_BIT(pair.mapping->field);
  } else if (pair.mapping->kind == MAPPING_GROUP && !is_inline_pool(pair)) {
    visit_children(reconciler, pair, collect_known_fields);
  }
}

/* Providers that use Terraform's older SDK store an omitted argument as null or as a zero value. */
static bool is_zero_value(const Node *value) {
  switch (value->kind) {
  case NODE_NULL: return true;
  case NODE_BOOLEAN: return !value->boolean;
  case NODE_INTEGER: return !value->integer;
  case NODE_STRING: return !*value->text;
  default: return node_is_container(value) && !value->count;
  }
}

static bool is_spurious_difference(const Reconciler *reconciler, ValuePair pair) {
  if (reconciler->plans_nulls_as_unknown && pair.before->kind == NODE_NULL &&
      node_is_unknown(pair.after))
    return true;
  const bool is_computed = plan_is_computed_value(pair.after);
  if (!pair.mapping)
    return is_computed || (pair.before->kind != pair.after->kind && is_zero_value(pair.before) &&
                           is_zero_value(pair.after));
  if (!is_field(pair)) return false;
  const FieldSet field = FIELD_BIT(pair.mapping->field);
  if (is_computed) return reconciler->known_fields & field;
  return reconciler->changed_fields & field && node_equal(pair.before, pair.after);
}

static void set_to_null(Node *value) {
  if (value->kind != NODE_NULL) node_replace(value, (Node){.location = value->location});
}

static void reconcile_pair(Reconciler *reconciler, ValuePair pair) {
  if (pair.before->key && is_spurious_difference(reconciler, pair)) {
    set_to_null(pair.before);
    set_to_null(pair.after);
  } else if (is_inline_pool(pair)) {
    Reconciler pool_reconciler = *reconciler;
    pool_reconciler.known_fields = pool_reconciler.changed_fields = 0;
    visit_children(&pool_reconciler, pair, collect_known_fields);
    visit_children(&pool_reconciler, pair, reconcile_pair);
  } else if (!is_field(pair) && (!pair.mapping || pair.mapping->kind == MAPPING_GROUP)) {
    visit_children(reconciler, pair, reconcile_pair);
  }
}

void plan_reconcile_bodies(Arena *arena, const TerraformResourceType *type, Node *before,
                           Node *after) {
  if (type->apply_planned_update) type->apply_planned_update(before, after);
  const ValuePair bodies = {before, after, &(FieldMapping)GROUP(type->name, type->mappings)};
  Reconciler reconciler = {
      .arena = arena, .plans_nulls_as_unknown = type->provider->terraform->plans_nulls_as_unknown};
  visit_children(&reconciler, bodies, collect_known_fields);
  visit_children(&reconciler, bodies, reconcile_pair);
}
