/* The keys and defaults are those of GoogleCloudPlatform/cluster-toolkit,
 * modules/compute/gke-node-pool. */
#include "providers/gke/dialects/blueprint/blueprint.h"

#include "base/buffer.h"
#include "base/number.h"
#include "mapping/reader.h"
#include "providers/gke/catalog.h"
#include "providers/gke/dialects/blueprint/deployment_file.h"
#include "providers/gke/dialects/blueprint/expressions.h"
#include "providers/gke/dialects/limits/provisioners.h"
#include "providers/gke/dialects/mapping.h"
#include "providers/gke/dialects/native_settings.h"
#include "providers/gke/dialects/networks.h"
#include "providers/gke/dialects/read_codecs.h"
#include "providers/gke/provider.h"

#define NODE_POOL_MODULE "modules/compute/gke-node-pool"
#define CLUSTER_MODULE "modules/scheduler/gke-cluster"
#define DEFAULT_MACHINE "c2-standard-60"

enum { DEFAULT_DISK_GB = 100, DEFAULT_MAX_NODE_COUNT = 1000 };

static const FieldMapping accelerator_mappings[] = {
    VALUE("type", GPU),
    VALUE("count", COUNT, .codec = &gke_nonzero_count_codec),
    VALUE("gpuPartitionSize", PARTITION),
    GROUP("gpuDriverInstallationConfig",
          MAPPINGS(VALUE("gpuDriverVersion", DRIVER, .enum_mappings = gke_guest_driver_values))),
    GROUP("gpuSharingConfig", MAPPINGS(VALUE("gpuSharingStrategy", STRATEGY,
                                             .enum_mappings = gke_sharing_strategy_values),
                                       VALUE("maxSharedClientsPerGpu", CLIENTS))),
    {},
};

static const FieldMapping setting_mappings[] = {
    VALUE("name", NAME),
    VALUE("projectId", PROJECT),
    VALUE("zones", ZONES),
    VALUE("gkeVersion", VERSION),
    VALUE("machineType", MACHINE, .flags = MAPPING_CHECK_TYPOS),
    ACCELERATORS("guestAccelerator", accelerator_mappings, .flags = MAPPING_CHECK_TYPOS),
    VALUE("imageType", IMAGE),
    VALUE("diskType", DISK_TYPE),
    VALUE("diskSizeGb", DISK_SIZE),
    VALUE("localSsdCountEphemeralStorage", EPHEMERAL_SSD_COUNT),
    VALUE("localSsdCountNvmeBlock", BLOCK_SSD_COUNT),
    VALUE("initialNodeCount", INITIAL_NODES),
    VALUE("staticNodeCount", INITIAL_NODES),
    VALUE("autoscalingTotalMinNodes", TOTAL_NODES_MIN),
    VALUE("autoscalingTotalMaxNodes", TOTAL_NODES_MAX),
    VALUE("autoscalingMinNodeCount", ZONE_NODES_MIN),
    VALUE("autoscalingMaxNodeCount", ZONE_NODES_MAX),
    VALUE("spot", SPOT),
    VALUE("enableFlexStart", FLEX_START),
    VALUE("enableQueuedProvisioning", QUEUED_PROVISIONING),
    VALUE("maxRunDuration", MAX_RUN_DURATION, .codec = &gke_seconds_codec),
    GROUP("reservationAffinity", MAPPINGS(VALUE("consumeReservationType", RESERVATION_AFFINITY,
                                                .enum_mappings = gke_reservation_affinity_values),
                                          VALUE("specificReservations", RESERVATION_NAMES,
                                                .codec = &gke_named_reservations_codec))),
    GROUP("placementPolicy",
          MAPPINGS(VALUE("type", PLACEMENT_TYPE), VALUE("name", PLACEMENT_POLICY))),
    VALUE("autoRepair", AUTO_REPAIR),
    GROUP("upgradeSettings",
          MAPPINGS(VALUE("strategy", UPGRADE_STRATEGY), VALUE("maxSurge", MAX_SURGE),
                   VALUE("maxUnavailable", MAX_UNAVAILABLE))),
    VALUE("enableSecureBoot", SECURE_BOOT),
    VALUE("enableConfidentialNodes", CONFIDENTIAL),
    VALUE("confidentialInstanceType", CONFIDENTIAL_TYPE),
    VALUE("additionalNetworks", ADDITIONAL_NETWORKS, .codec = &gke_networks_codec),
    VALUE("kubernetesLabels", LABELS, .codec = &node_labels_codec),
    VALUE("taints", TAINTS, .codec = &node_taints_codec, .enum_mappings = gke_taint_effect_values),
    NATIVE_VALUE("maxPodsPerNode", MAX_PODS),
    NATIVE_VALUE("threadsPerCore", THREADS_PER_CORE),
    NATIVE_GROUP("linuxNodeConfig", gke_linux_mappings),
    VALUE("serviceAccountEmail", SERVICE_ACCOUNT),
    VALUE("serviceAccountScopes", SCOPES),
    {},
};

