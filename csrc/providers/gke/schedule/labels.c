#include "providers/gke/labels.h"

#include "base/number.h"
#include "model/jobs/node_builder.h"
#include "providers/gke/regions/names.h"
#include "providers/gke/rules/machine_search.h"
#include "providers/gke/schedule/node_metadata.h"

static const NodeLabel absent_label = {.is_absent = true}, unknown_label = {.may_be_absent = true};

/* GKE and its add-ons set more labels than this file lists. */
static const char *const system_prefixes[] = {
    "cloud.google.com/",   "supported-cpu-platform.cloud.google.com/",
    "node.kubernetes.io/", "addon.gke.io/",
    "autoscaling.gke.io/", "disk-type.gke.io/",
    "iam.gke.io/",         "networking.gke.io/",
    "node.gke.io/",        "topology.gke.io/",
    "gke.networks.io/",    nullptr};

typedef struct {
  const GkeNodePool *node_pool;
  Arena *arena;
  KubernetesNode *node;
} LabelBuilder;

static void add_label(const LabelBuilder *builder, const char *key, NodeLabel label) {
  kubernetes_node_set_label(builder->arena, builder->node, key, label);
}

/* `value` is nullptr if it is unknown. */
static void add_value(const LabelBuilder *builder, const char *key, const char *value) {
  add_label(builder, key, (NodeLabel){.value = value});
}

static void add_count(const LabelBuilder *builder, const char *key, int64_t count) {
  add_value(builder, key, count > 0 ? integer_format(builder->arena, count) : nullptr);
}

/* Adds a label that is "true" or absent, as the boolean field `id` is. */
static void add_flag(const LabelBuilder *builder, const char *key, FieldId id) {
  const Field *field = gke_get_usable_field(builder->node_pool, id);
  const bool is_unknown = field->state == STATE_UNKNOWN;
  add_label(builder, key,
            field->boolean || is_unknown ? (NodeLabel){.value = "true", .may_be_absent = is_unknown}
                                         : absent_label);
}

static NodeLabel get_driver_label(const GkeNodePool *node_pool) {
  static const char *const values[DRIVER_USER_INSTALLED + 1] = {[DRIVER_DEFAULT] = "default",
                                                                [DRIVER_LATEST] = "latest",
                                                                [DRIVER_USER_INSTALLED] =
                                                                    "disabled"};
  /* The autoscaler's source notes that other pools may lack it. */
  return (NodeLabel){.value = values[node_pool->capacity->driver.selection],
                     .may_be_absent = !node_pool->pool->fields[FIELD_IS_AUTO_CREATED].boolean};
}

static void add_gpu_labels(const LabelBuilder *builder, const GkeNodeShape *shape) {
  const GkeNodePool *node_pool = builder->node_pool;
  const Capacity *capacity = node_pool->capacity;
  const bool is_cpu_only = node_pool->pool->is_cpu_only;
  const NodeLabel no_gpu_label = is_cpu_only ? absent_label : unknown_label;
  const char *type = shape->accelerator_name;
  add_label(builder, GKE_LABEL("gpu"), type ? (NodeLabel){.value = "true"} : no_gpu_label);
  add_label(builder, GKE_LABEL_ACCELERATOR, type ? (NodeLabel){.value = type} : no_gpu_label);
  add_label(builder, GKE_LABEL_DRIVER_VERSION, type ? get_driver_label(node_pool) : no_gpu_label);
  /* Only the nodes that Autopilot manages have it. */
  add_label(builder, GKE_LABEL_ACCELERATOR_COUNT,
            node_pool->pool->fields[FIELD_IS_AUTO_CREATED].boolean ? no_gpu_label : absent_label);

  const bool is_known = gke_has_known_gpu_division(node_pool);
  const char *const division[][2] = {
      {GKE_LABEL_PARTITION_SIZE, capacity->partition_size},
      {GKE_LABEL_SHARING_STRATEGY, sharing_get_name(capacity->sharing)},
      {GKE_LABEL_MAX_SHARED_CLIENTS,
       capacity->client_count ? integer_format(builder->arena, capacity->client_count) : nullptr}};
  for (size_t i = 0; i < COUNT_OF(division); i++)
    add_label(builder, division[i][0],
              is_known ? (NodeLabel){.value = division[i][1], .is_absent = !division[i][1]}
                       : unknown_label);
}

