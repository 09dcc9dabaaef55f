/* Checks Confidential GKE Nodes. */
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"

#define CONFIDENTIAL_GUIDE DOCS_URL "kubernetes-engine/docs/how-to/gpus-confidential-nodes"

static const Rule rule_confidential_machine = {
    .id = "gke-confidential-machine",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine supports the type of confidential node",
    .reason = "Few GPU machines can be confidential, each with one technology. An omitted type "
              "means SEV. In a confidential cluster, every pool is confidential.",
    .sources = {CONFIDENTIAL_GUIDE, "GKE's ComputeClass CRD, validation rules"},
};

static const Rule rule_confidential_sharing = {
    .id = "gke-confidential-sharing",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPUs of a confidential node are not shared or partitioned",
    .reason = "Confidential GKE Nodes support neither sharing strategy, nor multi-instance GPUs.",
    .sources = {CONFIDENTIAL_GUIDE},
};

static const Rule rule_confidential_provisioning = {
    .id = "gke-confidential-provisioning",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Confidential GPU nodes are Spot, preemptible or Flex-start",
    .reason = "Google's guide requires one of these provisioning models for the H100. No source "
              "confirms that for other machines, so they give a warning.",
    .sources = {CONFIDENTIAL_GUIDE},
};

constexpr FieldSet PROVISIONING_MODEL_FIELDS =
    FIELD(SPOT) | FIELD(PREEMPTIBLE) | FIELD(FLEX_START) | FIELD(QUEUED_PROVISIONING);

/* A type alone enables the feature, as gcloud's --confidential-node-type does. */
static bool is_confidential(const PoolCheckContext *check) {
  if (IS_SET(check, CLUSTER_CONFIDENTIAL_TYPE)) return true;
  return IS_SET(check, CONFIDENTIAL) ? GET_FIELD(check, CONFIDENTIAL).boolean
                                     : IS_SET(check, CONFIDENTIAL_TYPE);
}

/* Returns the field that selects the type, or FIELD_CONFIDENTIAL if the type is omitted. */
static FieldId get_enabling_field(const PoolCheckContext *check) {
  if (IS_SET(check, CONFIDENTIAL_TYPE)) return FIELD_CONFIDENTIAL_TYPE;
  return IS_SET(check, CLUSTER_CONFIDENTIAL_TYPE) ? FIELD_CLUSTER_CONFIDENTIAL_TYPE
                                                  : FIELD_CONFIDENTIAL;
}

static void report_unsupported_machine(PoolCheckContext *check, const GkeMachine *machine) {
  StringList alternatives = {};
  LIST_FOREACH (GkeMachine, candidate, catalog_get_gke_machines(check->catalog))
    if (candidate->confidential_type)
      *ARRAY_PUSH(check->arena, &alternatives) =
          string_format(check->arena, "%s with %s", candidate->id, candidate->confidential_type);
  REPORT(check, rule_confidential_machine, get_enabling_field(check),
         "%s cannot be a confidential node with GPUs", machine->id);
  ADD_HINT(check, "use %s", string_list_format_series(check->arena, &alternatives, "or"));
}

static void check_type(PoolCheckContext *check, const GkeMachine *machine) {
  const FieldId field_id = get_enabling_field(check);
  const char *type =
      field_id == FIELD_CONFIDENTIAL ? nullptr : pool_check_get_field(check, field_id)->string;
  if (!pool_check_can_use_fields(check, FIELD(CONFIDENTIAL_TYPE)) ||
      string_equal(type ? type : "SEV", machine->confidential_type))
    return;
  REPORT(check, rule_confidential_machine, field_id,
         "%s does not support the confidential node type %s", machine->id,
         type ? type : "SEV, which is the default");
  ADD_HINT(check, "set the type to %s", machine->confidential_type);
  if (type) pool_check_propose_string(check, field_id, machine->confidential_type, FIX_UNSAFE);
}

static void check_sharing(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  if (!state->partition && state->sharing == SHARING_NONE) return;
  REPORT(check, rule_confidential_sharing, state->partition ? FIELD_PARTITION : FIELD_STRATEGY,
         "the GPUs of a confidential node cannot be %s",
         state->partition ? "partitioned" : "shared");
  ADD_HINT(check, "remove the %s", state->partition ? "partition size" : "sharing strategy");
}

static void check_provisioning_model(PoolCheckContext *check, const GkeMachine *machine) {
  if (!pool_check_can_use_fields(check, PROVISIONING_MODEL_FIELDS)) return;
  FIELD_SET_FOREACH (id, PROVISIONING_MODEL_FIELDS)
    if (pool_check_get_field(check, id)->boolean) return;
  const bool is_certain = machine->required_provisioning == GKE_PROVISIONING_SPOT_OR_FLEX;
  REPORT(check, rule_confidential_provisioning, get_enabling_field(check),
         "confidential %s nodes %s be Spot, preemptible or Flex-start", machine->id,
         is_certain ? "must" : "may have to")
      ->severity = is_certain ? ACCEL_SEVERITY_ERROR : ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "enable Spot or Flex-start");
  /* The machine's own provisioning requirement would report the same omission. */
  check->unusable_fields |= PROVISIONING_MODEL_FIELDS;
}

static void record_version_requirements(PoolCheckContext *check, const GkeMachine *machine) {
  const GkeNodeLimits *limits = catalog_get_gke_node_limits(check->catalog);
  const DriverSelection driver = gke_get_check_state(check)->driver_selection;
  gke_record_version_requirement(check, limits->confidential_min_versions,
                                 "confidential GPU nodes");
  if (driver == DRIVER_DEFAULT || driver == DRIVER_LATEST)
    gke_record_version_requirement(check, limits->confidential_driver_min_versions,
                                   "automatic driver installation on confidential nodes");
  gke_record_version_requirement(check, machine->confidential_min_versions,
                                 "confidential nodes of this machine type");
}

static void check_confidential_nodes(PoolCheckContext *check) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  if (!is_confidential(check)) return;
  if (check->pool->is_cpu_only) {
    if (!(check->capacity->unresolved_fields & FIELD(MACHINE)))
      pool_check_report_unchecked_machine(check, get_enabling_field(check),
                                          "support for confidential nodes");
    return;
  }
  if (!machine) return;
  if (!machine->confidential_type) {
    report_unsupported_machine(check, machine);
    return;
  }
  check_type(check, machine);
  check_sharing(check);
  check_provisioning_model(check, machine);
  record_version_requirements(check, machine);
}

const RuleGroup gke_confidential_rules = {
    .rules = RULE_LIST(&rule_confidential_machine, &rule_confidential_sharing,
                       &rule_confidential_provisioning),
    .steps_by_stage[GKE_STAGE_POOL] = CHECK_STEPS({check_confidential_nodes, FIELD(CONFIDENTIAL)}),
};