static void set_default(Pool *pool, FieldId id, Field field) {
  pool_set_default(pool, nullptr, id, field);
}

/* The pool autoscales unless it has a static_node_count. */
static void apply_node_count_defaults(Pool *pool) {
  const Node *static_count = node_get(pool->body, "static_node_count");
  if (static_count && static_count->kind != NODE_NULL) {
    FIELD_SET_FOREACH (id, GKE_AUTOSCALING_BOUND_FIELDS)
      if (field_is_set(&pool->fields[id])) pool->fields[id] = (Field){};
    if (node_is_unknown(static_count))
      pool_set_field(pool, nullptr, FIELD_AUTOSCALING,
                     (Field){.state = STATE_UNKNOWN, .origin = static_count});
    return;
  }
  set_default(pool, FIELD_AUTOSCALING, field_make_boolean(true, nullptr));
  set_default(pool, FIELD_LOCATION_POLICY, field_make_string("ANY", nullptr));
  set_default(pool, FIELD_INITIAL_NODES, field_make_integer(0, nullptr));
  if (pool->fields[FIELD_ZONE_NODES_MIN].state == STATE_ABSENT &&
      pool->fields[FIELD_ZONE_NODES_MAX].state == STATE_ABSENT) {
    set_default(pool, FIELD_TOTAL_NODES_MIN, field_make_integer(0, nullptr));
    set_default(pool, FIELD_TOTAL_NODES_MAX, field_make_integer(DEFAULT_MAX_NODE_COUNT, nullptr));
  } else {
    pool->fields[FIELD_TOTAL_NODES_MIN] = pool->fields[FIELD_TOTAL_NODES_MAX] = (Field){};
  }
}

/* Unless threads_per_core is null, the module disables SMT on a machine type whose third component
 * is a vCPU count above 1. */
static void apply_thread_default(Arena *arena, Pool *pool, const char *machine_name) {
  if (!machine_name || node_is(node_get(pool->body, "threads_per_core"), NODE_NULL)) return;
  const StringList components = string_split(arena, machine_name, "-");
  int64_t vcpus;
  if (components.count > 2 && integer_parse(components.items[2], &vcpus) && vcpus > 1)
    set_default(pool, FIELD_THREADS_PER_CORE, field_make_integer(1, nullptr));
}

