/* Config Connector's ContainerNodePool, and the default pool of its ContainerCluster. */
#include "base/files.h"
#include "providers/gke/dialects/cluster_zones.h"
#include "providers/gke/dialects/kubernetes/objects.h"
#include "providers/gke/dialects/limits/limits.h"
#include "providers/gke/dialects/limits/provisioners.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/networks.h"
#include "providers/gke/dialects/node_pool.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/provider.h"

#define API_VERSION "container.cnrm.cloud.google.com/v1beta1"
#define PROJECT_ANNOTATION "cnrm.cloud.google.com/project-id"

static const FieldMapping node_config_mappings[] = {
    VALUE("machineType", MACHINE, .flags = MAPPING_CHECK_TYPOS),
    ACCELERATORS("guestAccelerator", gke_guest_accelerator_mappings,
                 .codec = &gke_guest_accelerators_codec,
                 .flags = MAPPING_REJECT_UNKNOWN_KEYS | MAPPING_CHECK_TYPOS),
    VALUE("imageType", IMAGE),
    VALUE("diskType", DISK_TYPE),
    VALUE("diskSizeGb", DISK_SIZE),
    VALUE("spot", SPOT),
    VALUE("preemptible", PREEMPTIBLE),
    GROUP("reservationAffinity", gke_reservation_mappings),
    GROUP("serviceAccountRef", MAPPINGS(VALUE("external", SERVICE_ACCOUNT))),
    VALUE("oauthScopes", SCOPES),
    VALUE("labels", LABELS, .codec = &node_labels_codec),
    VALUE("taint", TAINTS, .codec = &node_taints_codec, .enum_mappings = gke_taint_effect_values),
    GKE_NODE_SETTING_MAPPINGS,
    GKE_NATIVE_SETTING_MAPPINGS,
    GROUP("sandboxConfig",
          MAPPINGS(VALUE("sandboxType", SANDBOX, .enum_mappings = gke_sandbox_label_values,
                         .flags = MAPPING_IGNORE_CASE))),
    {},
};

static const char *get_object_name(PoolWriter *writer) {
  const char *name = writer_get_resource_name(writer);
  return name ? name
              : kubernetes_derive_object_name(writer->context->arena,
                                              writer->pool->fields[FIELD_NAME].string);
}

/* The pool's name defaults to the object's. */
static Node *write_resource_id(PoolWriter *writer, const FieldMapping *mapping) {
  Node *name = writer_build_field(writer, mapping->field);
  return string_equal(node_as_string(name), get_object_name(writer)) ? nullptr : name;
}

static const Codec resource_id_codec = {.write = write_resource_id};

static const FieldMapping node_pool_mappings[] = {
    GROUP("clusterRef", MAPPINGS(VALUE("name", CLUSTER))),
    VALUE("location", LOCATION),
    VALUE("version", VERSION),
    VALUE("nodeLocations", ZONES),
    VALUE("initialNodeCount", INITIAL_NODES),
    VALUE("nodeCount", INITIAL_NODES, .flags = MAPPING_READ_ONLY),
    GROUP("autoscaling",
          MAPPINGS(VALUE("minNodeCount", ZONE_NODES_MIN), VALUE("maxNodeCount", ZONE_NODES_MAX),
                   VALUE("totalMinNodeCount", TOTAL_NODES_MIN),
                   VALUE("totalMaxNodeCount", TOTAL_NODES_MAX), GKE_LOCATION_POLICY_MAPPING),
          .codec = &gke_implicit_autoscaling_codec),
    GROUP("queuedProvisioning", MAPPINGS(VALUE("enabled", QUEUED_PROVISIONING))),
    GROUP("nodeConfig", node_config_mappings, .flags = MAPPING_CHECK_TYPOS),
    GKE_MAINTENANCE_MAPPINGS(gke_selectable_strategy_values),
    GROUP("placementPolicy",
          MAPPINGS(GKE_PLACEMENT_TYPE_MAPPING,
                   GROUP("policyNameRef",
                         MAPPINGS(VALUE("external", PLACEMENT_POLICY),
                                  VALUE("name", PLACEMENT_POLICY, .flags = MAPPING_READ_ONLY))))),
    NATIVE_VALUE("maxPodsPerNode", MAX_PODS),
    GKE_NETWORK_CONFIG_MAPPING(gke_network_references_codec),
    VALUE("resourceID", NAME, .codec = &resource_id_codec),
    VALUE("namePrefix", NAME_PREFIX, .codec = &gke_name_prefix_codec),
    GKE_MISPLACED_ACCELERATOR_MAPPING,
    {},
};

