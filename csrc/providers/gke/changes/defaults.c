#include "providers/gke/changes/defaults.h"

#include "base/files.h"
#include "model/lifecycle.h"
#include "providers/gke/catalog.h"
#include "providers/gke/changes/catalog.h"
#include "providers/gke/dialects/gcloud/mapping.h"
#include "providers/gke/dialects/mapping.h"

static void set_default_string(Pool *pool, FieldId id, const char *value) {
  pool_set_default(pool, nullptr, id, field_make_string(value, nullptr));
}

static void set_default_integer(Pool *pool, FieldId id, int64_t value) {
  pool_set_default(pool, nullptr, id, field_make_integer(value, nullptr));
}

static void clear_if_equal(Pool *pool, FieldId id, const char *default_value) {
  if (string_equal(pool->fields[id].string, default_value)) pool->fields[id] = (Field){};
}

static void strip_resource_path(Field *field) {
  if (field->string) field->string = path_get_basename(field->string);
}

static void normalize_accelerator(Pool *pool, Accelerator *accelerator, const Capacity *capacity) {
  Field *fields = accelerator->fields;
  strip_resource_path(&fields[FIELD_GPU]);
  if (field_is_set(&fields[FIELD_LEGACY_CLIENTS])) {
    if (fields[FIELD_LEGACY_CLIENTS].integer && fields[FIELD_STRATEGY].state == STATE_ABSENT) {
      fields[FIELD_CLIENTS] = fields[FIELD_LEGACY_CLIENTS];
      fields[FIELD_STRATEGY] = field_make_string("TIME_SHARING", fields[FIELD_CLIENTS].origin);
    }
    fields[FIELD_LEGACY_CLIENTS] = (Field){};
  }
  const bool installs_driver = capacity->driver.selection != DRIVER_USER_INSTALLED;
  pool_set_default(
      pool, accelerator, FIELD_DRIVER,
      field_make_string(installs_driver ? "DEFAULT" : "INSTALLATION_DISABLED", nullptr));
}

static void apply_machine_defaults(Catalog *catalog, Pool *pool) {
  const GkeLimits *limits = catalog_get_gke_limits(catalog);
  if (pool->is_cpu_only && pool->fields[FIELD_MACHINE_FAMILY].state == STATE_ABSENT)
    set_default_string(pool, FIELD_MACHINE, limits->default_machine);
  set_default_string(pool, FIELD_IMAGE, limits->default_image);
  set_default_integer(pool, FIELD_DISK_SIZE,
                      catalog_get_gke_reservations(catalog)->default_disk_gib);
  const char *disk_type = catalog_get_gke_change_defaults(catalog)->disk_type;
  const GkeMachine *machine = catalog_find_gke_machine(catalog, pool->fields[FIELD_MACHINE].string);
  const NameList series_types = machine ? machine->series->boot_disk_types : (NameList){};
  if (series_types.count && !name_list_contains(series_types, disk_type))
    disk_type = series_types.items[0];
  set_default_string(pool, FIELD_DISK_TYPE, disk_type);
}

static void apply_scaling_defaults(Pool *pool) {
  const Field *fields = pool->fields;
  if (fields[FIELD_AUTOSCALING].boolean) {
    const bool uses_spare_capacity = fields[FIELD_SPOT].boolean ||
                                     fields[FIELD_PREEMPTIBLE].boolean ||
                                     gke_pool_is_flex_start_or_queued(pool);
    set_default_string(pool, FIELD_LOCATION_POLICY, uses_spare_capacity ? "ANY" : "BALANCED");
  } else if (fields[FIELD_AUTOSCALING].state != STATE_UNKNOWN) {
    FIELD_SET_FOREACH (id, GKE_AUTOSCALING_BOUND_FIELDS | FIELD(LOCATION_POLICY))
      pool_set_field(pool, nullptr, id, (Field){});
  }
}

static void apply_upgrade_defaults(Catalog *catalog, Pool *pool) {
  set_default_string(pool, FIELD_UPGRADE_STRATEGY,
                     gke_pool_is_flex_start_or_queued(pool) ? "SHORT_LIVED" : "SURGE");
  if (!string_equal(pool->fields[FIELD_UPGRADE_STRATEGY].string, "SURGE")) return;
  /* Most dialects read a surge of 0 as absent. The GKE module fills in an omitted one. */
  const Node *lifecycle = pool->resource.lifecycle;
  const bool has_zero_surge = node_get(lifecycle, LIFECYCLE_MODULE_SOURCE)
                                  ? lifecycle_has_written_path(lifecycle, "max_surge")
                                  : pool->fields[FIELD_MAX_UNAVAILABLE].integer > 0;
  set_default_integer(pool, FIELD_MAX_SURGE,
                      has_zero_surge ? 0 : catalog_get_gke_change_defaults(catalog)->max_surge);
  set_default_integer(pool, FIELD_MAX_UNAVAILABLE, 0);
}

