#include "mapping/patch.h"

#include "base/hash_map.h"

typedef struct {
  Arena *arena;
  const Dialect *dialect;
} PatchContext;

/* Returns nullptr unless `mapping` is a MAPPING_FIELD. `mapping` may be nullptr. */
static const FieldInfo *get_field_info(const Dialect *dialect, const FieldMapping *mapping) {
  if (!mapping || mapping->kind != MAPPING_FIELD) return nullptr;
  return &provider_get_fields(dialect->provider)->field_table[mapping->field];
}

bool patch_is_omission(const Dialect *dialect, const FieldMapping *mapping, const Node *value) {
  if (!mapping || mapping->kind == MAPPING_UNMODELED || !node_is(value, NODE_BOOLEAN) ||
      value->boolean)
    return false;
  const FieldInfo *info = get_field_info(dialect, mapping);
  return !info || info->type != TYPE_BOOLEAN;
}

/* Returns whether `value` is absent, null or an empty "value" member. Some dialects require a
 * taint's value, and treat an empty one as absent. */
static bool is_null_or_empty_value(const Node *value) {
  return !value || value->kind == NODE_NULL ||
         (string_equal(value->key, "value") && string_equal(node_as_string(value), ""));
}

static bool maps_equal(Arena *arena, const Node *a, const Node *b) {
  HashMap b_members_by_key = {};
  size_t unmatched_count = 0;
  NODE_FOREACH (member, b) {
    hash_map_put(arena, &b_members_by_key, member->key, member);
    unmatched_count += !is_null_or_empty_value(member);
  }
  NODE_FOREACH (member, a) {
    const Node *counterpart = hash_map_get(&b_members_by_key, member->key);
    if (!patch_values_equal(arena, member, counterpart)) return false;
    unmatched_count -= !is_null_or_empty_value(counterpart);
  }
  return !unmatched_count;
}

/* Returns whether `value` is a resolved expression, which has a tag and its originating accel.ref.
 */
static bool is_expression(const Node *value) { return value->tag && value->source_expression_ref; }

bool patch_values_equal(Arena *arena, const Node *a, const Node *b) {
  if (is_null_or_empty_value(a) || is_null_or_empty_value(b))
    return is_null_or_empty_value(a) && is_null_or_empty_value(b);
  if (is_expression(a) || is_expression(b))
    return is_expression(a) && is_expression(b) && node_equal(a, b);
  if (!node_is_container(a) || !node_is_container(b))
    return string_equal(node_format_scalar(arena, a), node_format_scalar(arena, b));
  if (a->kind != b->kind) return !a->count && !b->count;
  if (a->kind == NODE_MAP) return maps_equal(arena, a, b);
  if (a->count != b->count) return false;
  const Node *counterpart = b->first;
  NODE_FOREACH (item, a) {
    if (!patch_values_equal(arena, item, counterpart)) return false;
    counterpart = counterpart->next;
  }
  return true;
}

static const FieldMapping *find_mapping(const PatchContext *context, const FieldMapping *mappings,
                                        const char *key) {
  return mappings ? mapping_find(mappings, context->dialect->key_style, key) : nullptr;
}

/* Returns the member of `map` for `mapping`, in any key style of the dialect, or for `key` if
 * `mapping` is nullptr. */
static Node *find_member(const PatchContext *context, const Node *map, const FieldMapping *mapping,
                         const char *key) {
  for (Node *member = node_get_first_child(map); member; member = member->next)
    if (mapping ? key_matches(context->dialect->key_style, mapping->key, member->key)
                : string_equal(member->key, key))
      return member;
  return nullptr;
}

static bool is_untagged(const Node *node, NodeKind kind) {
  return node_is(node, kind) && !node->tag;
}

static Node *get_group_map(const PatchContext *context, const Node *value) {
  value = dialect_unwrap_block(context->dialect, value);
  return is_untagged(value, NODE_MAP) ? (Node *)value : nullptr;
}

