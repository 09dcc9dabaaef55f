#include "dialects/terraform/sensitive.h"

#include "base/hash_map.h"

void terraform_apply_sensitive_mask(Arena *arena, Node *values, const Node *mask) {
  if (node_is(mask, NODE_BOOLEAN) && mask->boolean) node_mark_sensitive(values);
  if (!node_get_child_count(mask) || !node_is(values, mask->kind)) return;
  HashMap masks_by_key = {};
  NODE_FOREACH (member, mask)
    if (member->key) hash_map_put(arena, &masks_by_key, member->key, member);
  const Node *positional_mask = mask->first;
  for (Node *item = values->first; item; item = item->next) {
    terraform_apply_sensitive_mask(
        arena, item, item->key ? hash_map_get(&masks_by_key, item->key) : positional_mask);
    if (positional_mask) positional_mask = positional_mask->next;
  }
}

/* A step is {"type": "get_attr", "value": NAME} or {"type": "index", "value": {"value": KEY}}. */
static Node *resolve_path_step(Node *parent, const Node *step) {
  const Node *key = node_get(step, "value");
  if (node_is(key, NODE_MAP)) key = node_get(key, "value");
  if (!node_is(key, NODE_INTEGER)) return node_get(parent, node_as_string(key));
  Node *item = node_get_first_child(parent);
  for (int64_t index = 0; item && index < key->integer; index++) item = item->next;
  return item;
}

void terraform_apply_sensitive_paths(Node *attributes, const Node *paths) {
  NODE_FOREACH (path, paths) {
    Node *value = attributes;
    NODE_FOREACH (step, path) value = resolve_path_step(value, step);
    node_mark_sensitive(value);
  }
}
