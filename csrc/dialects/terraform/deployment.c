/* Builds the parent key of a pool from its block. "${var.a}-x" and "${var.a}-y" evaluate to the
 * same unknown value, so the key contains the expression of an unknown value. Where that is not
 * possible, it contains the instance's pointer, which is unique. */
#include "dialects/terraform/deployment.h"

#include "eval/terraform/module.h"
#include "mapping/dialect.h"
#include "rules/fleet.h"

/* Bounds the recursion through locals, which may be cyclic. */
enum { MAX_KEY_TERMS = 64 };

typedef struct {
  Deployment deployment;
  HashMap module_properties_by_path;
} RootModuleState;

static RootModuleState *get_root_state(TfRun *run) {
  if (!run->visitor_state) {
    RootModuleState *state = run->visitor_state =
        ARENA_NEW(run->persistent_heap.arena, RootModuleState);
    state->deployment.arena = run->persistent_heap.arena;
  }
  return run->visitor_state;
}

Deployment *terraform_get_deployment(TfRun *run) { return &get_root_state(run)->deployment; }

static bool has_provider_block(const TfModuleSource *module_source) {
  for (size_t i = 0; i < module_source->files.count; i++) {
    const char *text = module_source->files.items[i].source->text;
    for (const char *line = text; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
      const char *after_keyword = string_strip_prefix(line + strspn(line, " \t"), "provider ");
      if (!after_keyword) continue;
      after_keyword += strspn(after_keyword, " ");
      if (*after_keyword == '"' || char_is_letter(*after_keyword)) return true;
    }
  }
  return false;
}

static bool has_json_provider_key(const TfModuleSource *module_source) {
  for (size_t i = 0; i < module_source->files.count; i++) {
    const Source *source = module_source->files.items[i].source;
    if (string_ends_with(source->name, ".json") && strstr(source->text, "\"provider\""))
      return true;
  }
  return false;
}

static const TfBlock *get_first_declaration(const TfModuleSource *module_source,
                                            const TfBlock *block) {
  return hash_map_get(&module_source->blocks_by_address, block->address);
}

static bool has_address_in_two_files(const TfModuleSource *module_source) {
  for (size_t i = 0; i < module_source->blocks.count; i++) {
    const TfBlock *block = module_source->blocks.items[i];
    if (get_first_declaration(module_source, block)->item.location.source !=
        block->item.location.source)
      return true;
  }
  return false;
}

typedef struct {
  bool has_provider_block;
  bool may_configure_provider;
  /* Two files declare one address. Terraform rejects that, so the files are not applied together.
   */
  bool has_alternative_files;
} ModuleProperties;

static const ModuleProperties *get_module_properties(TfRun *run,
                                                     const TfModuleSource *module_source) {
  HashMap *cache = &get_root_state(run)->module_properties_by_path;
  const char *path = module_source->path ? module_source->path : "";
  const ModuleProperties *cached = hash_map_get(cache, path);
  if (cached) return cached;
  ModuleProperties *properties = ARENA_NEW(run->persistent_heap.arena, ModuleProperties);
  properties->has_provider_block = has_provider_block(module_source);
  properties->may_configure_provider =
      properties->has_provider_block || has_json_provider_key(module_source);
  properties->has_alternative_files = has_address_in_two_files(module_source);
  hash_map_put(run->persistent_heap.arena, cache, path, properties);
  return properties;
}

bool terraform_configures_provider(TfRun *run, const TfModuleSource *module_source) {
  return get_module_properties(run, module_source)->has_provider_block;
}

/* If `*term` is a local, or a variable of a called module, replaces it and `*scope` by its
 * definition and returns true. `*term` becomes nullptr if there is no definition. */
static bool resolve_alias(const TfScope **scope, const HclExpression **term) {
  const HclExpression *reference = *term;
  if (!reference || reference->kind != HCL_ATTRIBUTE_ACCESS ||
      reference->first_operand->kind != HCL_IDENTIFIER)
    return false;
  const TfModule *module = (*scope)->module;
  const char *root_name = reference->first_operand->text;
  if (string_equal(root_name, "local")) {
    *scope = &module->scope;
    *term = hash_map_get(&module->source->locals, reference->text);
    return true;
  }
  if (!string_equal(root_name, "var") || !module->call_instance) return false;
  *scope = module->call_instance->scope;
  *term = hcl_get_attribute(module->call_instance->block->body, reference->text);
  return true;
}

typedef struct {
  TfRun *run;
  Buffer key;
  int term_count;
} KeyBuilder;