static bool are_parallel_map_lists(const Node *a, const Node *b) {
  if (!is_untagged(a, NODE_LIST) || !is_untagged(b, NODE_LIST) || a->count != b->count)
    return false;
  NODE_FOREACH (item, a)
    if (!is_untagged(item, NODE_MAP)) return false;
  return true;
}

/* Returns the fields that `patch` sets under a key that the writer does not emit, such as --zone.
 */
static FieldSet get_aliased_fields(const PatchContext *context, const FieldMapping *mappings,
                                   const Node *patch, const Node *body) {
  FieldSet fields = 0;
  NODE_FOREACH (member, patch) {
    const FieldMapping *mapping = find_mapping(context, mappings, member->key);
    if (!mapping || patch_is_omission(context->dialect, mapping, member) ||
        find_member(context, body, mapping, nullptr))
      continue;
    if (mapping->kind == MAPPING_FIELD) fields |= FIELD_BIT(mapping->field);
    if (mapping->kind == MAPPING_GROUP)
      fields |=
          get_aliased_fields(context, mapping->members, get_group_map(context, member), nullptr);
  }
  return fields;
}

static bool is_aliased(const FieldMapping *mapping, FieldSet aliased_fields) {
  return mapping && mapping->kind == MAPPING_FIELD && aliased_fields & FIELD_BIT(mapping->field);
}

static Node *compute_map_patch(const PatchContext *context, const FieldMapping *mappings,
                               const Node *source, const Node *rendered);

static Node *compute_accelerators_patch(const PatchContext *context, const FieldMapping *mapping,
                                        const Node *source, const Node *rendered) {
  Node *patch = node_new(context->arena, NODE_LIST);
  bool has_difference = false;
  const Node *counterpart = rendered->first;
  NODE_FOREACH (item, source) {
    has_difference |=
        node_append(patch, compute_map_patch(context, mapping->members, item, counterpart))->count >
        0;
    counterpart = counterpart->next;
  }
  return has_difference ? patch : nullptr;
}

static bool are_strings_equal_ignoring_case(const Node *a, const Node *b) {
  return node_as_string(a) && node_as_string(b) && !is_expression(a) && !is_expression(b) &&
         string_equal_ignoring_case(a->text, b->text);
}

/* Returns nullptr if `rendered`, which may be nullptr, needs no change. */
static Node *compute_member_patch(const PatchContext *context, const FieldMapping *mapping,
                                  const Node *source, const Node *rendered) {
  if (source->kind == NODE_NULL ||
      (mapping && mapping->kind == MAPPING_UNMODELED && mapping->flags & MAPPING_READ_ONLY))
    return nullptr;
  const FieldInfo *info = get_field_info(context->dialect, mapping);
  if (info && info->flags & FLAG_DEPRECATED) return nullptr;
  const Node *group = mapping && mapping->members ? get_group_map(context, source) : nullptr;
  if (mapping && mapping->kind == MAPPING_ACCELERATORS && are_parallel_map_lists(source, rendered))
    return compute_accelerators_patch(context, mapping, source, rendered);
  if (group &&
      (rendered ? get_group_map(context, rendered) != nullptr : mapping->kind == MAPPING_GROUP)) {
    Node *patch =
        compute_map_patch(context, mapping->members, group, get_group_map(context, rendered));
    return patch->count || (!rendered && !group->count) ? patch : nullptr;
  }
  if (rendered && (patch_values_equal(context->arena, source, rendered) ||
                   (info && info->flags & FLAG_CASE_INSENSITIVE &&
                    are_strings_equal_ignoring_case(source, rendered))))
    return nullptr;
  return node_clone(context->arena, source);
}

/* Adds to `patch` the members of `rendered` that must be restored or omitted to match `source`. */
static void add_restorations_and_omissions(const PatchContext *context,
                                           const FieldMapping *mappings, const Node *source,
                                           const Node *rendered, Node *patch) {
  const FieldSet aliased_fields = get_aliased_fields(context, mappings, patch, rendered);
  NODE_FOREACH (member, rendered) {
    const FieldMapping *mapping = find_mapping(context, mappings, member->key);
    if (!mapping || find_member(context, patch, mapping, nullptr)) continue;
    const Node *source_member = find_member(context, source, mapping, nullptr);
    if (node_is(source_member, NODE_NULL)) source_member = nullptr;
    if (source_member && is_aliased(mapping, aliased_fields))
      node_add(patch, source_member->key, node_clone(context->arena, source_member));
    if (!source_member && !is_aliased(mapping, aliased_fields) &&
        context->dialect->preserves_omitted_keys)
      node_add_boolean(context->arena, patch, member->key, false);
  }
}

