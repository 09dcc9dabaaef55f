/* Expansion of count, for_each, enabled and dynamic blocks. */
#include "eval/terraform/convert.h"
#include "eval/terraform/module.h"

typedef struct {
  TfRun *run;
  TfModule *module;
  const TfBlock *block;
  TfBlockExpansion *expansion;
} BlockExpander;

static void add_instance_count(TfRun *run, double count) {
  if (count > (double)(TF_MAX_INSTANCES - run->instance_count))
    tf_raise_limit_error(run, "the module expands to more than %d resources and calls",
                         TF_MAX_INSTANCES);
  run->instance_count += (size_t)count;
}

/* Returns an object such as `each` or `count`: `key` under `key_name`, and `value` unless it is
 * nullptr. */
static const TfValue *make_iterator_object(TfRun *run, const char *key_name, const TfValue *key,
                                           const TfValue *value) {
  size_t member_count = value ? 2 : 1;
  TfEntries members = {
      ARENA_ARRAY(tf_reserve_memory(run, member_count * sizeof(TfEntry)), TfEntry, member_count),
      member_count, member_count};
  members.items[0] = (TfEntry){key_name, .value = key};
  if (value) members.items[1] = (TfEntry){"value", .value = value};
  return tf_new_map(run, &members);
}

/* Adds an instance whose scope binds `name`, if not nullptr, to `value`. Returns a reference to the
 * instance. */
static const TfValue *add_instance(const BlockExpander *expander, const char *name,
                                   const TfValue *value, bool is_disabled) {
  TfRun *run = expander->run;
  const TfInstance *module_call = expander->module->call_instance;
  TfScope *scope = TF_NEW(run, TfScope);
  *scope = tf_bind_name(&expander->module->scope, name, value);
  scope->is_conditional |= is_disabled;
  TfInstance *instance = TF_NEW(run, TfInstance);
  instance->block = &expander->block->item;
  instance->scope = scope;
  instance->is_disabled = is_disabled || (module_call && module_call->is_disabled);
  *ARRAY_PUSH(run->current_heap->arena, &expander->expansion->instances) = instance;
  TfValue *reference = tf_new_unknown(run, expander->block->address, TF_PLAN_HINT);
  reference->instance = instance;
  return reference;
}

/* Records that the instances of the block may not exist. */
static void mark_count_unknown(const BlockExpander *expander) {
  for (size_t i = 0; i < expander->expansion->instances.count; i++) {
    TfInstance *instance = expander->expansion->instances.items[i];
    instance->is_count_unknown = true;
    ((TfScope *)instance->scope)->is_conditional = true;
  }
}

static const TfValue *expand_count(const BlockExpander *expander, const HclExpression *expression) {
  TfRun *run = expander->run;
  const TfValue *count =
      tf_convert_to_integer(run, tf_evaluate(run, &expander->module->scope, expression));
  if (!count->first_error_or_unknown && count->number < 0)
    count = tf_new_error(run, "the count is negative");
  if (count->first_error_or_unknown) {
    add_instance_count(run, 1);
    add_instance(expander, "count", make_iterator_object(run, "index", count, nullptr), false);
    mark_count_unknown(expander);
    return count;
  }
  bool is_disabled = count->number == 0;
  add_instance_count(run, count->number + is_disabled);
  TfEntries references = {};
  for (size_t i = 0; i < (size_t)count->number + is_disabled; i++) {
    const TfValue *count_object =
        make_iterator_object(run, "index", tf_new_number(run, (double)i), nullptr);
    const TfValue *reference = add_instance(expander, "count", count_object, is_disabled);
    if (!is_disabled) tf_push_entry(run, &references, nullptr, reference);
  }
  return tf_new_list(run, &references);
}

