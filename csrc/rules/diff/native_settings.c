#include "rules/diff/native_settings.h"

#include "base/hash_map.h"
#include "mapping/extra.h"
#include "mapping/output_format.h"

typedef struct {
  Arena *arena;
  PoolChange *change;
  bool have_different_keys; /* The dialects differ, so one setting may have two paths. */
} NativeComparer;

/* These tell Terraform how to apply a change, and are not sent to the provider. */
static bool is_terraform_meta_argument(const PoolChange *change, const char *key,
                                       const Node *value) {
  /* Two Terraform versions have these in one form, which is not that of `extra`. */
  const bool have_same_dialect = pool_change_get_comparison_flags(change) & COMPARE_EXPRESSIONS;
  if (string_equals_any(key, STRING_ARRAY("provider", "module"))) return !have_same_dialect;
  if (string_equals_any(key, STRING_ARRAY("count", "for_each")))
    return !have_same_dialect || !node_is_unknown(value);
  return string_starts_with_any(
      key, STRING_ARRAY("lifecycle", "depends_on", "provisioner", "connection", "timeouts"));
}

/* Returns the map that `value` is, or that it has as its only block, or nullptr. The keys of a
 * sensitive map must not appear in a path. */
static const Node *get_settings_map(const Node *value) {
  if (!value) return nullptr;
  if (value->kind == NODE_LIST && value->count == 1 && !value->location.is_sensitive)
    value = value->first;
  return value->kind == NODE_MAP && !value->location.is_sensitive ? value : nullptr;
}

static void compare_members(const NativeComparer *comparer, const char *path, const Node *before,
                            const Node *after);

/* In `extra`, false omits a setting. */
static bool is_omission(const PoolVersion *version, const Node *value) {
  return dialect_is_lua(version->pool->dialect) && node_is(value, NODE_BOOLEAN) && !value->boolean;
}

static void compare_setting(const NativeComparer *comparer, const char *parent_path,
                            const Node *before, const Node *after) {
  PoolChange *change = comparer->change;
  const Node *present = after ? after : before;
  if (!parent_path && change->tool != TOOL_API &&
      is_terraform_meta_argument(change, present->key, present))
    return;
  /* These attributes of a CloudFormation resource are not sent to the service either. */
  if (!parent_path && change->tool == TOOL_CLOUDFORMATION &&
      string_equals_any(present->key, STRING_ARRAY("DependsOn", "Metadata")))
    return;
  if ((!after && is_omission(&change->before, before)) ||
      (!before && is_omission(&change->after, after)))
    return;
  const char *path = parent_path
                         ? STRING_CONCATENATE(comparer->arena, parent_path, ".", present->key)
                         : present->key;
  const Node *old_map = get_settings_map(before), *new_map = get_settings_map(after);
  if ((old_map || !before) && (new_map || !after)) {
    compare_members(comparer, path, old_map, new_map);
    return;
  }
  ValueComparison comparison =
      diff_compare_values(comparer->arena, before, after,
                          COMPARE_LIST_ORDER | pool_change_get_comparison_flags(change));
  if (comparison == VALUES_DIFFERENT && comparer->have_different_keys)
    comparison = VALUES_UNCERTAIN;
  const bool has_location = after && after->location.source;
  pool_change_add_field(
      comparer->arena, change,
      (FieldChange){.name = path,
                    .before = before,
                    .after = after,
                    .location = has_location ? after->location : change->after.pool->location,
                    .kind = FIELD_CHANGE_NATIVE,
                    .is_unclassified = true},
      comparison);
}

static void compare_members(const NativeComparer *comparer, const char *path, const Node *before,
                            const Node *after) {
  HashMap unmatched_old_members = {};
  NODE_FOREACH (member, before)
    hash_map_put(comparer->arena, &unmatched_old_members, member->key, member);
  NODE_FOREACH (member, after)
    compare_setting(comparer, path,
                    hash_map_put(comparer->arena, &unmatched_old_members, member->key, nullptr),
                    member);
  NODE_FOREACH (member, before)
    if (hash_map_get(&unmatched_old_members, member->key) == member)
      compare_setting(comparer, path, member, nullptr);
}

static size_t count_extra_dialects(const PoolVersion *version) {
  return node_get_child_count(version->pool->fields[FIELD_EXTRA].collection);
}

/* `dialect` may be nullptr. */
static void compare_for_dialect(NativeComparer *comparer, const Dialect *dialect) {
  PoolVersion *const versions[] = {&comparer->change->before, &comparer->change->after};
  /* The fields show what only one dialect's `extra` sets, so with several, all of it is compared.
   */
  const bool compares_whole_extra =
      comparer->change->tool == TOOL_UNSPECIFIED &&
      (count_extra_dialects(versions[0]) > 1 || count_extra_dialects(versions[1]) > 1);
  for (size_t i = 0; dialect && i < COUNT_OF(versions); i++) {
    const Pool *pool = versions[i]->pool;
    if (!dialect_is_lua(pool->dialect)) continue;
    versions[i]->native_settings =
        compares_whole_extra ? extra_get(comparer->arena, dialect, pool)
                             : extra_collect_unread(comparer->arena, dialect, pool, nullptr, "");
  }
  compare_members(comparer, nullptr, versions[0]->native_settings, versions[1]->native_settings);
}

void diff_compare_native_settings(Arena *arena, PoolChange *change) {
  const Pool *before = change->before.pool, *after = change->after.pool;
  const bool is_lua_before = dialect_is_lua(before->dialect),
             is_lua_after = dialect_is_lua(after->dialect);
  NativeComparer comparer = {arena, change,
                             !is_lua_before && !is_lua_after &&
                                 !string_equal(before->dialect->name, after->dialect->name)};
  if (!count_extra_dialects(&change->before) && !count_extra_dialects(&change->after)) {
    compare_for_dialect(&comparer, nullptr);
  } else if (is_lua_before && is_lua_after) {
    OUTPUT_FORMAT_FOREACH (format) {
      const Dialect *dialect = output_format_get_dialect(format, after->provider);
      if (dialect && (extra_get(arena, dialect, before) || extra_get(arena, dialect, after)))
        compare_for_dialect(&comparer, dialect);
    }
  } else {
    const OutputFormat *format = output_format_find((is_lua_after ? before : after)->dialect->name);
    compare_for_dialect(&comparer,
                        format ? output_format_get_dialect(format, after->provider) : nullptr);
  }
}
