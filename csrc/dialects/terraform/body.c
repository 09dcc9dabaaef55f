#include "dialects/terraform/body.h"

#include "dialects/terraform/expression.h"
#include "eval/terraform/cache/memo.h"
#include "eval/terraform/convert.h"

typedef struct {
  TfRun *run;
  bool evaluates_unmapped;
  bool omits_unevaluated;
  bool attaches_unknown_expressions;
  const TfIteration *iterations;
  /* The following members are set only for a round trip. */
  SourceLocation *expanded_loop_location;
  bool uses_blocks; /* The provider uses nested blocks, which JSON writes as objects. */
  const char *const *map_arguments; /* The objects that are not blocks. May be nullptr. */
} BodyBuilder;

/* The blocks that share a name. */
typedef struct {
  Node *blocks;
  const FieldMapping *mapping;
  /* The unknown value that makes the block count unknown, or nullptr. */
  const TfValue *unknown_count_cause;
} BlockGroup;

static Node *new_node(TfRun *run, NodeKind kind, SourceLocation location) {
  Node *node = node_new(tf_reserve_memory(run, sizeof *node), kind);
  node->location = location;
  tf_consume_steps(run, 1);
  return node;
}

static bool is_meta_argument(const BodyBuilder *builder, const HclItem *block, const char *name) {
  static const char *const common_arguments[] = {"count", "for_each", "depends_on", "provider",
                                                 nullptr};
  static const char *const meta_blocks[] = {"provisioner", "connection", "lifecycle", nullptr};
  static const char *const module_arguments[] = {"source", "version", "providers", nullptr};
  return string_equals_any(name, common_arguments) ||
         (!builder->expanded_loop_location && string_equals_any(name, meta_blocks)) ||
         (string_equal(block->name, "module") && string_equals_any(name, module_arguments));
}

/* Returns whether `mapping` sets accelerators. An explicit GPU is checked even if its enclosing
 * block is conditional. */
static bool contains_accelerators(const FieldMapping *mapping) {
  return mapping && mapping_get_fields(mapping) & FIELD(ACCELERATORS);
}

/* Returns whether each block of `mapping` is a whole pool, so that there may be several. */
static bool is_pool_block(const FieldMapping *mapping) {
  return mapping_get_fields(mapping) & FIELD(NAME);
}

static void apply_unknown_block_count(TfRun *run, const BlockGroup *group) {
  Node *list = group->blocks,
       *unknown_node = tf_value_to_node(run, group->unknown_count_cause, list->location);
  if (contains_accelerators(group->mapping) &&
      (list->count == 1 || is_pool_block(group->mapping))) {
    if (group->mapping->kind == MAPPING_ACCELERATORS) node_append(list, unknown_node);
    return;
  }
  unknown_node->key = list->key;
  unknown_node->next = list->next;
  *list = *unknown_node;
}

static Node *build_block_body(const BodyBuilder *builder, const TfScope *scope,
                              const HclItem *block, const HclBody *body,
                              const FieldMapping *mappings);

static void add_blocks(const BodyBuilder *builder, const TfScope *scope, const HclItem *item,
                       BlockGroup *group) {
  const FieldMapping *members = group->mapping ? group->mapping->members : nullptr;
  BodyBuilder inner_builder = *builder;
  /* A field that is written as blocks, such as taints, is evaluated completely. */
  inner_builder.evaluates_unmapped = builder->evaluates_unmapped || !members;
  if (!string_equal(item->name, "dynamic")) {
    node_append(group->blocks, build_block_body(&inner_builder, scope, item, item->body, members));
    return;
  }
  TfDynamicExpansion expansion = tf_expand_dynamic_block(builder->run, scope, item);
  if (expansion.unknown_collection) group->unknown_count_cause = expansion.unknown_collection;
  for (size_t i = 0; i < expansion.scopes.count; i++) {
    const TfScope *iteration_scope = &expansion.scopes.items[i];
    inner_builder.iterations = &(TfIteration){
        iteration_scope, hcl_get_attribute(item->body, "for_each"), false, builder->iterations};
    node_append(group->blocks, build_block_body(&inner_builder, iteration_scope, item,
                                                expansion.content, members));
  }
}

/* Returns whether the dynamic block is preserved in the output. One that sets modeled fields is
 * expanded if possible, so that a definition has them as regular keys. */
