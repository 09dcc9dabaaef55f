#include "dialects/terraform/plan/unknowns.h"

#define TAG_COMPUTED "terraform.computed"

/* The configuration of one value. */
typedef struct {
  const Node *block_expressions; /* A block's expressions, or a list of them. nullptr for a dynamic
                                    block. */
  bool is_resolved; /* The value is part of an expression that was known at plan time. */
} ValueConfiguration;

static bool is_true(const Node *node) {
  return node && node->kind == NODE_BOOLEAN && node->boolean;
}

static bool contains_true(const Node *node) {
  NODE_FOREACH (item, node)
    if (contains_true(item)) return true;
  return is_true(node);
}

/* Returns whether the unknown member `key` of `map` is a value that the provider computes. */
static bool is_provider_computed(const MergeContext *context, const Node *map, const char *key,
                                 ValueConfiguration configuration) {
  const ProviderTerraform *provider_terraform = context->provider_terraform;
  const TerraformComputedMode mode = provider_terraform->get_computed_mode
                                         ? provider_terraform->get_computed_mode(map, key)
                                         : TERRAFORM_COMPUTED_IF_OMITTED;
  if (configuration.is_resolved || mode == TERRAFORM_COMPUTED_ALWAYS) return true;
  if (mode == TERRAFORM_COMPUTED_NEVER || node_get(configuration.block_expressions, key))
    return false;
  return mode == TERRAFORM_COMPUTED_UNLESS_CONFIGURED || configuration.block_expressions;
}

static ValueConfiguration get_member_configuration(const MergeContext *context,
                                                   ValueConfiguration parent, const char *key) {
  const Node *expression = node_get(parent.block_expressions, key),
             *references = node_get(expression, "references");
  if (node_is(expression, NODE_LIST)) return (ValueConfiguration){.block_expressions = expression};
  bool is_resolved =
      node_get(expression, "constant_value") || (references && context->is_in_root_module);
  NODE_FOREACH (reference, references)
    is_resolved &= node_as_string(reference) && string_strip_prefix(reference->text, "var.");
  return (ValueConfiguration){.is_resolved = parent.is_resolved || is_resolved};
}

static Node *new_unknown(const MergeContext *context, const char *key, const Node *mask) {
  Node *unknown = node_new(context->arena, NODE_UNKNOWN);
  unknown->text = string_format(context->arena, "the %s of %s", key, context->address);
  unknown->hint = "it is known after apply: check the state then";
  unknown->location = mask->location;
  return unknown;
}

static Node *new_computed_marker(Arena *arena, const Node *mask) {
  Node *marker = node_new(arena, NODE_NULL);
  marker->tag = TAG_COMPUTED;
  marker->location = mask->location;
  return marker;
}

static Node *make_empty_copy(Arena *arena, const Node *node) {
  Node *copy = node_shallow_copy(arena, node);
  copy->first = copy->last = nullptr;
  copy->count = 0;
  return copy;
}

static Node *merge_unknowns(const MergeContext *context, const char *key, const Node *value,
                            const Node *unknown_mask, ValueConfiguration configuration);

static Node *merge_list(const MergeContext *context, const char *key, const Node *list,
                        const Node *unknown_mask, ValueConfiguration configuration) {
  Node *merged = make_empty_copy(context->arena, list);
  const Node *item_mask = unknown_mask->first;
  configuration.block_expressions =
      node_get_child_count(configuration.block_expressions) == list->count
          ? node_get_first_child(configuration.block_expressions)
          : nullptr;
  NODE_FOREACH (item, list) {
    node_append(merged, merge_unknowns(context, key, item, item_mask, configuration));
    if (item_mask) item_mask = item_mask->next;
    if (configuration.block_expressions)
      configuration.block_expressions = configuration.block_expressions->next;
  }
  return merged;
}

static Node *merge_map(const MergeContext *context, const Node *map, const Node *unknown_mask,
                       ValueConfiguration configuration) {
  Node *merged = make_empty_copy(context->arena, map);
  HashMap masks_by_key = {};
  NODE_FOREACH (member_mask, unknown_mask)
    hash_map_put(context->arena, &masks_by_key, member_mask->key, member_mask);
  NODE_FOREACH (member, map) {
    const Node *member_mask = hash_map_get(&masks_by_key, member->key);
    if (is_true(member_mask)) continue;
    ValueConfiguration member_configuration =
        contains_true(member_mask) ? get_member_configuration(context, configuration, member->key)
                                   : configuration;
    node_add(merged, member->key,
             merge_unknowns(context, member->key, member, member_mask, member_configuration));
  }
  NODE_FOREACH (member_mask, unknown_mask) {
    if (!is_true(member_mask)) continue;
    if (!is_provider_computed(context, map, member_mask->key, configuration))
      node_add(merged, member_mask->key, new_unknown(context, member_mask->key, member_mask));
    else if (context->marks_computed_values)
      node_add(merged, member_mask->key, new_computed_marker(context->arena, member_mask));
  }
  return merged;
}

/* Returns `value` with an unknown wherever `unknown_mask`, which has the same structure, is true.
 */
static Node *merge_unknowns(const MergeContext *context, const char *key, const Node *value,
                            const Node *unknown_mask, ValueConfiguration configuration) {
  if (!unknown_mask) return node_shallow_copy(context->arena, value);
  if (is_true(unknown_mask)) return new_unknown(context, key, unknown_mask);
  if (!node_get_child_count(unknown_mask) || unknown_mask->kind != value->kind)
    return node_shallow_copy(context->arena, value);
  return value->kind == NODE_MAP ? merge_map(context, value, unknown_mask, configuration)
                                 : merge_list(context, key, value, unknown_mask, configuration);
}

Node *plan_merge_unknowns(const MergeContext *context, const Node *change,
                          const Node *expressions) {
  return merge_unknowns(context, "body", node_get(change, "after"),
                        node_get(change, "after_unknown"),
                        (ValueConfiguration){.block_expressions = expressions});
}

bool plan_is_computed_value(const Node *value) {
  return node_is(value, NODE_NULL) && string_equal(value->tag, TAG_COMPUTED);
}
