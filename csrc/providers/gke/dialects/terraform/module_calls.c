#include "providers/gke/dialects/terraform/module_calls.h"

#include "dialects/terraform/body.h"
#include "eval/terraform/convert.h"
#include "providers/gke/dialects/limits/provisioners.h"
#include "providers/gke/dialects/terraform/module.h"
#include "providers/gke/dialects/terraform/resources.h"

#define GKE_MODULE_REGISTRY_ADDRESS "terraform-google-modules/kubernetes-engine/google"
#define GKE_MODULE_REPOSITORY "terraform-google-kubernetes-engine"
#define FABRIC_MODULE_PATH "//modules/gke-nodepool"
#define FABRIC_AUTOPILOT_PATH "//modules/gke-cluster-autopilot"

const char *const gke_module_keywords[] = {GKE_MODULE_REGISTRY_ADDRESS, GKE_MODULE_REPOSITORY,
                                           FABRIC_MODULE_PATH,          FABRIC_AUTOPILOT_PATH,
                                           "accelerator_type",          nullptr};

/* Returns whether `module_source` refers to the GKE module or one of its submodules. */
static bool is_gke_module(const char *module_source) {
  return strstr(module_source, GKE_MODULE_REGISTRY_ADDRESS) ||
         strstr(module_source, GKE_MODULE_REPOSITORY);
}

static bool is_fabric_module(const char *module_source) {
  return strstr(module_source, FABRIC_MODULE_PATH);
}

static bool is_autopilot_module(const char *module_source) {
  return strstr(module_source, FABRIC_AUTOPILOT_PATH) ||
         (is_gke_module(module_source) && strstr(module_source, "-autopilot-"));
}

static bool is_pools_argument(const HclItem *argument) {
  return argument->value && string_ends_with(argument->name, "pools");
}

bool gke_matches_module_call(const HclItem *block) {
  HCL_FOREACH (argument, block->body)
    if (is_pools_argument(argument)) return true;
  const char *module_source = tf_get_module_source_attribute(block);
  return is_gke_module(module_source) || is_fabric_module(module_source) ||
         is_autopilot_module(module_source);
}

static const Dialect forwarded_pool_dialect = {
    GKE_TERRAFORM_DIALECT, .may_drop_unknown_keys = true,
    .mappings = MAPPINGS(VALUE("name", NAME), VALUE("machineType", MACHINE),
                         VALUE("acceleratorType", GPU), VALUE("acceleratorCount", COUNT),
                         VALUE("gpuPartitionSize", PARTITION), VALUE("diskType", DISK_TYPE))};

static bool is_forwarded_gpu_pool(Arena *arena, const Node *pool) {
  const char *type = node_get_string(pool, "accelerator_type");
  const char *count = node_format_scalar(arena, node_get(pool, "accelerator_count"));
  return type && string_strip_prefix(type, "nvidia-") && count && !string_equal(count, "0") &&
         node_get_string(pool, "machine_type");
}

/* What a call to a module whose source is not available implies for each of its pools. */
typedef struct {
  const Node *unknown_settings; /* The origin of the fields that only the module determines. */
  bool selects_autopilot;       /* An Autopilot cluster has no node pools. */
} CallProperties;

static bool selects_autopilot(TfRun *run, const TfInstance *call) {
  HCL_FOREACH (argument, call->block->body) {
    if (!argument->value ||
        !string_equals_any(argument->name, STRING_ARRAY("autopilot", "autopilot_cluster",
                                                        "autopilot_enabled", "enable_autopilot")))
      continue;
    const TfValue *value = tf_evaluate(run, call->scope, argument->value);
    return value->kind == TF_BOOL && value->boolean && !tf_is_sensitive(value);
  }
  return false;
}

static void read_partial_pool(ReadContext *context, const Dialect *dialect, const Node *body,
                              const CallProperties *properties) {
  static const FieldId unknown_fields[] = {FIELD_DRIVER, FIELD_STRATEGY, FIELD_CLIENTS, FIELD_SPOT};
  PoolReader reader = reader_read_body(context, dialect, body);
  terraform_mark_unmovable(&reader, REMOTE_MODULE_UNMOVABLE_REASON);
  for (size_t i = 0; reader.pool->accelerators && i < COUNT_OF(unknown_fields); i++)
    reader_set_field(&reader, unknown_fields[i],
                     (Field){.state = STATE_UNKNOWN, .origin = properties->unknown_settings});
  reader.pool->is_disabled = properties->selects_autopilot;
  reader_finish(&reader);
}

/* Other modules often accept pools in the GKE module's format and forward them. Reads the machine
 * type and GPUs of each pool that specifies both by their GKE names. */
