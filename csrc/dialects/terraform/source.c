#include "dialects/terraform/source.h"

#include "dialects/terraform/body.h"
#include "dialects/terraform/deployment.h"
#include "dialects/terraform/expression.h"
#include "dialects/terraform/provider.h"
#include "eval/terraform/refactoring/moved.h"

static const TfInstance *get_module_call(const TfInstance *instance) {
  return instance->scope->module->call_instance;
}

/* Returns the instance's count or for_each, or nullptr. */
static const HclItem *find_loop(const TfInstance *instance) {
  const HclBody *body = instance->block->body;
  if (!hcl_get_attribute(body, "count") && !hcl_get_attribute(body, "for_each")) return nullptr;
  HCL_FOREACH (item, body)
    if (item->value && (string_equal(item->name, "count") || string_equal(item->name, "for_each")))
      return item;
  return nullptr;
}

/* Returns whether `loop`, and so the pool's address, is preserved in the output. It must be in the
 * root module, and either yield a single pool, have unknown instances, or be disabled by a
 * reference. */
static bool should_preserve_loop(TfRun *run, const TfInstance *instance, const HclItem *loop) {
  if (!loop || get_module_call(instance)) return false;
  TfModule *module = instance->scope->module;
  const TfBlockExpansion *expansion = tf_expand_block(run, module, (TfBlock *)instance->block);
  if (expansion->instances.count != 1) return false;
  if (instance->is_disabled)
    return !tf_is_constant_expression(run, &module->scope, nullptr, loop->value);
  return string_equal(loop->name, "count") || instance->is_count_unknown;
}

/* Returns whether the resource has an `enabled` argument, which is always written back, and no
 * disabled caller. */
static bool is_controlled_by_enabled(const TfInstance *instance) {
  const TfInstance *module_call = get_module_call(instance);
  return tf_find_enabled_argument(instance->block) && !(module_call && module_call->is_disabled);
}

static const TfIteration *build_iterations(TfRun *run, const TfInstance *instance,
                                           bool is_loop_preserved) {
  TfIteration *iteration = TF_NEW(run, TfIteration);
  *iteration = (TfIteration){
      instance->scope, hcl_get_attribute(instance->block->body, "for_each"), is_loop_preserved,
      get_module_call(instance) ? build_iterations(run, get_module_call(instance), false)
                                : nullptr};
  return iteration;
}

/* Returns false, and appends nothing, if the key of the loop's `instance` is unknown or sensitive.
 */
static bool append_instance_key(Buffer *address, const TfInstance *instance) {
  if (instance->is_count_unknown) return false;
  const TfValue *key = instance->scope->value->entries->value;
  if (tf_is_sensitive(key)) return false;
  if (key->kind == TF_NUMBER) buffer_append_format(address, "[%zu]", (size_t)key->number);
  if (key->kind != TF_STRING) return key->kind == TF_NUMBER;
  buffer_append_string(address, "[\"");
  hcl_escape_string(address, key->text, false);
  buffer_append_string(address, "\"]");
  return true;
}

/* Appends the instance's address, and records the expanded loops in `identity`. Returns false if an
 * instance key is unknown, or if a module call may not exist. */
static bool append_instance_address(TfRun *run, Buffer *address, const TfInstance *instance,
                                    const TfIteration *iteration, TerraformIdentity *identity) {
  if (iteration->outer) {
    if (!append_instance_address(run, address, get_module_call(instance), iteration->outer,
                                 identity))
      return false;
    buffer_append_char(address, '.');
  }
  buffer_append_string(address, ((const TfBlock *)instance->block)->address);
  const HclItem *loop = find_loop(instance);
  if (!loop)
    return !(instance->is_count_unknown && tf_get_module_source_attribute(instance->block));
  const TfScope *module_scope = &instance->scope->module->scope;
  if (!tf_is_constant_expression(run, module_scope, iteration->outer, loop->value))
    identity->expanded_loop_location = loop->value->location;
  return append_instance_key(address, instance);
}

/* Adds the provider's name in the root module, resolved through the `providers` of each module
 * call. */
static void add_provider_argument(TfRun *run, const TfInstance *instance, Node *body,
                                  TerraformIdentity *identity) {
  const HclExpression *explicit_provider = hcl_get_attribute(instance->block->body, "provider");
  const char *default_provider =
      terraform_get_default_provider_name(run->current_heap->arena, instance->block->labels[0]);
  const char *provider_name = terraform_get_provider_name(run, instance);
  for (const TfInstance *inner_instance = instance, *module_call;
       (module_call = get_module_call(inner_instance)); inner_instance = module_call) {
    if (terraform_configures_provider(run, inner_instance->scope->module->source))
      identity->unmovable_reason = "the pool's module configures a provider of its own";
    provider_name = terraform_map_provider_name(run, module_call, provider_name);
  }
  if (explicit_provider || !string_equal(provider_name, default_provider))
    node_add(
        body, "provider",
        terraform_make_raw_node(run, provider_name,
                                explicit_provider ? explicit_provider->location : body->location));
}

/* A resource inherits the dependencies of its module calls. Only those declared in the root module
 * can be written there. */
