#include "providers/gke/dialects/terraform/module_arguments.h"

#include "providers/gke/changes/catalog.h"
#include "providers/gke/dialects/cluster_zones.h"
#include "providers/gke/dialects/limits/limits.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/networks.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/dialects/terraform/resources.h"

const FieldMapping gke_module_argument_mappings[] = {
    UNMODELED("nodePools"),
    UNMODELED("windowsNodePools"),
    UNMODELED("kubernetesVersion"),
    UNMODELED("releaseChannel"),
    UNMODELED("nodePoolsLabels"),
    UNMODELED("nodePoolsOauthScopes"),
    UNMODELED("nodePoolsTaints"),
    UNMODELED("name"),
    UNMODELED("projectId"),
    UNMODELED("region"),
    UNMODELED("regional"),
    UNMODELED("zones"),
    UNMODELED("enableConfidentialNodes"),
    UNMODELED("confidentialInstanceType"),
    UNMODELED("defaultMaxPodsPerNode"),
    UNMODELED("datapathProvider"),
    UNMODELED("enableMultiNetworking"),
    UNMODELED("sandboxEnabled"),
    UNMODELED("clusterAutoscaling"),
    {},
};

/* An argument such as node_pools_labels, which has an entry for each pool's name. */
typedef struct {
  const Node *node; /* nullptr if it is not set. */
  HashMap entries;
  bool is_sensitive;
} PerPoolArgument;

static bool is_per_pool_argument(const Node *argument) {
  return string_strip_prefix(argument->key, "node_pools_");
}

ModuleArguments module_arguments_read(Arena *arena, const Node *arguments) {
  ModuleArguments call = {.values = arguments, .limits = gke_limits_read_module(arena, arguments)};
  NODE_FOREACH (node, arguments) {
    if (!is_per_pool_argument(node) || hash_map_get(&call.per_pool_arguments, node->key)) continue;
    PerPoolArgument *argument = ARENA_NEW(arena, PerPoolArgument);
    *argument = (PerPoolArgument){.node = node, .is_sensitive = node_is_sensitive(node)};
    NODE_FOREACH (entry, node)
      if (node->kind == NODE_MAP) hash_map_put(arena, &argument->entries, entry->key, entry);
    hash_map_put(arena, &call.per_pool_arguments, node->key, argument);
  }
  return call;
}

static const PerPoolArgument *get_per_pool_argument(const ModuleArguments *call, const char *name) {
  static const PerPoolArgument unset_argument;
  const PerPoolArgument *argument = hash_map_get(&call->per_pool_arguments, name);
  return argument ? argument : &unset_argument;
}

/* Returns nullptr if `key` is nullptr or absent. */
static const Node *find_entry(const PerPoolArgument *argument, const char *key) {
  return key ? hash_map_get(&argument->entries, key) : nullptr;
}

/* Merges and reads the entries of `argument`, such as node_pools_taints, for "all" and for this
 * pool's name. */
static void read_per_pool_argument(PoolReader *reader, const PerPoolArgument *argument,
                                   const FieldMapping *mapping, NodeKind kind) {
  Arena *arena = reader->context->arena;
  const char *pool_name = reader->pool->fields[FIELD_NAME].string;
  const Node *entries[] = {find_entry(argument, "all"), find_entry(argument, pool_name)};
  const Node *unknown_value = node_is_unknown(argument->node) ? argument->node : nullptr;
  Node *merged = node_new(arena, kind);
  for (size_t i = 0; i < COUNT_OF(entries); i++) {
    if (node_is_unknown(entries[i])) unknown_value = entries[i];
    if (!node_is(entries[i], kind)) continue;
    merged->location = entries[i]->location;
    NODE_FOREACH (item, entries[i])
      if (i || !item->key || !node_get(entries[1], item->key))
        node_add(merged, item->key, node_shallow_copy(arena, item));
  }
  reader_read_value(reader, mapping, unknown_value ? unknown_value : merged);
}

/* The module adds two labels to each pool, unless node_pools_labels.default_values disables them.
 */
static void add_implicit_labels(PoolReader *reader, const ModuleArguments *call) {
  Arena *arena = reader->context->arena;
  const Node *switches =
      find_entry(get_per_pool_argument(call, "node_pools_labels"), "default_values");
  const struct {
    const char *key;
    const Node *value;
  } entries[] = {{"cluster_name", node_get(call->values, "name")},
                 {"node_pool", node_get(reader->pool->body, "name")}};
  Node *labels = node_new(arena, NODE_MAP);
  for (size_t i = 0; i < COUNT_OF(entries); i++)
    if (entries[i].value && !module_value_is_false(arena, node_get(switches, entries[i].key)))
      node_add(labels, entries[i].key, node_shallow_copy(arena, entries[i].value));
  pool_set_default(reader->pool, nullptr, FIELD_IMPLICIT_LABELS,
                   field_make_collection(labels, nullptr));
}