static void read_forwarded_pools(ReadContext *context, const Node *pools,
                                 const CallProperties *properties) {
  ReadContext unscoped_context = *context;
  unscoped_context.scope = (DeploymentScope){}; /* The module may create several clusters. */
  NODE_FOREACH (pool, pools)
    if (is_forwarded_gpu_pool(context->arena, pool))
      read_partial_pool(&unscoped_context, &forwarded_pool_dialect, pool, properties);
}

static const FieldMapping fabric_accelerator_mappings[] = {
    VALUE("type", GPU),
    VALUE("count", COUNT),
    GROUP("gpuDriver", MAPPINGS(VALUE("partitionSize", PARTITION))),
    {},
};

static const FieldMapping fabric_argument_mappings[] = {
    VALUE("name", NAME),
    GROUP("nodeConfig", MAPPINGS(VALUE("machineType", MACHINE), VALUE("diskType", DISK_TYPE),
                                 ACCELERATORS("guestAccelerator", fabric_accelerator_mappings))),
    {},
};

/* Cloud Foundation Fabric's module creates one pool from its `node_config`. */
static void read_fabric_pool(ReadContext *context, const Node *arguments,
                             const CallProperties *properties) {
  static const Dialect fabric_dialect = {
      GKE_TERRAFORM_DIALECT, .mappings = fabric_argument_mappings, .may_drop_unknown_keys = true};
  const Node *node_config = node_get(arguments, "node_config"),
             *guest_accelerator = node_get(node_config, "guest_accelerator");
  /* The defaults differ between releases, so the machine type and GPUs must both be explicit. */
  if (node_get(node_config, "machine_type") && guest_accelerator &&
      !string_equal(node_format_scalar(context->arena, node_get(guest_accelerator, "count")), "0"))
    read_partial_pool(context, &fabric_dialect, arguments, properties);
}

static void read_autopilot_call(const ReadContext *context, TfRun *run, const TfInstance *call) {
  static const FieldMapping mappings[] = {
      UNMODELED("name"), UNMODELED("location"), UNMODELED("region"), {}};
  if (context->job_store)
    gke_provisioner_read_autopilot_module(context,
                                          terraform_build_body(run, call, mappings, false));
}

static void read_other_module_call(ReadContext *context, TfRun *run, const TfInstance *call) {
  const char *description = string_format(context->arena, "the pool configuration inside module.%s",
                                          call->block->labels[0]);
  const CallProperties properties = {
      tf_value_to_node(run, tf_new_unsupported(run, description), call->block->location),
      selects_autopilot(run, call)};
  if (properties.selects_autopilot) read_autopilot_call(context, run, call);
  if (is_fabric_module(tf_get_module_source_attribute(call->block))) {
    read_fabric_pool(context,
                     terraform_build_body(run, call, fabric_argument_mappings,
                                          read_context_reads_all_settings(context)),
                     &properties);
    return;
  }
  HCL_FOREACH (argument, call->block->body) {
    if (!is_pools_argument(argument)) continue;
    const TfValue *pools = tf_evaluate(run, call->scope, argument->value);
    read_forwarded_pools(context, tf_value_to_node(run, pools, argument->location), &properties);
  }
}

/* Reads a call to a submodule that takes the arguments of a resource of `type`. */
static void read_submodule_call(ReadContext *context, TfRun *run, const TfInstance *call,
                                const TerraformResourceType *type) {
  const Node *parent = type->find_parent_body ? type->find_parent_body(run, call) : nullptr;
  Node *body =
      terraform_build_body(run, call, type->mappings, read_context_reads_all_settings(context));
  if (type == &gke_node_pool_resource_type)
    gke_module_apply_node_pool_defaults(context->arena, body);
  type->read(context,
             &(TerraformResource){.type = type,
                                  .body = body,
                                  .parent_body = parent,
                                  .is_configuration = true,
                                  .identity.unmovable_reason = REMOTE_MODULE_UNMOVABLE_REASON});
}

void gke_read_module_call(ReadContext *context, TfRun *run, const TfInstance *call) {
  const char *module_source = tf_get_module_source_attribute(call->block);
  if (is_autopilot_module(module_source))
    read_autopilot_call(context, run, call);
  else if (!is_gke_module(module_source))
    read_other_module_call(context, run, call);
  else if (strstr(module_source, "modules/gke-node-pool"))
    read_submodule_call(context, run, call, &gke_node_pool_resource_type);
  else if (strstr(module_source, "modules/gke-standard-cluster"))
    read_submodule_call(context, run, call, &gke_cluster_resource_type);
  else
    gke_module_read_pools(context, terraform_build_body(run, call, gke_module_argument_mappings,
                                                        context->reads_deployment_details));
}
