#include "model/pool.h"

static size_t get_pool_size(const Provider *provider) {
  return sizeof(Pool) + (size_t)provider_get_fields(provider)->field_count * sizeof(Field);
}

Pool *pool_new(Arena *arena, const Provider *provider) {
  Pool *pool = arena_alloc_array(arena, 1, get_pool_size(provider));
  pool->provider = provider;
  return pool;
}

Accelerator *pool_add_accelerator(Arena *arena, Pool *pool, const Node *origin) {
  Accelerator *accelerator = ARENA_NEW(arena, Accelerator);
  accelerator->origin = origin;
  *(pool->accelerators ? &pool->last_accelerator->next : &pool->accelerators) = accelerator;
  return pool->last_accelerator = accelerator;
}

Pool *pool_copy(Arena *arena, const Pool *pool) {
  const size_t size = get_pool_size(pool->provider);
  Pool *copy = memcpy(arena_alloc(arena, size), pool, size);
  copy->accelerators = copy->last_accelerator = nullptr;
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next) {
    Accelerator *accelerator_copy = pool_add_accelerator(arena, copy, nullptr);
    *accelerator_copy = *accelerator;
    accelerator_copy->next = nullptr;
  }
  return copy;
}

[[gnu::noinline]] static void update_field_sets(Pool *pool, Accelerator *accelerator, FieldId id,
                                                FieldState state) {
  bool is_accelerator_field = id < ACCELERATOR_FIELD_COUNT;
  FieldSet bit = FIELD_BIT(id);
  FieldSet *unusable_fields =
      is_accelerator_field ? &accelerator->unusable_fields : &pool->unusable_fields;
  if (state == STATE_UNKNOWN || state == STATE_INVALID) {
    *unusable_fields |= bit;
    pool->unusable_fields |= bit;
  } else {
    *unusable_fields &= ~bit;
  }
  if (state == STATE_UNKNOWN)
    pool->unknown_fields |= bit;
  else if (!is_accelerator_field)
    pool->unknown_fields &= ~bit;
}

void pool_set_field(Pool *pool, Accelerator *accelerator, FieldId id, Field field) {
  *(id < ACCELERATOR_FIELD_COUNT ? &accelerator->fields[id] : &pool->fields[id]) = field;
  if (field.state > STATE_SET || pool->unusable_fields)
    update_field_sets(pool, accelerator, id, field.state);
}

const Field *pool_get_field_or_absent(const Pool *pool, const Accelerator *accelerator,
                                      FieldId id) {
  static const Field absent_field;
  const bool lacks_accelerator = id < ACCELERATOR_FIELD_COUNT && !accelerator;
  return lacks_accelerator ? &absent_field : pool_get_field(pool, accelerator, id);
}

void pool_set_default(Pool *pool, Accelerator *accelerator, FieldId id, Field field) {
  const Field *current = pool_get_field(pool, accelerator, id);
  if (field.state == STATE_ABSENT || current->state != STATE_ABSENT) return;
  /* An expression that evaluates to null now may have a value at deployment. */
  field.has_own_expression = current->has_own_expression;
  field.is_default = !field.has_own_expression;
  if (field.has_own_expression) field.origin = current->origin;
  pool_set_field(pool, accelerator, id, field);
}

void pool_set_default_string(Pool *pool, FieldId id, const Node *value) {
  if (node_as_string(value) && *value->text)
    pool_set_default(pool, nullptr, id, field_make_string(value->text, value));
}

SourceLocation pool_get_field_location(const Pool *pool, const Accelerator *accelerator,
                                       FieldId id) {
  const Node *origin = pool_get_field(pool, accelerator, id)->origin;
  if (origin && origin->location.source) return origin->location;
  origin = accelerator ? accelerator->origin : nullptr;
  return origin && origin->location.source ? origin->location : pool->location;
}

Node *reference_new(Arena *arena, const char *dialect, Node *expression) {
  Node *reference = node_new(arena, NODE_MAP);
  reference->tag = TAG_REF;
  if (expression) node_add(reference, dialect, expression);
  return reference;
}

Node *reference_new_unrenderable(Arena *arena, const char *cause, SourceLocation location) {
  Node *reference = reference_new(arena, nullptr, nullptr);
  reference->source_expression_ref = node_new_string(arena, cause);
  reference->location = location;
  return reference;
}

bool node_is_fully_known(const Node *node) {
  NODE_FOREACH (item, node)
    if (!node_is_fully_known(item)) return false;
  return !node_is_unknown(node);
}