static const char *get_machine_family(const LabelBuilder *builder, const GkeNodeShape *shape) {
  if (!shape->name) return gke_get_usable_field(builder->node_pool, FIELD_MACHINE_FAMILY)->string;
  /* A custom N1 machine has no series in its name, and "a3-ultra" is in the family "a3". */
  const char *name = shape->machine ? shape->machine->series->id : shape->name;
  return string_copy_slice(builder->arena, name, strcspn(name, "-"));
}

/* Returns a machine that supports the GPU type, or nullptr. All of them have one architecture. */
static const GkeMachine *find_any_machine(Catalog *catalog, const char *accelerator_name) {
  const GkeAccelerator *gpu_type = catalog_find_gke_accelerator(catalog, accelerator_name);
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(catalog))
    if (gpu_type && gke_machine_supports_gpu(machine, gpu_type)) return machine;
  return nullptr;
}

/* Returns nullptr if it is unknown. */
static const char *get_architecture(Catalog *catalog, const GkeNodeShape *shape,
                                    const char *family) {
  const GkeMachine *machine =
      shape->machine ? shape->machine : find_any_machine(catalog, shape->accelerator_name);
  if (machine) return machine->series->has_arm_cpu ? "arm64" : "amd64";
  const GkeLimits *limits = catalog_get_gke_limits(catalog);
  if (!family || !name_list_contains(limits->non_gpu_series, family)) return nullptr;
  return name_list_contains(limits->non_gpu_arm_series, family) ? "arm64" : "amd64";
}

static void add_machine_labels(const LabelBuilder *builder, const GkeNodeShape *shape) {
  const GkeNodePool *node_pool = builder->node_pool;
  const char *family = get_machine_family(builder, shape);
  const char *architecture = get_architecture(node_pool->context->catalog, shape, family);
  add_value(builder, GKE_LABEL_MACHINE_FAMILY, family);
  add_value(builder, GKE_LABEL_INSTANCE_TYPE, shape->name);
  add_value(builder, "beta.kubernetes.io/instance-type", shape->name);
  add_value(builder, GKE_LABEL_ARCH, architecture);
  add_value(builder, "beta.kubernetes.io/arch", architecture);
  add_count(builder, GKE_LABEL("cpu-scaling-level"), shape->machine ? shape->machine->vcpus : 0);
  add_value(builder, GKE_LABEL("boot-disk"),
            gke_get_usable_field(node_pool, FIELD_DISK_TYPE)->string);

  const GkeImage *image = gke_get_node_image(node_pool);
  const bool is_linux = image ? image->supports_gpus : shape->accelerator_name != nullptr;
  const char *os = is_linux ? "linux" : image ? "windows" : nullptr;
  add_value(builder, "kubernetes.io/os", os);
  add_value(builder, "beta.kubernetes.io/os", os);
  add_value(builder, GKE_LABEL("os-distribution"),
            !image || !is_linux ? nullptr
            : image->is_ubuntu  ? "ubuntu"
                                : "cos");
}

static void add_location_labels(const LabelBuilder *builder, const char *zone) {
  const GkeNodePool *node_pool = builder->node_pool;
  const char *region = zone ? gke_get_location_region(builder->arena, zone)
                       : gke_pool_has_sensitive_location(node_pool->pool)
                           ? nullptr
                           : gke_get_pool_region(builder->arena, node_pool->pool,
                                                 node_pool->context->default_region);
  add_value(builder, GKE_LABEL_REGION, region);
  add_value(builder, "failure-domain.beta.kubernetes.io/region", region);
  add_value(builder, GKE_LABEL_ZONE, zone);
  add_value(builder, "failure-domain.beta.kubernetes.io/zone", zone);
  add_value(builder, "topology.gke.io/zone", zone);
}

/* Returns nullptr if it is unknown. */
static const char *get_provisioning_model(const GkeNodePool *node_pool) {
  static const struct {
    FieldId field;
    const char *model;
  } models[] = {{FIELD_SPOT, "spot"},
                {FIELD_PREEMPTIBLE, "preemptible"},
                {FIELD_FLEX_START, "flex-start"},
                {FIELD_QUEUED_PROVISIONING, nullptr}};
  for (size_t i = 0; i < COUNT_OF(models); i++) {
    const Field *field = gke_get_usable_field(node_pool, models[i].field);
    if (field->state == STATE_UNKNOWN) return nullptr;
    if (field->boolean) return models[i].model;
  }
  return "standard";
}