static bool should_keep_dynamic_block(const BodyBuilder *builder, const TfScope *scope,
                                      const HclItem *item, const FieldMapping *mapping) {
  const HclExpression *for_each = hcl_get_attribute(item->body, "for_each");
  if (!builder->expanded_loop_location || !string_equal(item->name, "dynamic") || !for_each)
    return false;
  if (!tf_is_known(tf_evaluate(builder->run, scope, for_each))) return true;
  if (tf_is_constant_expression(builder->run, scope, builder->iterations, for_each)) return false;
  if (!mapping || !mapping_get_fields(mapping) ||
      (mapping->kind == MAPPING_UNMODELED && !(mapping->flags & MAPPING_READ_ONLY)))
    return true;
  *builder->expanded_loop_location = for_each->location;
  return false;
}

static Node *build_dynamic_block(const BodyBuilder *builder, const TfScope *scope,
                                 const HclItem *item) {
  TfRun *run = builder->run;
  const HclExpression *iterator = hcl_get_attribute(item->body, "iterator");
  const TfScope iteration_scope = tf_bind_name(
      scope, iterator && iterator->kind == HCL_IDENTIFIER ? iterator->text : item->labels[0],
      tf_new_unsupported(run, "the value of a dynamic block's iterator"));
  BodyBuilder inner_builder = *builder;
  inner_builder.iterations = &(TfIteration){&iteration_scope, nullptr, true, builder->iterations};
  Node *block = new_node(run, NODE_MAP, item->location);
  HCL_FOREACH (member, item->body) {
    if (member->body) {
      node_append(
          node_add(block, member->name, new_node(run, NODE_LIST, member->location)),
          build_block_body(&inner_builder, &iteration_scope, member, member->body, nullptr));
    } else if (member->value == iterator) {
      node_add(block, member->name, terraform_make_traversal_text_node(run, iterator));
    } else {
      const TfValue *value = tf_evaluate(run, scope, member->value);
      Node *node =
          node_add(block, member->name,
                   tf_value_to_node(
                       run, tf_is_known(value) ? tf_new_unsupported(run, "a dynamic block") : value,
                       member->location));
      terraform_attach_expression(&(TerraformExpressionContext){run, scope, builder->iterations},
                                  node, member->value);
    }
  }
  return block;
}

static Node *wrap_in_dynamic_block(TfRun *run, Node *content) {
  Node *block = new_node(run, NODE_MAP, content->location);
  node_add(block, "for_each", terraform_make_raw_node(run, "[1]", content->location));
  node_append(node_add(block, "content", new_node(run, NODE_LIST, content->location)), content);
  return block;
}

static bool is_json_syntax(const HclExpression *expression) {
  return string_ends_with(expression->location.source->name, ".json");
}

/* Recursively converts JSON objects to lists of blocks. */
static void convert_json_blocks(const BodyBuilder *builder, Node *member) {
  if (member->source_expression_ref || !node_is_container(member) ||
      (builder->map_arguments && string_equals_any(member->key, builder->map_arguments)))
    return;
  /* An empty list may denote zero blocks, which cannot be written as an argument. */
  if (member->kind == NODE_LIST && !member->count) member->kind = NODE_NULL;
  if (member->kind == NODE_NULL) return;
  if (member->kind == NODE_MAP) {
    Node *block = node_shallow_copy(tf_reserve_memory(builder->run, sizeof *block), member);
    node_replace(member, (Node){NODE_LIST, .location = member->location});
    node_append(member, block);
  }
  for (Node *block = member->first; block; block = block->next)
    for (Node *item = block->kind == NODE_MAP ? block->first : nullptr; item; item = item->next)
      convert_json_blocks(builder, item);
}

/* Terraform uses these arguments without evaluating them. */
static bool is_unevaluated_argument(const char *block_name, const char *argument_name) {
  return (string_equal(block_name, "lifecycle") && string_equal(argument_name, "ignore_changes")) ||
         (string_equal(block_name, "provisioner") &&
          (string_equal(argument_name, "when") || string_equal(argument_name, "on_failure")));
}