static const FieldMapping cluster_mappings[] = {
    VALUE("resourceID", CLUSTER),
    VALUE("location", LOCATION),
    VALUE("nodeVersion", VERSION),
    NATIVE_VALUE("defaultMaxPodsPerNode", MAX_PODS),
    VALUE("nodeLocations", ZONES),
    VALUE("initialNodeCount", INITIAL_NODES),
    GROUP("nodeConfig", node_config_mappings, .flags = MAPPING_CHECK_TYPOS),
    GKE_MISPLACED_ACCELERATOR_MAPPING,
    {},
};

/* An object with neither `location` nor `clusterRef`, which the schema requires, is a patch, such
 * as a Kustomize overlay. */
static void apply_defaults(PoolReader *reader) {
  Pool *pool = reader->pool;
  pool_set_default(pool, nullptr, FIELD_INITIAL_NODES, field_make_integer(0, nullptr));
  /* Unlike gcloud, the schema has no minimum, and the API treats 0 as absent. */
  if (field_is_set(&pool->fields[FIELD_DISK_SIZE]) && !pool->fields[FIELD_DISK_SIZE].integer)
    pool_set_field(pool, nullptr, FIELD_DISK_SIZE, (Field){});
  if (node_get(pool->body, "location") || node_get(pool->body, "clusterRef")) return;
  Node *base_object = node_new_unknown(reader->context->arena, "the object that this one patches",
                                       "check the output of kubectl kustomize");
  base_object->location = pool->location;
  FIELD_SET_FOREACH (id, FIELD(MACHINE) | gke_get_required_fields(reader->context->catalog, pool))
    if (pool->fields[id].state == STATE_ABSENT)
      reader_set_field(reader, id, (Field){.state = STATE_UNKNOWN, .origin = base_object});
}

#define CONFIG_CONNECTOR_DIALECT(field_mappings)                                                   \
  .name = "config-connector", .provider = &gke_provider, .mappings = (field_mappings),             \
  .apply_defaults = apply_defaults

static const Dialect node_pool_dialect = {
    CONFIG_CONNECTOR_DIALECT(node_pool_mappings), .may_drop_unknown_keys = true,
    .preserves_unmapped_fields = true, .preserves_omitted_keys = true};
static const Dialect cluster_dialect = {CONFIG_CONNECTOR_DIALECT(cluster_mappings),
                                        .may_drop_unknown_keys = true};

static void set_field_if_absent(PoolReader *reader, FieldId id, const Node *value) {
  if (node_as_string(value) && reader->pool->fields[id].state == STATE_ABSENT)
    reader_set_field(reader, id, field_make_string(value->text, value));
}

static PoolReader start_object_reader(ReadContext *context, const Dialect *dialect,
                                      const Node *metadata, const Node *spec) {
  PoolReader reader = reader_read_body(context, dialect, spec);
  reader.pool->location = node_get_key_location(spec);
  set_field_if_absent(&reader, FIELD_PROJECT,
                      node_get(node_get(metadata, "annotations"), PROJECT_ANNOTATION));
  return reader;
}

/* The API server sets these keys, and rejects or ignores them in a manifest. */
static bool is_server_set_key(const char *key) {
  static const char *const server_set_keys[] = {"creationTimestamp",
                                                "deletionGracePeriodSeconds",
                                                "deletionTimestamp",
                                                "generation",
                                                "managedFields",
                                                "resourceVersion",
                                                "selfLink",
                                                "uid",
                                                "kubectl.kubernetes.io/last-applied-configuration",
                                                nullptr};
  return string_equals_any(key, server_set_keys);
}

/* Returns the metadata or annotations `map` without `modeled_key` and server-set keys, or nullptr
 * if no key remains. */
static Node *filter_metadata(Arena *arena, const Node *map, const char *modeled_key) {
  if (!node_is(map, NODE_MAP)) return map ? node_shallow_copy(arena, map) : nullptr;
  Node *filtered = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, map) {
    if (is_server_set_key(member->key) ||
        (string_equal(member->key, modeled_key) && node_as_string(member)))
      continue;
    Node *value = string_equal(member->key, "annotations")
                      ? filter_metadata(arena, member, PROJECT_ANNOTATION)
                      : node_shallow_copy(arena, member);
    if (value) node_add(filtered, member->key, value);
  }
  return filtered->count ? filtered : nullptr;
}

