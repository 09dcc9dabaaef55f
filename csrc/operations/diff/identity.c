#include "operations/diff/identity.h"

#include "base/files.h"
#include "dialects/terraform/resource.h"
#include "eval/terraform/refactoring/moved.h"
#include "rules/diff/values.h"
#include "rules/fleet.h"

/* The result may borrow from `field`. */
static const char *get_field_key(Arena *arena, const Field *field) {
  if (field_is_set(field)) return field_get_unredacted_string(field);
  return node_is_unknown(field->origin) ? diff_make_comparable_unknown(arena, field->origin).hint
                                        : "";
}

static const char *copy_key(Arena *arena, const char *key) {
  return *key ? string_copy(arena, key) : "";
}

static const char *make_parent_key(Arena *arena, const Pool *pool) {
  const ProviderPoolIdentity *identity = pool->provider->pool_identity;
  if (!identity || !identity->parent_noun) return "";
  const char *key = copy_key(arena, get_field_key(arena, &pool->fields[identity->parent_field]));
  FIELD_SET_FOREACH (id, identity->parent_qualifier_fields)
    if (pool->fields[id].state != STATE_ABSENT)
      key = STRING_CONCATENATE(arena, key, "\xFF", get_field_key(arena, &pool->fields[id]));
  return key;
}

static const char *copy_short_address(Arena *arena, const Pool *pool, const char *address) {
  if (!address) return "";
  const ProviderTerraform *terraform = pool->provider->terraform;
  const char *rest =
      terraform ? string_strip_prefix(address, terraform->rendered_resource_type->name) : nullptr;
  return string_copy(arena, rest && *rest == '.' ? rest + 1 : address);
}

static const char *const *list_former_addresses(Arena *arena, const Pool *pool) {
  const char *moved_from = pool->fields[FIELD_MOVED_FROM].string;
  const size_t count = node_get_child_count(pool->resource.former_addresses) + !!moved_from;
  if (!count) return nullptr;
  const char **addresses = ARENA_ARRAY(arena, const char *, count + 1), **next = addresses;
  NODE_FOREACH (address, pool->resource.former_addresses)
    *next++ = copy_short_address(arena, pool, address->text);
  const char *canonical_address =
      moved_from
          ? tf_format_address(arena, &(HclExpression){.kind = HCL_STRING, .text = moved_from})
          : nullptr;
  if (canonical_address) *next = copy_short_address(arena, pool, canonical_address);
  return addresses;
}

static const char *get_relative_path(RelativePaths *paths, const char *path) {
  return path ? relative_paths_get(paths, path) : "";
}

/* An environment that a project file names has that name on both sides. */
static const char *get_environment_key(RelativePaths *paths, const char *environment) {
  return environment && path_get_kind(environment) != PATH_FILE
             ? string_copy(paths->arena, environment)
             : get_relative_path(paths, environment);
}

PoolIdentity pool_identity_make(RelativePaths *paths, const Pool *pool) {
  Arena *arena = paths->arena;
  const Pool *variant = pool_get_effective_variant(pool);
  const Field *name = &variant->fields[FIELD_NAME];
  const PoolResource *resource = &pool->resource;
  const ProviderPoolIdentity *provider_identity = pool->provider->pool_identity;
  const Source *source = pool->location.source;
  const char *file = get_relative_path(paths, source ? source_get_file(source)->name : nullptr);
  return (PoolIdentity){
      .name = copy_key(arena, name->state == STATE_ABSENT && pool->group_name
                                  ? pool->group_name
                                  : get_field_key(arena, name)),
      .parent = make_parent_key(arena, variant),
      .address = copy_short_address(arena, pool,
                                    resource->address ? resource->address
                                                      : pool->fields[FIELD_RESOURCE_NAME].string),
      .former_addresses = list_former_addresses(arena, pool),
      .environment = get_environment_key(paths, pool->environment),
      .root = resource->root ? relative_paths_get(paths, resource->root) : file,
      .file = file,
      .tool = pool_get_deploy_tool(pool),
      .is_name_unknown = !field_is_set(name),
      .is_parent_known = provider_identity && provider_identity->parent_noun &&
                         field_is_set(&variant->fields[provider_identity->parent_field]),
      .shares_address = resource->is_inline || resource->is_module_call};
}

const char *address_remove_keys(Arena *arena, const char *address) {
  char *result = string_copy(arena, address), *end = result;
  bool is_in_key = false, is_in_string = false;
  for (const char *c = address; *c; c++) {
    if (is_in_string && *c == '\\' && c[1])
      c++;
    else if (*c == '"')
      is_in_string = !is_in_string;
    else if (!is_in_string && (*c == '[' || *c == ']'))
      is_in_key = *c == '[';
    else if (!is_in_key)
      *end++ = *c;
  }
  *end = '\0';
  return result;
}