static NodeLabel get_local_ssd_label(const GkeNodePool *node_pool, const GkeNodeShape *shape) {
  const GkeNodeSettings settings = gke_get_node_settings(node_pool, shape->name);
  const GkeMachine *machine = shape->machine;
  if (settings.ephemeral_ssd_count > 0) return (NodeLabel){.value = "true"};
  if (!settings.ephemeral_ssd_count && settings.ignores_bundled_ssds) return absent_label;
  if (settings.ephemeral_ssd_count || !machine || machine->may_default_to_local_ssds)
    return (NodeLabel){.value = "true", .may_be_absent = true};
  return machine->series->has_bundled_local_ssds ? (NodeLabel){.value = "true"} : absent_label;
}

static NodeLabel get_sandbox_label(const LabelBuilder *builder) {
  const Field *sandbox = gke_get_usable_field(builder->node_pool, FIELD_SANDBOX);
  if (!sandbox->string) return sandbox->state == STATE_ABSENT ? absent_label : unknown_label;
  return (NodeLabel){.value = string_copy_lower_case(builder->arena, sandbox->string)};
}

static void add_pool_labels(const LabelBuilder *builder, const GkeNodeShape *shape) {
  const GkeNodePool *node_pool = builder->node_pool;
  const bool is_auto_created = node_pool->pool->fields[FIELD_IS_AUTO_CREATED].boolean;
  const int64_t pod_count = gke_get_usable_count(node_pool, FIELD_MAX_PODS);
  add_value(builder, GKE_LABEL_HOSTNAME, nullptr);
  add_value(builder, GKE_LABEL_NODE_POOL,
            is_auto_created ? nullptr : gke_get_usable_field(node_pool, FIELD_NAME)->string);
  add_count(builder, GKE_LABEL("max-pods-per-node"),
            pod_count
                ? pod_count
                : catalog_get_gke_reservations(node_pool->context->catalog)->default_pod_count);
  add_value(builder, GKE_LABEL("provisioning"), get_provisioning_model(node_pool));
  add_flag(builder, GKE_LABEL_SPOT, FIELD_SPOT);
  add_flag(builder, GKE_LABEL("preemptible"), FIELD_PREEMPTIBLE);
  add_flag(builder, GKE_LABEL("flex-start"), FIELD_FLEX_START);
  add_flag(builder, GKE_LABEL_QUEUED, FIELD_QUEUED_PROVISIONING);
  add_label(builder, GKE_LABEL("ephemeral-storage-local-ssd"),
            get_local_ssd_label(node_pool, shape));
  add_label(builder, GKE_LABEL_SANDBOX, get_sandbox_label(builder));
}

static void add_stated_labels(const LabelBuilder *builder, FieldId id) {
  kubernetes_node_add_labels(builder->arena, builder->node,
                             gke_get_usable_field(builder->node_pool, id));
}

void gke_add_node_labels(const GkeNodePool *node_pool, const GkeNodeShape *shape, const char *zone,
                         KubernetesNode *node) {
  const LabelBuilder builder = {node_pool, node_pool->context->arena, node};
  enum { TYPICAL_LABEL_COUNT = 64 };
  hash_map_reserve(builder.arena, &node->labels_by_key, TYPICAL_LABEL_COUNT);
  node->open_label_prefixes = system_prefixes;
  add_gpu_labels(&builder, shape);
  add_machine_labels(&builder, shape);
  add_location_labels(&builder, zone);
  add_pool_labels(&builder, shape);
  if (gke_get_usable_field(node_pool, FIELD_LABELS)->state != STATE_UNKNOWN)
    add_label(&builder, GKE_LABEL_COMPUTE_CLASS, absent_label);
  add_stated_labels(&builder, FIELD_IMPLICIT_LABELS);
  add_stated_labels(&builder, FIELD_LABELS);
  /* NVIDIA's GPU Operator then labels the node. */
  if (!gke_get_node_label(node, GKE_LABEL_NO_DEVICE_PLUGIN)->is_absent)
    node->open_label_prefixes = all_name_prefixes;
}