static const Node *collect_outer_settings(Arena *arena, const Node *object) {
  Node *outer_settings = node_new(arena, NODE_MAP);
  NODE_FOREACH (member, object) {
    const char *key = member->key;
    if (string_equal(key, "kind") || string_equal(key, "spec") || string_equal(key, "status") ||
        (string_equal(key, "apiVersion") && string_equal(node_as_string(member), API_VERSION)))
      continue;
    Node *value;
    if (string_equal(key, "metadata")) {
      value = filter_metadata(arena, member, "name");
    } else {
      value = node_new_unknown(
          arena, string_format(arena, "the meaning of the object's %s", string_quote(arena, key)),
          "remove it, or correct it");
      value->location = node_get_key_location(member);
    }
    if (value) node_add(outer_settings, key, value);
  }
  return outer_settings;
}

/* Returns the key of the cluster that `reference` names, which is in the namespace of the object
 * with `metadata` by default. Returns nullptr if it has no name. */
static const char *make_cluster_key(Arena *arena, const Node *reference, const Node *metadata) {
  const char *name = node_get_string(reference, "name");
  const char *namespace = node_get_string(reference, "namespace");
  if (!namespace) namespace = node_get_string(metadata, "namespace");
  return name && namespace ? string_format(arena, "%s/%s", namespace, name) : name;
}

void config_connector_read_pool(ReadContext *context, const Node *object, const Node *spec) {
  const Node *metadata = node_get(object, "metadata"), *name = node_get(metadata, "name");
  PoolReader reader = start_object_reader(context, &node_pool_dialect, metadata, spec);
  set_field_if_absent(&reader, FIELD_NAME, name);
  if (read_context_reads_all_settings(context)) {
    reader.pool->settings_outside_body = collect_outer_settings(context->arena, object);
    if (!string_equal(
            node_as_string(name),
            kubernetes_derive_object_name(context->arena, reader.pool->fields[FIELD_NAME].string)))
      set_field_if_absent(&reader, FIELD_RESOURCE_NAME, name);
  }
  const Node *external_ref = node_get(node_get(spec, "clusterRef"), "external");
  if (node_as_string(external_ref))
    pool_set_default(reader.pool, nullptr, FIELD_CLUSTER,
                     field_make_string(path_get_basename(external_ref->text), external_ref));
  gke_inherit_from_recorded_cluster(
      context, make_cluster_key(context->arena, node_get(spec, "clusterRef"), metadata),
      reader.pool);
  reader_finish(&reader);
}

void config_connector_read_cluster(ReadContext *context, const Node *object, const Node *spec) {
  const Node *metadata = node_get(object, "metadata");
  const ResourceLimits *limits = gke_limits_read_config_connector(context->arena, spec);
  gke_limits_emit(context, limits);
  gke_provisioner_read_config_connector(context, metadata, spec);
  PoolReader reader = start_object_reader(context, &cluster_dialect, metadata, spec);
  reader.pool->parent_limits = limits;
  set_field_if_absent(&reader, FIELD_CLUSTER, node_get(metadata, "name"));
  if (read_context_reads_all_settings(context))
    reader.pool->settings_outside_body = collect_outer_settings(context->arena, object);
  gke_mark_default_pool(reader.pool);
  gke_record_cluster(context, make_cluster_key(context->arena, metadata, metadata), reader.pool);
  gke_inherit_cluster_network(reader.pool, node_get(spec, "datapathProvider"),
                              node_get(spec, "enableMultiNetworking"));
  const Node *confidential_nodes = node_get(spec, "confidentialNodes");
  gke_inherit_confidential_nodes(reader.pool, node_get(confidential_nodes, "enabled"),
                                 node_get(confidential_nodes, "confidentialInstanceType"));
  gke_mark_cluster_omits_zones(reader.pool);
  reader_finish(&reader);
}

/* clusterRef has either `name` or `external`, never both. Only `extra` sets `external`. */
static void resolve_cluster_reference(PoolWriter *writer, Node *spec) {
  Node *cluster_ref = node_get(spec, "clusterRef");
  const Node *external_ref = node_get(cluster_ref, "external");
  if (!external_ref) {
    writer_require_field(writer, FIELD_CLUSTER, "cluster");
    return;
  }
  node_remove(cluster_ref, "name");
  const char *cluster = writer->pool->fields[FIELD_CLUSTER].string;
  if (cluster && node_as_string(external_ref) && !external_ref->tag &&
      !writer_is_round_trip(writer) &&
      !string_equal(cluster, path_get_basename(external_ref->text)))
    writer_report_error(writer, (SourceLocation){},
                        "clusterRef.external does not name the pool's cluster %s",
                        string_quote(writer->context->arena, cluster));
}