static Node *compute_map_patch(const PatchContext *context, const FieldMapping *mappings,
                               const Node *source, const Node *rendered) {
  Node *patch = node_new(context->arena, NODE_MAP);
  NODE_FOREACH (member, source) {
    const FieldMapping *mapping = find_mapping(context, mappings, member->key);
    Node *member_patch =
        compute_member_patch(context, mapping, member,
                             mapping ? find_member(context, rendered, mapping, nullptr) : nullptr);
    if (member_patch) node_add(patch, member->key, member_patch);
  }
  add_restorations_and_omissions(context, mappings, source, rendered, patch);
  return patch;
}

Node *patch_compute(Arena *arena, const Dialect *dialect, const Node *source,
                    const Node *rendered) {
  Node *patch =
      compute_map_patch(&(PatchContext){arena, dialect}, dialect->mappings, source, rendered);
  return patch->count ? patch : nullptr;
}

static void apply_map_patch(const PatchContext *context, const FieldMapping *mappings, Node *body,
                            Node *patch);

/* Returns `member` with `member_patch` applied, or nullptr to omit it. */
static Node *apply_member_patch(const PatchContext *context, const FieldMapping *mapping,
                                Node *member, Node *member_patch) {
  if (patch_is_omission(context->dialect, mapping, member_patch)) return nullptr;
  if (!mapping || !mapping->members) return node_shallow_copy(context->arena, member_patch);
  if (mapping->kind == MAPPING_ACCELERATORS && are_parallel_map_lists(member_patch, member)) {
    for (Node *item = member->first, *item_patch = member_patch->first; item;
         item = item->next, item_patch = item_patch->next)
      if (is_untagged(item, NODE_MAP)) apply_map_patch(context, mapping->members, item, item_patch);
    return member;
  }
  Node *group = get_group_map(context, member), *group_patch = get_group_map(context, member_patch);
  if (!group || !group_patch) return node_shallow_copy(context->arena, member_patch);
  apply_map_patch(context, mapping->members, group, group_patch);
  return member;
}

static void apply_map_patch(const PatchContext *context, const FieldMapping *mappings, Node *body,
                            Node *patch) {
  Arena *arena = context->arena;
  const FieldSet aliased_fields = get_aliased_fields(context, mappings, patch, body);
  const Node original_body = *body;
  body->first = body->last = nullptr;
  body->count = 0;
  NODE_FOREACH (member, &original_body) {
    const FieldMapping *mapping = find_mapping(context, mappings, member->key);
    Node *member_patch = find_member(context, patch, mapping, member->key),
         *value = node_shallow_copy(arena, member);
    if (member_patch) value = apply_member_patch(context, mapping, value, member_patch);
    if (member_patch ? value != nullptr : !is_aliased(mapping, aliased_fields))
      node_add(body, member->key, value);
  }
  NODE_FOREACH (member_patch, patch) {
    const FieldMapping *mapping = find_mapping(context, mappings, member_patch->key);
    if (find_member(context, &original_body, mapping, member_patch->key) ||
        patch_is_omission(context->dialect, mapping, member_patch))
      continue;
    Node *value = node_shallow_copy(arena, member_patch);
    /* A group that exists only in the patch may also contain omissions. */
    if (mapping && mapping->kind == MAPPING_GROUP && get_group_map(context, member_patch))
      value = apply_member_patch(context, mapping, node_new(arena, NODE_MAP), value);
    node_add(body, member_patch->key, value);
  }
}

void patch_apply(Arena *arena, const Dialect *dialect, Node *body, Node *patch) {
  apply_map_patch(&(PatchContext){arena, dialect}, dialect->mappings, body, patch);
}