/* In JSON, `lifecycle` is an object, whose traversals are strings. */
static void convert_json_lifecycle(TfRun *run, Node *lifecycle, const HclExpression *object) {
  if (object->kind == HCL_TUPLE && object->first_operand && lifecycle->kind == NODE_LIST) {
    lifecycle = lifecycle->first;
    object = object->first_operand;
  }
  if (object->kind != HCL_OBJECT || lifecycle->kind != NODE_MAP) return;
  for (const HclExpression *key = object->first_operand; key; key = key->next->next)
    if (key->kind == HCL_STRING && (string_equal(key->text, "ignore_changes") ||
                                    string_equal(key->text, "replace_triggered_by")))
      node_set(lifecycle, key->text, terraform_make_traversal_text_node(run, key->next));
}

static Node *build_argument(const BodyBuilder *builder, const TfScope *scope, const HclItem *block,
                            const HclItem *item, const FieldMapping *mapping) {
  TfRun *run = builder->run;
  if (builder->expanded_loop_location && is_unevaluated_argument(block->name, item->name))
    return terraform_make_traversal_text_node(run, item->value);
  /* Terraform rejects a condition that is a constant. */
  if (builder->expanded_loop_location && string_equal(item->name, "condition"))
    return terraform_make_rebased_node(
        &(TerraformExpressionContext){run, scope, builder->iterations}, item->value);
  Node *value = tf_value_to_node(run, tf_evaluate(run, scope, item->value), item->value->location);
  const TerraformExpressionContext context = {run, scope, builder->iterations};
  if (builder->expanded_loop_location ||
      (builder->attaches_unknown_expressions && !node_is_fully_known(value)))
    terraform_attach_expression(&context, value, item->value);
  if (!builder->expanded_loop_location) return value;
  value->key = item->name;
  if (is_json_syntax(item->value)) {
    /* JSON nests a provisioner under its label, which a body has in its key. */
    if (string_equal(item->name, "provisioner"))
      return terraform_make_unwritable_node(
          run, "a provisioner in JSON syntax cannot be written back", item->location);
    if (string_equal(item->name, "lifecycle")) convert_json_lifecycle(run, value, item->value);
    if (builder->uses_blocks) convert_json_blocks(builder, value);
  } else if (builder->uses_blocks && !mapping && !value->source_expression_ref &&
             value->kind == NODE_LIST && node_is(value->first, NODE_MAP)) {
    /* A list of maps would be written back as blocks. */
    return terraform_make_rebased_node(&context, item->value);
  }
  return value;
}

/* Appends `block` to the list under its header in `map`. Blocks with the same name but different
 * headers would lose their order in a Lua table, so they are unwritable. */
static void add_labeled_block(TfRun *run, Node *map, HashMap *labeled_blocks_by_name,
                              const HclItem *item, Node *block) {
  const char *header =
      string_format(tf_reserve_memory(run, strlen(item->name) + strlen(item->labels[0])),
                    "%s \"%s\"", item->name, item->labels[0]);
  Node *list = (Node *)hash_map_get(labeled_blocks_by_name, hcl_get_item_name(item));
  if (list && !string_equal(list->key, header))
    block = terraform_make_unwritable_node(run, "provisioners of two types cannot keep their order",
                                           item->location);
  if (!list) {
    list = node_add(map, header, new_node(run, NODE_LIST, item->location));
    tf_cache_put(run, labeled_blocks_by_name, hcl_get_item_name(item), list);
  }
  node_append(list, block);
}