static void add_dependencies(TfRun *run, const TfInstance *instance, Node *body) {
  Node *dependencies = node_new(tf_reserve_memory(run, sizeof(Node)), NODE_LIST);
  dependencies->location = body->location;
  for (; instance; instance = get_module_call(instance)) {
    const HclExpression *depends_on = hcl_get_attribute(instance->block->body, "depends_on");
    if (!depends_on) continue;
    NODE_FOREACH (item, terraform_make_traversal_text_node(run, depends_on))
      node_append(dependencies, get_module_call(instance)
                                    ? terraform_make_unwritable_node(
                                          run,
                                          "depends_on names an object inside a module, which the "
                                          "root module cannot refer to",
                                          item->location)
                                    : node_shallow_copy(run->current_heap->arena, item));
  }
  if (dependencies->count) node_add(body, "depends_on", dependencies);
}

void terraform_read_source_resource(TfRun *run, const TfInstance *instance,
                                    TerraformResource *resource) {
  TerraformIdentity *identity = &resource->identity;
  const HclItem *loop = find_loop(instance);
  const bool preserves_loop = should_preserve_loop(run, instance, loop);
  identity->preserves_creation_condition =
      loop ? preserves_loop : is_controlled_by_enabled(instance);
  const TfIteration *iterations = build_iterations(run, instance, preserves_loop);
  Node *body = terraform_build_source_body(run, instance, resource->type, iterations,
                                           &identity->expanded_loop_location);
  resource->body = body;
  resource->is_from_source = true;
  add_provider_argument(run, instance, body, identity);
  add_dependencies(run, instance, body);
  if (preserves_loop)
    node_add(body, loop->name,
             terraform_make_rebased_node(
                 &(TerraformExpressionContext){run, &instance->scope->module->scope, nullptr},
                 loop->value));
  if (preserves_loop || (!loop && !get_module_call(instance))) {
    identity->label = instance->block->labels[1];
    return;
  }
  /* Nothing is deployed at its address. */
  if (instance->is_disabled && !identity->preserves_creation_condition) return;
  identity->root_module_addresses = &run->walker->root_module->blocks_by_address;
  Buffer address = tf_buffer_make(run);
  if (append_instance_address(run, &address, instance, iterations, identity))
    identity->former_address = buffer_get_string(&address);
  else
    identity->unmovable_reason =
        "the pool's address is not known, since a count, for_each or enabled is unknown";
}

void terraform_read_comparable_resource(TfRun *run, const TfInstance *instance,
                                        TerraformResource *resource) {
  Node *body = terraform_build_comparable_body(run, instance, resource->type->mappings,
                                               build_iterations(run, instance, false));
  resource->body = body;
  resource->is_from_source = true;
  /* An unknown loop is compared like any other unknown setting. */
  for (; instance; instance = get_module_call(instance)) {
    const HclItem *loop = find_loop(instance);
    if (!loop || !instance->is_count_unknown) continue;
    const TerraformExpressionContext context = {run, &instance->scope->module->scope, nullptr};
    node_add(body, loop->name, terraform_make_rebased_node(&context, loop->value));
    break;
  }
}

static void append_scoped_address(TfRun *run, Buffer *address, TfAddressScopes *scopes,
                                  const TfInstance *instance) {
  if (get_module_call(instance)) {
    append_scoped_address(run, address, scopes, get_module_call(instance));
    buffer_append_char(address, '.');
  }
  *ARRAY_PUSH(run->current_heap->arena, scopes) =
      (TfAddressScope){instance->scope->module->source, address->length};
  buffer_append_string(address, ((const TfBlock *)instance->block)->address);
  if (find_loop(instance) && (instance->is_disabled || !append_instance_key(address, instance)))
    buffer_append_string(address, UNKNOWN_INSTANCE_KEY);
}

const char *terraform_format_instance_address(TfRun *run, const TfInstance *instance) {
  Buffer address = tf_buffer_make(run);
  append_scoped_address(run, &address, &(TfAddressScopes){}, instance);
  return buffer_get_string(&address);
}

void terraform_read_pool_resource(TfRun *run, const TfInstance *instance, PoolResource *resource) {
  Arena *arena = run->current_heap->arena;
  Buffer address = tf_buffer_make(run);
  TfAddressScopes scopes = {};
  append_scoped_address(run, &address, &scopes, instance);
  resource->address = buffer_get_string(&address);
  resource->root = run->walker->root_module->path;
  resource->is_module_call = tf_get_module_source_attribute(instance->block);
  const StringList former_addresses = tf_list_former_addresses(run, resource->address, scopes);
  if (!former_addresses.count) return;
  Node *list = node_new(arena, NODE_LIST);
  for (size_t i = 0; i < former_addresses.count; i++)
    node_append(list, node_new_string(arena, former_addresses.items[i]));
  resource->former_addresses = list;
}

void terraform_add_meta_settings(TfRun *run, const TfInstance *instance, Pool *pool) {
  Arena *arena = run->current_heap->arena;
  Node *settings = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, pool->settings_outside_body)
    node_add(settings, member->key, node_shallow_copy(arena, member));
  pool->settings_outside_body = settings;
  const HclExpression *provider = hcl_get_attribute(instance->block->body, "provider");
  if (provider)
    node_add(settings, "provider",
             node_new_string(arena, terraform_get_provider_name(run, instance)))
        ->location = provider->location;
  if (!tf_get_module_source_attribute(instance->block)) return;
  Node *module = node_add_map(arena, settings, "module");
  HCL_FOREACH (item, instance->block->body) {
    if (!item->value || item->value->kind != HCL_STRING ||
        !string_equals_any(item->name, STRING_ARRAY("source", "version")))
      continue;
    Node *value = node_add(module, item->name, node_new_string(arena, item->value->text));
    value->location = item->value->location;
    value->location.is_sensitive = strchr(value->text, '@'); /* A URL may have credentials. */
  }
}