/* The schema requires a `value` in every taint. */
static void add_default_taint_values(Arena *arena, const Node *spec) {
  const Node *taints = node_get(node_get(spec, "nodeConfig"), "taint");
  for (Node *taint = node_get_first_child(taints); taint; taint = taint->next)
    if (taint->kind == NODE_MAP && !node_get(taint, "value"))
      node_add_string(arena, taint, "value", "");
}

/* Reports `name` unless it is a DNS subdomain or contains a placeholder. */
static void check_object_name(PoolWriter *writer, const char *name) {
  enum { MAX_NAME_LENGTH = 253 };
  const size_t length = strlen(name);
  if (strchr(name, '$') || strstr(name, "{{") ||
      (length && length <= MAX_NAME_LENGTH &&
       strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.") == length && char_is_word(*name) &&
       char_is_word(name[length - 1])))
    return;
  writer_report_error(writer, pool_get_field_location(writer->pool, nullptr, FIELD_RESOURCE_NAME),
                      "resource_name %s is not a valid name for a Kubernetes object",
                      string_quote(writer->context->arena, name));
  findings_set_hint(writer->context->findings,
                    "use lower-case letters, digits, hyphens and dots, or remove it");
}

/* Moves the metadata that `extra` sets from `spec` to `metadata`. */
static void move_extra_metadata(PoolWriter *writer, Node *metadata, Node *spec) {
  Arena *arena = writer->context->arena;
  const Node *extra_metadata = node_remove(spec, "metadata");
  if (extra_metadata && (extra_metadata->kind != NODE_MAP || node_get(extra_metadata, "name") ||
                         node_get(node_get(extra_metadata, "annotations"), PROJECT_ANNOTATION))) {
    writer_report_error(writer, (SourceLocation){},
                        "expected metadata to be a map with no name and no project-id annotation");
    findings_set_hint(writer->context->findings, "set them with resource_name and project");
    return;
  }
  NODE_FOREACH (member, extra_metadata) node_add(metadata, member->key, node_clone(arena, member));
  Node *project = writer_build_field(writer, FIELD_PROJECT),
       *annotations = node_get(metadata, "annotations");
  if (!project) return;
  if (!node_is(annotations, NODE_MAP))
    annotations = node_set(metadata, "annotations", node_new(arena, NODE_MAP));
  node_add(annotations, PROJECT_ANNOTATION, project);
}

static void write_pool(WriteContext *context, HashMap *reserved_names, const Pool *pool) {
  Arena *arena = context->arena;
  PoolWriter writer = writer_start(context, &node_pool_dialect, pool);
  const char *name = get_object_name(&writer);
  writer_require_field(&writer, FIELD_NAME, "name");
  check_object_name(&writer, name);
  Node *object = kubernetes_make_object(arena, API_VERSION, "ContainerNodePool", name);
  Node *metadata = node_get(object, "metadata"),
       *spec = node_add(object, "spec", writer_build_body(&writer));
  move_extra_metadata(&writer, metadata, spec);
  const char *namespace = node_get_string(metadata, "namespace");
  writer_reserve_resource_name(&writer, reserved_names,
                               namespace ? string_format(arena, "%s/%s", namespace, name) : name);
  resolve_cluster_reference(&writer, spec);
  writer_require_field(&writer, FIELD_LOCATION, "location");
  add_default_taint_values(arena, spec);
  gke_add_required_group_member(arena, "placementPolicy", node_get(spec, "placementPolicy"));
  gke_add_required_group_member(arena, "confidentialNodes",
                                node_get(node_get(spec, "nodeConfig"), "confidentialNodes"));
  writer_finish(&writer);
  kubernetes_write_object(context, object);
}

static void write_pools(WriteContext *context, const PoolList *pools) {
  HashMap reserved_names = {};
  for (size_t i = 0; i < pools->count; i++) write_pool(context, &reserved_names, pools->items[i]);
}

const OutputFormat config_connector_output_format = {
    .name = "config-connector",
    .dialect = &node_pool_dialect,
    .help_position = 5,
    .write = write_pools,
};