static void append_pointer(Buffer *key, const void *object) {
  buffer_append_format(key, "@%p", object);
}

static bool append_term(KeyBuilder *builder, const TfScope *scope, const HclExpression *term);

static bool append_operands(KeyBuilder *builder, const TfScope *scope, const HclExpression *term) {
  buffer_append_format(&builder->key, "%d(", (int)term->kind);
  for (const HclExpression *operand = term->first_operand; operand; operand = operand->next)
    if (!append_term(builder, scope, operand)) return false;
  buffer_append_char(&builder->key, ')');
  return true;
}

static bool append_attribute(KeyBuilder *builder, const TfScope *scope, const HclExpression *term) {
  if (resolve_alias(&scope, &term)) return append_term(builder, scope, term);
  buffer_append_format(&builder->key, ".%s ", term->text);
  return append_term(builder, scope, term->first_operand);
}

/* Appends text that is equal only for equal values. Returns false if it cannot. */
static bool append_term(KeyBuilder *builder, const TfScope *scope, const HclExpression *term) {
  Buffer *key = &builder->key;
  if (!term || ++builder->term_count > MAX_KEY_TERMS) return false;
  if (term->kind == HCL_IDENTIFIER) {
    bool is_iterator = string_equal(term->text, scope->name);
    append_pointer(key, is_iterator ? scope : &scope->module->scope);
    buffer_append_format(key, " %s;", term->text);
    return true;
  }
  const TfValue *value = tf_evaluate(builder->run, scope, term);
  /* An empty string is a placeholder for a value that is supplied elsewhere. */
  if ((value->kind == TF_STRING && value->length) || value->kind == TF_NUMBER) {
    /* A match with a public value would reveal a sensitive one. */
    buffer_append_char(key, tf_is_sensitive(value) ? 's' : 'p');
    if (value->kind == TF_STRING)
      buffer_append_format(key, "%zu:%s", value->length, value->text);
    else
      buffer_append_format(key, "%a;", value->number);
    return true;
  }
  if (term->kind == HCL_ATTRIBUTE_ACCESS) return append_attribute(builder, scope, term);
  return (term->kind == HCL_INDEX || term->kind == HCL_TEMPLATE) &&
         append_operands(builder, scope, term);
}

/* Returns the key of the argument `argument_name`, or "" if the block does not have it. */
static const char *make_argument_key(TfRun *run, const TfInstance *instance,
                                     const char *argument_name) {
  const HclExpression *argument = hcl_get_attribute(instance->block->body, argument_name);
  if (!argument) return "";
  KeyBuilder builder = {.run = run, .key = tf_buffer_make(run)};
  if (!append_term(&builder, instance->scope, argument)) append_pointer(&builder.key, instance);
  return buffer_get_string(&builder.key);
}

/* Returns the argument that sets field `id` in the pool's dialect, or nullptr. */
static const char *find_argument_name(TfRun *run, const Pool *pool, FieldId id) {
  for (const FieldMapping *mapping = pool->dialect->mappings; mapping->key; mapping++)
    if (mapping->kind == MAPPING_FIELD && mapping->field == id)
      return key_apply_style(run->current_heap->arena, pool->dialect->key_style, mapping->key);
  return nullptr;
}

/* Returns the resource whose `id` or `name` attribute `argument` refers to, directly or through
 * locals and variables, or nullptr. */
static const TfInstance *find_parent_resource(TfRun *run, const TfScope *scope,
                                              const HclExpression *argument) {
  for (int i = 0; i < MAX_KEY_TERMS && resolve_alias(&scope, &argument); i++) continue;
  const TfInstance *parent = tf_find_referenced_instance(run, scope, argument);
  if (!parent || tf_get_module_source_attribute(parent->block)) return nullptr;
  return string_equal(argument->text, "id") || string_equal(argument->text, "name") ? parent
                                                                                    : nullptr;
}

const TfInstance *terraform_find_parent_resource(TfRun *run, const TfInstance *instance,
                                                 const Pool *pool) {
  const ProviderPoolIdentity *provider_identity = pool->provider->pool_identity;
  const char *argument_name =
      provider_identity ? find_argument_name(run, pool, provider_identity->parent_field) : nullptr;
  return argument_name
             ? find_parent_resource(run, instance->scope,
                                    hcl_get_attribute(instance->block->body, argument_name))
             : nullptr;
}