/* Converts a map or a set of strings to a map. Otherwise returns an unknown or an error. */
static const TfValue *convert_to_instance_map(TfRun *run, const TfValue *collection) {
  if (collection->kind == TF_MAP || !tf_is_known(collection)) return collection;
  if (!tf_is_sequence(collection))
    return tf_new_error(run, "for_each expects a map or a set, got %s",
                        tf_get_kind_name(collection->kind));
  /* Terraform rejects a list, but it is treated as a set so that the block is still checked. */
  TfEntries members = {};
  TfRedactionMarks key_marks = 0;
  TF_FOREACH (entry, collection) {
    const TfValue *key = tf_convert_scalar(run, entry->value, TF_STRING);
    if (key->first_error_or_unknown) return key;
    key_marks |= tf_get_propagated_marks(key, false);
    tf_push_entry(run, &members, key->text, key)->key_location = key->location;
  }
  return tf_add_marks(run, tf_new_map(run, &members), key_marks);
}

/* Returns the non-empty branch of `condition ? collection : {}` as a map, or nullptr. */
static const TfValue *find_nonempty_branch(TfRun *run, const TfScope *scope,
                                           const HclExpression *expression) {
  if (expression->kind == HCL_CALL && expression->operand_count == 1 &&
      string_equal(expression->text, "toset"))
    expression = expression->first_operand;
  if (expression->kind != HCL_CONDITIONAL) return nullptr;
  for (const HclExpression *branch = expression->first_operand->next; branch;
       branch = branch->next) {
    const TfValue *map = convert_to_instance_map(run, tf_evaluate(run, scope, branch));
    if (map->kind == TF_MAP && map->count) return map;
  }
  return nullptr;
}

static const TfValue *add_keyed_instances(const BlockExpander *expander, const TfValue *map,
                                          bool is_disabled) {
  TfRun *run = expander->run;
  TfEntries references = {};
  add_instance_count(run, (double)map->count);
  TF_FOREACH (entry, map) {
    const TfValue *each_object =
        make_iterator_object(run, "key", tf_get_entry_key(run, map, entry), entry->value);
    tf_push_entry(run, &references, entry->key,
                  add_instance(expander, "each", each_object, is_disabled));
  }
  return tf_add_marks(run, tf_new_map(run, &references), map->marks);
}

static const TfValue *expand_for_each(const BlockExpander *expander,
                                      const HclExpression *expression) {
  TfRun *run = expander->run;
  const TfScope *scope = &expander->module->scope;
  const TfValue *map = convert_to_instance_map(run, tf_evaluate(run, scope, expression));
  bool is_disabled = map->kind == TF_MAP && !map->count;
  if (map->kind == TF_MAP && !is_disabled) return add_keyed_instances(expander, map, false);
  const TfValue *nonempty_branch = find_nonempty_branch(run, scope, expression);
  if (nonempty_branch) {
    add_keyed_instances(expander, nonempty_branch, is_disabled);
  } else {
    const TfValue *unknown =
        is_disabled ? tf_new_unknown(run, "each", "add an element to for_each") : map;
    add_instance_count(run, 1);
    add_instance(expander, "each", make_iterator_object(run, "key", unknown, unknown), is_disabled);
  }
  if (!is_disabled) mark_count_unknown(expander);
  return map;
}

/* Returns the member `name` of a block in JSON syntax, which is an object or a tuple of objects. */
static const HclExpression *find_json_block_member(const HclExpression *block, const char *name) {
  if (block->kind == HCL_TUPLE) block = block->first_operand;
  if (!block || block->kind != HCL_OBJECT) return nullptr;
  for (const HclExpression *key = block->first_operand; key; key = key->next->next)
    if (key->kind == HCL_STRING && string_equal(key->text, name)) return key->next;
  return nullptr;
}

const HclExpression *tf_find_lifecycle_argument(const HclItem *block, const char *name) {
  const HclItem *lifecycle = block->body->lifecycle;
  if (!lifecycle) return nullptr;
  return lifecycle->body ? hcl_get_attribute(lifecycle->body, name)
                         : find_json_block_member(lifecycle->value, name);
}

/* Expands a block that has neither count nor for_each. `expression` is its `enabled` argument, or
 * nullptr. */