void module_arguments_inherit(PoolReader *reader, const ModuleArguments *call) {
  static const FieldMapping labels_mapping = VALUE("labels", LABELS, .codec = &node_labels_codec),
                            taints_mapping = VALUE("taints", TAINTS, .codec = &node_taints_codec,
                                                   .enum_mappings = gke_taint_effect_values),
                            scopes_mapping = VALUE("scopes", SCOPES);
  Pool *pool = reader->pool;
  const Node *arguments = call->values, *zones = node_get(arguments, "zones");
  const PerPoolArgument *scopes_by_pool = get_per_pool_argument(call, "node_pools_oauth_scopes");
  bool is_zonal = module_value_is_false(reader->context->arena, node_get(arguments, "regional"));
  pool->parent_limits = call->limits;
  pool_set_default_string(pool, FIELD_CLUSTER, node_get(arguments, "name"));
  pool_set_default_string(pool, FIELD_PROJECT, node_get(arguments, "project_id"));
  pool_set_default_string(pool, FIELD_LOCATION,
                          is_zonal ? node_get_first_child(zones) : node_get(arguments, "region"));
  if (node_is(zones, NODE_LIST) && node_as_string(zones->first))
    pool_set_default(pool, nullptr, FIELD_ZONES, field_make_collection(zones, zones));
  if (!node_is_unknown(zones) && !node_get_child_count(zones)) gke_mark_cluster_omits_zones(pool);
  gke_inherit_cluster_network(pool, node_get(arguments, "datapath_provider"),
                              node_get(arguments, "enable_multi_networking"));
  /* A type overrides enable_confidential_nodes = false. */
  const Node *confidential_type = node_get(arguments, "confidential_instance_type");
  gke_inherit_confidential_nodes(pool,
                                 node_as_string(confidential_type)
                                     ? nullptr
                                     : node_get(arguments, "enable_confidential_nodes"),
                                 confidential_type);
  read_per_pool_argument(reader, get_per_pool_argument(call, "node_pools_labels"), &labels_mapping,
                         NODE_MAP);
  read_per_pool_argument(reader, get_per_pool_argument(call, "node_pools_taints"), &taints_mapping,
                         NODE_LIST);
  add_implicit_labels(reader, call);
  /* These two are not evaluated, so that rendering reports them. */
  gke_mark_fields_unknown(reader, FIELD(HUGEPAGE_2M_COUNT),
                          node_get(arguments, "node_pools_hugepage_size_2m"));
  gke_mark_fields_unknown(reader, FIELD(HUGEPAGE_1G_COUNT),
                          node_get(arguments, "node_pools_hugepage_size_1g"));
  gke_inherit_max_pods(pool, node_get(arguments, "default_max_pods_per_node"));
  /* Without "all", every pool has the cloud-platform scope, which includes all others. */
  if (find_entry(scopes_by_pool, "all"))
    read_per_pool_argument(reader, scopes_by_pool, &scopes_mapping, NODE_LIST);
}

static bool is_unmapped_pool_argument(const Node *argument) {
  return is_per_pool_argument(argument) &&
         !mapping_find(gke_module_argument_mappings, KEY_STYLE_SNAKE, argument->key);
}

/* Returns the arguments, such as node_pools_tags, that configure pools but are not read. */
static const Node *collect_unmapped_arguments(Arena *arena, const Node *arguments) {
  Node *unmapped_arguments = node_new(arena, NODE_MAP);
  NODE_FOREACH (argument, arguments)
    if (is_unmapped_pool_argument(argument))
      node_add(unmapped_arguments, argument->key, node_new_unknown(arena, argument->key, nullptr));
  return unmapped_arguments;
}

/* Returns the entries of a node_pools_* `argument` that apply to the pool `pool_name`. */
static Node *select_pool_entries(Arena *arena, const PerPoolArgument *argument,
                                 const char *pool_name) {
  if (!node_is(argument->node, NODE_MAP) || argument->is_sensitive)
    return node_shallow_copy(arena, argument->node);
  Node *entries = node_new(arena, NODE_MAP);
  const char *const keys[] = {"all", "default_values", pool_name};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    const Node *entry = find_entry(argument, keys[i]);
    if (entry && !node_get(entries, entry->key))
      node_add(entries, entry->key, node_shallow_copy(arena, entry));
  }
  return entries;
}

/* For `diff`, adds the call's other arguments that affect the pool or replace its cluster. */
static void add_compared_arguments(const ReadContext *context, Pool *pool,
                                   const ModuleArguments *call) {
  Arena *arena = context->arena;
  const Node *arguments = call->values;
  Node *settings = node_new(arena, NODE_MAP);
  NODE_FOREACH (argument, arguments)
    if (is_unmapped_pool_argument(argument))
      node_add(settings, argument->key,
               select_pool_entries(arena, get_per_pool_argument(call, argument->key),
                                   node_get_string(pool->body, "name")));
    else if (catalog_find_gke_cluster_setting(context->catalog, argument->key))
      node_add(settings, argument->key, node_shallow_copy(arena, argument));
  pool->settings_outside_body = settings;
  /* These two values select the account that the module creates. */
  const Node *account = node_get(arguments, "service_account");
  if (!string_equals_any(node_as_string(account), STRING_ARRAY("", "create")))
    pool_set_default_string(pool, FIELD_SERVICE_ACCOUNT, account);
}

void module_arguments_add_outside_settings(const ReadContext *context, Pool *pool,
                                           const ModuleArguments *call) {
  if (context->reads_deployment_details)
    add_compared_arguments(context, pool, call);
  else if (context->retain_memory)
    pool->settings_outside_body = collect_unmapped_arguments(context->arena, call->values);
}
