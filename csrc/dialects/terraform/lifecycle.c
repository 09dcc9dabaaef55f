#include "dialects/terraform/lifecycle.h"

#include "base/number.h"
#include "dialects/terraform/deployment.h"
#include "dialects/terraform/provider.h"
#include "dialects/terraform/provider_version.h"
#include "dialects/terraform/source.h"
#include "eval/terraform/lock_file.h"
#include "eval/terraform/module.h"
#include "eval/terraform/rebase.h"
#include "model/lifecycle.h"

/* The block of its resource that declares an inline pool. */
typedef struct {
  const char *name; /* nullptr if the pool's arguments are those of the resource. */
  size_t index;
} PoolBlock;

static const char *find_pool_block_name(Arena *arena, const Pool *pool,
                                        const TerraformResourceType *type) {
  for (const FieldMapping *mapping = type ? type->mappings : nullptr; mapping && mapping->key;
       mapping++)
    if (mapping->members == pool->dialect->mappings)
      return key_apply_style(arena, KEY_STYLE_SNAKE, mapping->key);
  return nullptr;
}

/* Returns the path of `traversal` within the pool, or nullptr if it is outside the pool. */
static const char *convert_traversal(TfRun *run, Arena *arena, const HclExpression *traversal,
                                     PoolBlock block) {
  const char *text =
      traversal->kind == HCL_STRING ? traversal->text : tf_print_verbatim(run, traversal).text;
  if (!text) return nullptr;
  if (string_equal(text, "all")) return "";
  const StringList segments = string_split(arena, text, ".[]\"");
  if (!segments.count || (block.name && !string_equal(segments.items[0], block.name)))
    return nullptr;
  Buffer path = buffer_make(arena);
  for (size_t i = block.name ? 1 : 0; i < segments.count; i++) {
    int64_t index;
    if (integer_parse(segments.items[i], &index)) {
      if (block.name && i == 1 && (size_t)index != block.index) return nullptr;
      continue;
    }
    if (path.length) buffer_append_char(&path, '.');
    buffer_append_string(&path, segments.items[i]);
  }
  return buffer_get_string(&path);
}

static void add_ignored_paths(TfRun *run, Arena *arena, Node *lifecycle, const HclItem *resource,
                              PoolBlock block) {
  const HclExpression *traversals = tf_find_lifecycle_argument(resource, "ignore_changes");
  if (!traversals) return;
  Node *paths = node_add_list(arena, lifecycle, LIFECYCLE_IGNORED_PATHS);
  const bool is_list = traversals->kind == HCL_TUPLE;
  for (const HclExpression *traversal = is_list ? traversals->first_operand : traversals; traversal;
       traversal = is_list ? traversal->next : nullptr) {
    const char *path = convert_traversal(run, arena, traversal, block);
    if (path) node_append(paths, node_new_string(arena, path));
  }
}

static void add_flag(TfRun *run, Arena *arena, Node *lifecycle, const TfInstance *instance,
                     const char *argument_name, const char *key) {
  const HclExpression *expression = tf_find_lifecycle_argument(instance->block, argument_name);
  const TfValue *value = expression ? tf_evaluate(run, instance->scope, expression) : nullptr;
  if (value && value->kind == TF_BOOL && value->boolean)
    node_add_boolean(arena, lifecycle, key, true);
}

/* A chain of the enclosing blocks' keys, innermost first. */
typedef struct KeyChain {
  const char *key;
  const struct KeyChain *outer;
} KeyChain;

static void append_key_chain(Buffer *paths, const KeyChain *chain) {
  if (chain->outer) {
    append_key_chain(paths, chain->outer);
    buffer_append_char(paths, '.');
  }
  buffer_append_string(paths, chain->key);
}

/* Descends only into mapped blocks, so the output is linear in the size of `block`. */
static void append_written_paths(Buffer *paths, const Node *block, const FieldMapping *mappings,
                                 const KeyChain *outer) {
  NODE_FOREACH (member, block) {
    if (!member->key || member->kind == NODE_NULL) continue;
    const FieldMapping *mapping = mapping_find(mappings, KEY_STYLE_SNAKE, member->key);
    /* The provider's SDK takes an empty string, but no empty collection, for an omitted value. */
    const bool lacks_blocks =
        member->kind == NODE_LIST && !member->count && (!mapping || mapping->members);
    if (lacks_blocks || string_equal(node_as_string(member), "")) continue;
    const KeyChain chain = {member->key, outer};
    append_key_chain(paths, &chain);
    buffer_append_char(paths, ',');
    if (mapping && mapping->members)
      append_written_paths(paths, member->kind == NODE_LIST ? member->first : member,
                           mapping->members, &chain);
  }
}