static const TfValue *expand_single(const BlockExpander *expander,
                                    const HclExpression *expression) {
  TfRun *run = expander->run;
  add_instance_count(run, 1);
  if (!expression) return add_instance(expander, nullptr, nullptr, false);
  const TfValue *enabled =
      tf_convert_scalar(run, tf_evaluate(run, &expander->module->scope, expression), TF_BOOL);
  const bool is_disabled = enabled->kind == TF_BOOL && !enabled->boolean;
  const TfValue *reference = add_instance(expander, nullptr, nullptr, is_disabled);
  if (enabled->kind != TF_BOOL) mark_count_unknown(expander);
  return is_disabled ? tf_new_null(run) : reference;
}

const TfBlockExpansion *tf_expand_block(TfRun *run, TfModule *module, TfBlock *block) {
  bool is_addressable = hash_map_get(&module->source->blocks_by_address, block->address) == block;
  const TfBlockExpansion *cached =
      is_addressable ? hash_map_get(&module->expansion_cache, block->address) : nullptr;
  if (cached) return cached;
  TfHeap *saved_heap = run->current_heap;
  SourceLocation saved_location = run->current_location;
  TfRecorder *saved_recorder = run->recorder;
  run->recorder = nullptr; /* The block's arguments have another scope. */
  run->current_heap = &run->persistent_heap;
  BlockExpander expander = {run, module, block, TF_NEW(run, TfBlockExpansion)};
  if (is_addressable)
    tf_cache_put(run, &module->expansion_cache, block->address, expander.expansion);
  const HclExpression *count = hcl_get_attribute(block->item.body, "count");
  const HclExpression *for_each = hcl_get_attribute(block->item.body, "for_each");
  const HclExpression *enabled = tf_find_enabled_argument(&block->item);
  run->current_location = count      ? count->location
                          : for_each ? for_each->location
                                     : block->item.location;
  if (count || for_each || enabled)
    expander.expansion->reference_value = tf_new_cycle_unknown(run, block->address);
  expander.expansion->reference_value = count      ? expand_count(&expander, count)
                                        : for_each ? expand_for_each(&expander, for_each)
                                                   : expand_single(&expander, enabled);
  run->current_heap = saved_heap;
  run->recorder = saved_recorder;
  run->current_location = saved_location;
  return expander.expansion;
}

static void add_iteration(TfRun *run, TfDynamicExpansion *expansion, TfScope scope) {
  *ARRAY_PUSH(tf_reserve_memory(run, 3 * sizeof scope), &expansion->scopes) = scope;
}

TfDynamicExpansion tf_expand_dynamic_block(TfRun *run, const TfScope *scope,
                                           const HclItem *dynamic_block) {
  TfDynamicExpansion expansion = {};
  HCL_FOREACH (item, dynamic_block->body) {
    tf_consume_steps(run, 1);
    if (string_equal(item->name, "content")) expansion.content = item->body;
  }
  const HclExpression *for_each = hcl_get_attribute(dynamic_block->body, "for_each");
  const HclExpression *iterator = hcl_get_attribute(dynamic_block->body, "iterator");
  const char *iterator_name =
      iterator && iterator->kind == HCL_IDENTIFIER ? iterator->text : dynamic_block->labels[0];
  run->current_location = for_each ? for_each->location : dynamic_block->location;
  const TfValue *collection =
      for_each && expansion.content
          ? tf_evaluate(run, scope, for_each)
          : tf_new_error(run, "a dynamic block requires for_each and content");
  if (tf_is_collection(collection)) {
    TF_FOREACH (entry, collection) {
      const TfValue *iterator_object =
          make_iterator_object(run, "key", tf_get_entry_key(run, collection, entry), entry->value);
      add_iteration(run, &expansion, tf_bind_name(scope, iterator_name, iterator_object));
    }
    return expansion;
  }
  expansion.unknown_collection = tf_is_known(collection)
                                     ? tf_new_error(run, "for_each expects a collection, got %s",
                                                    tf_get_kind_name(collection->kind))
                                     : collection;
  if (!expansion.content) return expansion;
  TfScope iteration_scope = tf_bind_name(
      scope, iterator_name,
      make_iterator_object(run, "key", expansion.unknown_collection, expansion.unknown_collection));
  iteration_scope.is_conditional = true;
  add_iteration(run, &expansion, iteration_scope);
  return expansion;
}
