#include "rules/schedule/targets.h"

#include "model/redact.h"
#include "rules/fleet.h"

/* Removes what refers to the input, and the values that messages must not quote. */
static void detach_node(Node *node) {
  if (node->location.is_sensitive && !node_is_container(node))
    node_replace(node, (Node){.kind = NODE_UNKNOWN, .text = REDACTED_NAME});
  node->location = (SourceLocation){};
  node->key_offset = 0;
  node->source_expression_ref = nullptr;
  for (Node *child = node_get_first_child(node); child; child = child->next) detach_node(child);
}

static void detach_field(Arena *arena, Pool *pool, Accelerator *accelerator, FieldId id) {
  Field field = *pool_get_field(pool, accelerator, id);
  if (field.state == STATE_ABSENT && !field.origin) return;
  const FieldType type = pool_get_field_info(pool, id)->type;
  if (type == TYPE_STRING_LIST || type == TYPE_DATA) {
    const bool is_needed = id != FIELD_EXTRA && id != FIELD_META && id != FIELD_WORKLOAD;
    Node *copy = field.collection && is_needed ? node_clone(arena, field.collection) : nullptr;
    if (copy) detach_node(copy);
    field = is_needed ? field : (Field){};
    field.collection = copy;
  } else if (node_is_sensitive(field.origin)) {
    field = (Field){.state = STATE_UNKNOWN};
  } else if (type == TYPE_STRING) {
    field.string = string_copy(arena, field.string);
  }
  field.origin = nullptr;
  field.has_own_expression = false;
  pool_set_field(pool, accelerator, id, field);
}

static const Pool *detach_pool(Arena *arena, const Pool *pool) {
  Pool *copy = pool_copy(arena, pool_get_effective_variant(pool));
  for (FieldId id = ACCELERATOR_FIELD_COUNT; id < pool_get_field_count(copy); id++)
    detach_field(arena, copy, nullptr, id);
  for (Accelerator *accelerator = copy->accelerators; accelerator;
       accelerator = accelerator->next) {
    accelerator->origin = nullptr;
    for (FieldId id = 0; id < ACCELERATOR_FIELD_COUNT; id++)
      detach_field(arena, copy, accelerator, id);
  }
  copy->body = copy->settings_outside_body = nullptr;
  copy->consumed_nodes = (NodeSet){};
  copy->parent_limits = nullptr;
  copy->next_variant = nullptr;
  copy->location = copy->expanded_loop_location = (SourceLocation){};
  copy->group_name = pool_has_sensitive_name(pool) ? nullptr : string_copy(arena, pool->group_name);
  copy->environment = string_copy(arena, pool->environment);
  return copy;
}

static const char *copy_file_name(Arena *arena, SourceLocation location) {
  const Source *source = location_resolve(location).source;
  return source ? string_copy(arena, source->name) : nullptr;
}

/* The field may be a resource path, whose last segment is the name. */
static const char *get_parent_name(const Pool *pool) {
  const ProviderPoolIdentity *identity = pool->provider->pool_identity;
  if (!identity || !identity->parent_noun) return nullptr;
  const Field *field = &pool->fields[identity->parent_field];
  if (!field_is_set(field)) return nullptr;
  const char *separator = strrchr(field->string, '/');
  return separator ? separator + 1 : field->string;
}

ScheduleTarget schedule_target_from_pool(Arena *arena, const Pool *pool, const Capacity *capacity,
                                         bool is_valid) {
  const char *name = pool_get_display_name(pool);
  const Pool *copy = detach_pool(arena, pool);
  return (ScheduleTarget){
      .provider = pool->provider,
      .name = name ? string_copy(arena, name) : "(no name)",
      .file = copy_file_name(arena, pool->location),
      .parent_name = get_parent_name(copy),
      .pool = copy,
      .capacity = capacity_clone(arena, capacity),
      .is_confidential = pool_has_sensitive_provisioning_field(pool),
      .uncertainty = pool->is_disabled ? "a count or a condition disables the pool"
                     : !is_valid       ? "the pool has an error"
                                       : nullptr,
  };
}

ScheduleTarget schedule_target_from_provisioner(const Provisioner *provisioner) {
  const Source *source = provisioner->location.source;
  return (ScheduleTarget){.provider = provisioner->provider,
                          .name = provisioner->name,
                          .file = source ? source->name : nullptr,
                          .provisioner = provisioner};
}