static void add_written_paths(Arena *arena, Node *lifecycle, const Pool *pool) {
  Buffer paths = buffer_make(arena);
  buffer_append_char(&paths, ',');
  append_written_paths(&paths, pool->body, pool->dialect->mappings, nullptr);
  node_add_string(arena, lifecycle, LIFECYCLE_WRITTEN_PATHS, buffer_get_string(&paths));
}

static void add_provider_versions(TfRun *run, Arena *arena, Node *lifecycle,
                                  const TfInstance *instance, const char *provider_name) {
  const char *locked_version =
      tf_find_locked_version(run->walker, run->walker->root_module,
                             string_copy_slice(arena, provider_name, strcspn(provider_name, ".")));
  const VersionRange range = locked_version
                                 ? terraform_parse_version_constraint(run, locked_version)
                                 : terraform_get_provider_versions(run, instance, provider_name);
  if (range.min.parts[0]) node_add_version(arena, lifecycle, LIFECYCLE_MIN_PROVIDER, range.min);
  if (range.max.parts[0] != UNLIMITED_VERSION_PART)
    node_add_version(arena, lifecycle, LIFECYCLE_MAX_PROVIDER, range.max);
}

/* A registry module has a `version` argument, and a Git source may have a `ref`. */
static void add_module(TfRun *run, Arena *arena, Node *lifecycle, const HclItem *call) {
  const char *source = tf_get_module_source_attribute(call), *reference = strstr(source, "ref=v");
  const HclExpression *version = hcl_get_attribute(call->body, "version");
  const char *constraint = version && version->kind == HCL_STRING ? version->text : nullptr;
  if (reference) constraint = string_strip_prefix(reference, "ref=v");
  const Version max = terraform_parse_version_constraint(run, constraint).max;
  node_add_string(arena, lifecycle, LIFECYCLE_MODULE_SOURCE, source);
  node_add_version(arena, lifecycle, LIFECYCLE_MODULE_VERSION, max);
}

static void add_parent(TfRun *run, Arena *arena, Node *lifecycle, const TfInstance *parent) {
  node_add_string(arena, lifecycle, LIFECYCLE_PARENT_ADDRESS,
                  terraform_format_instance_address(run, parent));
  const HclExpression *expression = hcl_get_attribute(parent->block->body, "name");
  const TfValue *name = expression ? tf_evaluate(run, parent->scope, expression) : nullptr;
  if (name && name->kind == TF_STRING && !tf_is_sensitive(name))
    node_add_string(arena, lifecycle, LIFECYCLE_PARENT_NAME, name->text);
}

static void add_provider_project(TfRun *run, Arena *arena, Node *lifecycle,
                                 const TfInstance *instance) {
  static const FieldMapping mappings[] = {UNMODELED("project"), {}};
  const Node *project = node_get(terraform_build_provider_body(run, instance, mappings), "project");
  if (node_as_string(project))
    node_add(lifecycle, LIFECYCLE_PROVIDER_PROJECT, node_shallow_copy(arena, project));
}

const Node *terraform_read_lifecycle(Arena *arena, TfRun *run, const TfInstance *instance,
                                     const Pool *pool, size_t *inline_pool_count) {
  Node *lifecycle = node_new(arena, NODE_MAP);
  add_written_paths(arena, lifecycle, pool);
  const TerraformResourceType *type = terraform_find_block_resource_type(instance->block);
  if (!type) {
    const char *type_name = pool->provider->terraform->rendered_resource_type->name;
    add_module(run, arena, lifecycle, instance->block);
    add_provider_versions(run, arena, lifecycle, instance,
                          terraform_get_default_provider_name(arena, type_name));
    return lifecycle;
  }
  const PoolBlock block = {find_pool_block_name(arena, pool, type), *inline_pool_count};
  if (block.name)
    node_add_integer(arena, lifecycle, LIFECYCLE_BLOCK_INDEX, (int64_t)(*inline_pool_count)++);
  const TfInstance *parent = terraform_find_parent_resource(run, instance, pool);
  if (parent && !pool->resource.is_inline) add_parent(run, arena, lifecycle, parent);
  add_provider_project(run, arena, lifecycle, instance);
  add_ignored_paths(run, arena, lifecycle, instance->block, block);
  add_flag(run, arena, lifecycle, instance, "create_before_destroy", LIFECYCLE_CREATES_FIRST);
  add_flag(run, arena, lifecycle, instance, "prevent_destroy", LIFECYCLE_PREVENTS_DESTROY);
  add_provider_versions(run, arena, lifecycle, instance,
                        terraform_get_provider_name(run, instance));
  return lifecycle;
}