static Node *build_block_body(const BodyBuilder *builder, const TfScope *scope,
                              const HclItem *block, const HclBody *body,
                              const FieldMapping *mappings) {
  TfRun *run = builder->run;
  Node *map = new_node(run, NODE_MAP, block->location);
  bool is_top_level = string_equal(block->name, "resource") || string_equal(block->name, "module");
  ARRAY(BlockGroup *) groups = {};
  HashMap groups_by_name = {}, labeled_blocks_by_name = {};
  HCL_FOREACH (item, body) {
    const char *name = hcl_get_item_name(item);
    tf_consume_steps_for_bytes(run, strlen(name));
    if (is_top_level && is_meta_argument(builder, block, name)) continue;
    const FieldMapping *mapping =
        mappings ? mapping_find(mappings, KEY_STYLE_SNAKE, name) : nullptr;
    bool should_evaluate = mapping || builder->evaluates_unmapped;
    if (!should_evaluate && builder->omits_unevaluated) continue;
    if (item->value || !should_evaluate) {
      Node *value = should_evaluate ? build_argument(builder, scope, block, item, mapping)
                                    : new_node(run, NODE_NULL, item->location);
      node_set_key_location(value, item->location);
      node_add(map, name, value);
      continue;
    }
    if (builder->expanded_loop_location && item->labels[0] &&
        !string_equal(item->name, "dynamic")) {
      add_labeled_block(run, map, &labeled_blocks_by_name, item,
                        build_block_body(builder, scope, item, item->body, nullptr));
      continue;
    }
    /* Dynamic blocks are written last, so a later static block is made dynamic to preserve the
     * order. */
    Node *dynamic_blocks = (Node *)hash_map_get(&labeled_blocks_by_name, name);
    if (dynamic_blocks && !item->labels[0]) {
      node_append(
          dynamic_blocks,
          wrap_in_dynamic_block(run, build_block_body(builder, scope, item, item->body, nullptr)));
      continue;
    }
    if (item->labels[0] &&
        (dynamic_blocks || should_keep_dynamic_block(builder, scope, item, mapping))) {
      add_labeled_block(run, map, &labeled_blocks_by_name, item,
                        build_dynamic_block(builder, scope, item));
      continue;
    }
    BlockGroup *group = (BlockGroup *)hash_map_get(&groups_by_name, name);
    if (!group) {
      group = TF_NEW(run, BlockGroup);
      *group = (BlockGroup){node_add(map, name, new_node(run, NODE_LIST, item->location)),
                            .mapping = mapping};
      tf_cache_put(run, &groups_by_name, name, group);
      *ARRAY_PUSH(run->current_heap->arena, &groups) = group;
    }
    add_blocks(builder, scope, item, group);
  }
  for (size_t i = 0; i < groups.count; i++) {
    Node *list = groups.items[i]->blocks;
    if (groups.items[i]->unknown_count_cause) apply_unknown_block_count(run, groups.items[i]);
    /* An empty list of blocks would be written back as an argument whose value is an empty list. */
    else if (builder->expanded_loop_location && !list->count)
      list->kind = NODE_NULL;
  }
  return map;
}

Node *terraform_build_body(TfRun *run, const TfInstance *instance, const FieldMapping *mappings,
                           bool evaluates_unmapped) {
  const HclItem *block = instance->block;
  return build_block_body(&(BodyBuilder){.run = run, .evaluates_unmapped = evaluates_unmapped},
                          instance->scope, block, block->body, mappings);
}

const Node *terraform_get_parent_body(TfRun *run, const TfInstance *parent,
                                      const FieldMapping *mappings) {
  if (parent->parent_body) return parent->parent_body;
  const BodyBuilder builder = {.run = run, .omits_unevaluated = true};
  const HclItem *block = parent->block;
  const size_t initial_step_count = run->step_count, finding_count = run->findings->count;
  const Node *body = build_block_body(&builder, parent->scope, block, block->body, mappings);
  /* A cached body would not repeat a finding, and a small one is cheaper to rebuild. */
  if (run->step_count - initial_step_count < TF_MIN_MEMOIZED_STEPS ||
      run->findings->count != finding_count)
    return body;
  TfHeap *saved_heap = run->current_heap;
  run->current_heap = &run->persistent_heap;
  ((TfInstance *)parent)->parent_body =
      build_block_body(&builder, parent->scope, block, block->body, mappings);
  run->current_heap = saved_heap;
  return body;
}

Node *terraform_build_comparable_body(TfRun *run, const TfInstance *instance,
                                      const FieldMapping *mappings, const TfIteration *iterations) {
  const BodyBuilder builder = {.run = run,
                               .evaluates_unmapped = true,
                               .attaches_unknown_expressions = true,
                               .iterations = iterations};
  return build_block_body(&builder, instance->scope, instance->block, instance->block->body,
                          mappings);
}

Node *terraform_build_source_body(TfRun *run, const TfInstance *instance,
                                  const TerraformResourceType *type, const TfIteration *iterations,
                                  SourceLocation *expanded_loop_location) {
  const HclItem *block = instance->block;
  const ProviderTerraform *provider_terraform = type->provider->terraform;
  const BodyBuilder builder = {.run = run,
                               .evaluates_unmapped = true,
                               .expanded_loop_location = expanded_loop_location,
                               .iterations = iterations,
                               .uses_blocks = provider_terraform->dialect->uses_terraform_blocks,
                               .map_arguments = provider_terraform->map_arguments};
  return build_block_body(&builder, instance->scope, block, block->body, type->mappings);
}