/* Expands aliases, which Terraform also accepts, and removes duplicates. */
static void normalize_scopes(RuleContext *context, Field *field) {
  if (!field_is_set(field) || !node_is_fully_known(field->collection)) return;
  Arena *arena = context->arena;
  const NameList default_scopes = catalog_get_gke_change_defaults(context->catalog)->scopes;
  Node *expanded_scopes = node_new(arena, NODE_LIST), *scopes = node_new(arena, NODE_LIST);
  NODE_FOREACH (scope, field->collection)
    gcloud_append_scopes(arena, expanded_scopes, scope, false);
  HashMap seen_scopes = {};
  size_t default_count = 0;
  NODE_FOREACH (scope, expanded_scopes) {
    if (hash_map_get(&seen_scopes, scope->text)) continue;
    hash_map_add_key(arena, &seen_scopes, scope->text);
    default_count += name_list_contains(default_scopes, scope->text);
    node_append(scopes, node_shallow_copy(arena, scope));
  }
  field->collection = scopes;
  if (default_count == default_scopes.count && default_count == scopes->count) *field = (Field){};
}

/* Rewrites each map of the list `field`: omits its empty strings, and optionally reduces its
 * resource paths to names. */
static void normalize_map_list(Arena *arena, Field *field, bool strips_resource_paths) {
  if (!field_is_set(field)) return;
  Node *list = node_new(arena, NODE_LIST);
  NODE_FOREACH (item, field->collection) {
    if (item->kind != NODE_MAP || node_is_unknown(item)) return;
    Node *map = node_append(list, node_new(arena, NODE_MAP));
    map->location = item->location;
    NODE_FOREACH (member, item) {
      if (string_equal(node_as_string(member), "")) continue;
      Node *copy = node_add(map, member->key, node_shallow_copy(arena, member));
      if (strips_resource_paths && node_as_string(copy)) copy->text = path_get_basename(copy->text);
    }
  }
  field->collection = list;
}

/* A cluster's id is known only after it is created, but its name identifies it too. */
static void resolve_cluster(Pool *pool) {
  const Node *lifecycle = pool->resource.lifecycle;
  const char *name = node_get_string(lifecycle, LIFECYCLE_PARENT_NAME);
  if (name && pool->fields[FIELD_CLUSTER].state == STATE_UNKNOWN)
    pool_set_field(pool, nullptr, FIELD_CLUSTER, field_make_string(name, nullptr));
  strip_resource_path(&pool->fields[FIELD_CLUSTER]);
  pool_set_default_string(pool, FIELD_PROJECT, node_get(lifecycle, LIFECYCLE_PROVIDER_PROJECT));
}

void gke_apply_effective_defaults(RuleContext *context, Pool *pool, const Capacity *capacity) {
  Field *fields = pool->fields;
  for (Accelerator *accelerator = pool->accelerators; accelerator; accelerator = accelerator->next)
    normalize_accelerator(pool, accelerator, capacity);
  apply_machine_defaults(context->catalog, pool);
  apply_scaling_defaults(pool);
  apply_upgrade_defaults(context->catalog, pool);
  resolve_cluster(pool);
  clear_if_equal(pool, FIELD_SERVICE_ACCOUNT, "default");
  clear_if_equal(pool, FIELD_RESERVATION_AFFINITY, "ANY_RESERVATION");
  clear_if_equal(pool, FIELD_RESERVATION_KEY, GKE_RESERVATION_NAME_KEY);
  if (fields[FIELD_CONFIDENTIAL].boolean) set_default_string(pool, FIELD_CONFIDENTIAL_TYPE, "SEV");
  if (fields[FIELD_CONFIDENTIAL_TYPE].string)
    pool_set_default(pool, nullptr, FIELD_CONFIDENTIAL, field_make_boolean(true, nullptr));
  normalize_scopes(context, &fields[FIELD_SCOPES]);
  normalize_map_list(context->arena, &fields[FIELD_TAINTS], false);
  normalize_map_list(context->arena, &fields[FIELD_ADDITIONAL_NETWORKS], true);
}