static void apply_defaults(PoolReader *reader) {
  Pool *pool = reader->pool;
  Catalog *catalog = reader->context->catalog;
  set_default(pool, FIELD_MACHINE, field_make_string(DEFAULT_MACHINE, nullptr));
  set_default(pool, FIELD_IMAGE, field_make_string("COS_CONTAINERD", nullptr));
  set_default(pool, FIELD_DISK_SIZE, field_make_integer(DEFAULT_DISK_GB, nullptr));
  set_default(pool, FIELD_SECURE_BOOT, field_make_boolean(true, nullptr));
  set_default(pool, FIELD_RESERVATION_AFFINITY, field_make_string("NO_RESERVATION", nullptr));
  const Field *image = &pool->fields[FIELD_IMAGE];
  if (field_is_set(image))
    set_default(pool, FIELD_GVNIC,
                field_make_boolean(string_equal(image->string, "COS_CONTAINERD"), nullptr));
  apply_node_count_defaults(pool);
  const char *machine_name = pool->fields[FIELD_MACHINE].string;
  apply_thread_default(reader->context->arena, pool, machine_name);
  set_default(pool, FIELD_HAS_GPU_TAINT, field_make_boolean(true, nullptr));
  /* The module takes a missing GPU type or count from the machine type. */
  const bool has_gpu_machine =
      machine_name && catalog && gke_machine_implies_gpus(catalog, machine_name);
  pool->should_select_machine = has_gpu_machine || !machine_name;
  if (has_gpu_machine && !pool->accelerators && !(pool->unusable_fields & FIELD(ACCELERATORS)))
    pool_add_accelerator(reader->context->arena, pool, pool->fields[FIELD_MACHINE].origin);
  for (Accelerator *accelerator = pool->accelerators; accelerator; accelerator = accelerator->next)
    pool_set_default(pool, accelerator, FIELD_DRIVER, field_make_string("DEFAULT", nullptr));
}

static const Dialect blueprint_dialect = {.name = "blueprint",
                                          .provider = &gke_provider,
                                          .mappings = setting_mappings,
                                          .key_style = KEY_STYLE_SNAKE,
                                          .coerces_scalars = true,
                                          .apply_defaults = apply_defaults};

typedef struct {
  ReadContext *context;
  const Node *document;
  BlueprintEvaluator evaluator; /* Zero until the first node pool is read. */
  const char *deployment_file_path;
  HashMap sources_by_module_id;
} Blueprint;

/* Adds the settings that come from the modules in `use`. Only Terraform computes their values.
 * A module that a fragment does not define may supply any of them. */
static void add_used_outputs(const Blueprint *blueprint, const Node *module, Node *settings) {
  static const char *const settings_by_source[][2] = {{"/resource-policy", "placement_policy"},
                                                      {"/multivpc", "additional_networks"}};
  Arena *arena = blueprint->context->arena;
  NODE_FOREACH (id, node_get(module, "use")) {
    if (!node_as_string(id)) continue;
    const char *source = hash_map_get(&blueprint->sources_by_module_id, id->text);
    for (size_t i = 0; i < COUNT_OF(settings_by_source); i++) {
      const char *key = settings_by_source[i][1];
      if ((source && !strstr(source, settings_by_source[i][0])) || node_get(settings, key))
        continue;
      const char *description = string_format(arena, "the output of module %.80s", id->text);
      node_add(settings, key, node_new_unknown(arena, description, nullptr))->location =
          id->location;
    }
  }
}

/* A deployment variable supplies the input with the same name, unless something else does. */
static void add_deployment_variables(Blueprint *blueprint, Node *settings) {
  for (const FieldMapping *mapping = setting_mappings; mapping->key; mapping++) {
    const char *key = key_apply_style(blueprint->context->arena, KEY_STYLE_SNAKE, mapping->key);
    Node *value =
        node_get(settings, key) ? nullptr : blueprint_evaluate_variable(&blueprint->evaluator, key);
    if (value) node_add(settings, key, value);
  }
}

/* The module names a pool after its machine type and its module id. */
static void set_default_name(Arena *arena, Pool *pool, const char *module_id) {
  const Field *machine = &pool->fields[FIELD_MACHINE];
  const char *machine_name = machine->state == STATE_ABSENT ? DEFAULT_MACHINE : machine->string;
  if (!module_id) return;
  Buffer name = buffer_make(arena);
  if (machine_name) buffer_append_format(&name, "%s-", machine_name);
  for (const char *c = module_id; *c; c++)
    if (char_is_alphanumeric(*c) || *c == '-') buffer_append_char(&name, char_to_lower(*c));
  set_default(pool, FIELD_NAME, field_make_string(buffer_get_string(&name), nullptr));
}