static void append_parent_key(TfRun *run, Buffer *key, const TfInstance *instance,
                              const Pool *pool) {
  const ProviderPoolIdentity *provider_identity = pool->provider->pool_identity;
  const char *argument_name = find_argument_name(run, pool, provider_identity->parent_field);
  const HclExpression *argument =
      argument_name ? hcl_get_attribute(instance->block->body, argument_name) : nullptr;
  /* A block that names no parent is the parent itself, as is a call to a remote module. */
  if (!argument || tf_get_module_source_attribute(instance->block)) {
    append_pointer(key, instance);
    return;
  }
  const TfInstance *parent = find_parent_resource(run, instance->scope, argument);
  if (parent)
    append_pointer(key, parent);
  else
    buffer_append_string(key, make_argument_key(run, instance, argument_name));
  FIELD_SET_FOREACH (id, provider_identity->parent_qualifier_fields) {
    argument_name = find_argument_name(run, pool, id);
    const char *qualifier_key =
        argument_name ? make_argument_key(run, instance, argument_name) : "";
    if (*qualifier_key &&
        !(parent && string_equal(qualifier_key, make_argument_key(run, parent, argument_name))))
      buffer_append_format(key, " %s=%s", argument_name, qualifier_key);
  }
}

/* Appends the identity of the provider configuration, which supplies the qualifiers that a block
 * omits. */
static void append_provider_configuration(TfRun *run, Buffer *key, const TfInstance *instance) {
  buffer_append_string(key, make_argument_key(run, instance, "provider"));
  for (const TfModule *module = instance->scope->module; module->call_instance;
       module = module->call_instance->scope->module)
    if (hcl_get_attribute(module->call_instance->block->body, "providers") ||
        get_module_properties(run, module->source)->may_configure_provider)
      append_pointer(key, module->call_instance);
}

/* Appends the conditions under which the instance and the calls that lead to it exist: each
 * instance of an unknown count, which may be mutually exclusive with any other, and each file that
 * has alternatives. */
static void append_existence_conditions(TfRun *run, Buffer *key, const TfInstance *instance) {
  for (; instance; instance = instance->scope->module->call_instance) {
    if (instance->is_count_unknown) append_pointer(key, instance);
    if (get_module_properties(run, instance->scope->module->source)->has_alternative_files)
      append_pointer(key, instance->block->location.source);
  }
}

/* Returns whether the block, or a call that leads to it, repeats the address of another. */
static bool has_duplicate_address(const TfInstance *instance) {
  for (; instance; instance = instance->scope->module->call_instance) {
    const TfBlock *block = (const TfBlock *)instance->block;
    if (get_first_declaration(instance->scope->module->source, block) != block) return true;
  }
  return false;
}

/* Returns whether the block contains a dynamic block with an unknown for_each, whose pools may not
 * exist. */
static bool has_unknown_dynamic_block(TerraformScopeResolver *resolver) {
  if (resolver->has_scanned_dynamic_blocks) return resolver->has_unknown_dynamic_block;
  resolver->has_scanned_dynamic_blocks = true;
  const TfInstance *instance = resolver->instance;
  HCL_FOREACH (item, instance->block->body)
    if (item->body && string_equal(item->name, "dynamic") &&
        tf_expand_dynamic_block(resolver->run, instance->scope, item).unknown_collection)
      return resolver->has_unknown_dynamic_block = true;
  return false;
}

/* Returns whether `pool` is a nested block, such as a cluster's node_pool. */
static bool is_nested_block(const TfInstance *instance, const Pool *pool) {
  const SourceLocation block_location = instance->block->location,
                       body_location = pool->body->location;
  return body_location.source != block_location.source ||
         body_location.offset != block_location.offset;
}

DeploymentScope terraform_get_deployment_scope(TerraformScopeResolver *resolver, const Pool *pool) {
  TfRun *run = resolver->run;
  const TfInstance *instance = resolver->instance;
  if (!pool->provider->pool_identity || has_duplicate_address(instance) ||
      (is_nested_block(instance, pool) && has_unknown_dynamic_block(resolver)))
    return (DeploymentScope){};
  Buffer key = tf_buffer_make(run);
  append_existence_conditions(run, &key, instance);
  append_provider_configuration(run, &key, instance);
  const char *coexistence_key = string_copy(run->current_heap->arena, buffer_get_string(&key));
  buffer_append_char(&key, '/');
  append_parent_key(run, &key, instance, pool);
  return (DeploymentScope){terraform_get_deployment(run), buffer_get_string(&key), coexistence_key};
}