static void read_node_pool(Blueprint *blueprint, const Node *module) {
  Arena *arena = blueprint->context->arena;
  const Node *source_settings = node_get(module, "settings");
  Node *settings = node_is(source_settings, NODE_MAP)
                       ? blueprint_evaluate(&blueprint->evaluator, source_settings)
                       : node_new(arena, NODE_MAP);
  if (settings->kind != NODE_MAP) {
    findings_add(blueprint->context->findings, &rule_limit, module->location,
                 "the blueprint's settings expand to more than %d values", MAX_BLUEPRINT_VALUES);
    return;
  }
  settings->location = module->location;
  add_used_outputs(blueprint, module, settings);
  add_deployment_variables(blueprint, settings);
  Findings *findings = blueprint->context->findings;
  const size_t first_finding_index = findings->count;
  PoolReader reader = reader_read_body(blueprint->context, &blueprint_dialect, settings);
  const char *module_id = node_get_string(module, "id");
  set_default_name(arena, reader.pool, module_id);
  /* The toolkit writes each module as a Terraform module call with this label. */
  if (module_id) reader.pool->resource.address = STRING_CONCATENATE(arena, "module.", module_id);
  reader.pool->environment = blueprint->deployment_file_path;
  /* The cluster's module takes its location from this variable. */
  pool_set_default_string(reader.pool, FIELD_LOCATION,
                          blueprint_evaluate_variable(&blueprint->evaluator, "region"));
  reader_finish(&reader);
  for (size_t i = first_finding_index; i < findings->count; i++)
    findings->items[i].environment = blueprint->deployment_file_path;
}

static void initialize_evaluator(Blueprint *blueprint) {
  const ReadContext *context = blueprint->context;
  blueprint->evaluator.arena = context->arena;
  blueprint_define_variables(&blueprint->evaluator, context, node_get(blueprint->document, "vars"));
  const Node *variables =
      blueprint_read_deployment_variables(context, blueprint->document->location.source);
  if (!variables) return;
  blueprint_define_variables(&blueprint->evaluator, context, variables);
  blueprint->deployment_file_path = variables->location.source->name;
}

static bool module_has_path(const Node *module, const char *path) {
  const char *source = node_get_string(module, "source");
  const char *suffix = source ? string_strip_prefix(strstr(source, path), path) : nullptr;
  return suffix && (!*suffix || *suffix == '?' || *suffix == '/');
}

static void read_module(Blueprint *blueprint, const Node *module) {
  Arena *arena = blueprint->context->arena;
  const char *source = node_get_string(module, "source"), *id = node_get_string(module, "id");
  if (source && id) hash_map_put(arena, &blueprint->sources_by_module_id, id, source);
  const Node *autoscaling = blueprint->context->job_store && module_has_path(module, CLUSTER_MODULE)
                                ? node_get(node_get(module, "settings"), "cluster_autoscaling")
                                : nullptr;
  if (!autoscaling && !module_has_path(module, NODE_POOL_MODULE)) return;
  if (!blueprint->evaluator.arena) initialize_evaluator(blueprint);
  const ArenaMark mark = arena_get_mark(arena);
  if (autoscaling)
    gke_provisioner_read_blueprint(blueprint->context, module,
                                   blueprint_evaluate(&blueprint->evaluator, autoscaling));
  else
    read_node_pool(blueprint, module);
  if (!blueprint->context->retain_memory) arena_release(arena, mark);
}

bool blueprint_read(ReadContext *context, const Node *document) {
  Blueprint blueprint = {.context = context, .document = document};
  /* Documentation shows modules without their blueprint, and may omit the machine type. */
  if (module_has_path(document, NODE_POOL_MODULE) &&
      node_get(node_get(document, "settings"), "machine_type")) {
    read_module(&blueprint, document);
    return true;
  }
  const Node *groups = node_get(document, "deployment_groups");
  if (!groups) return false;
  NODE_FOREACH (group, node_materialize_stream(context->arena, groups)) {
    const Node *modules = node_get(group, "modules");
    NODE_FOREACH (module, modules ? node_materialize_stream(context->arena, modules) : nullptr)
      read_module(&blueprint, module);
  }
  return true;
}
