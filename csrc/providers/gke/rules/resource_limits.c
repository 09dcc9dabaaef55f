/* Checks the resource limits of node auto-provisioning. */
#include "model/resource_limits.h"

#include <inttypes.h>

#include "base/number.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "syntax/fix.h"

#define AUTO_PROVISIONING_GUIDE DOCS_URL "kubernetes-engine/docs/how-to/node-auto-provisioning"

static const Rule rule_resource_limits = {
    .id = "gke-resource-limits",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The limits of node auto-provisioning are complete and name known resources",
    .reason = "Auto-provisioning requires maximums for cpu and memory. Every other resource is an "
              "accelerator type or a TPU; one whose support has ended gives a warning. Terraform "
              "requires each maximum to be at least 1, and gcloud requires one type in both "
              "accelerator flags.",
    .sources = {AUTO_PROVISIONING_GUIDE,
                "Google Cloud CLI 588.0.0: api_lib/container/api_adapter.py",
                "hashicorp/terraform-provider-google: resource_container_cluster.go"},
};

static const Rule rule_limit_exceeded = {
    .id = "gke-resource-limit-exceeded",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A cluster's pools at full size are within its GPU limit",
    .reason = "The limits of node auto-provisioning count manually created pools too. GKE creates "
              "such a pool, but the autoscaler adds no node beyond the limit.",
    .sources = {AUTO_PROVISIONING_GUIDE},
};

static const Rule rule_driver_selector = {
    .id = "gke-driver-selector",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "Auto-provisioned GPU nodes get a driver",
    .reason = "Before 1.32.2-gke.1297000, GKE installs one only if the Pod that causes the node's "
              "creation selects a driver version.",
    .sources = {GPU_GUIDE},
};

static const ResourceLimit *find_entry(const ResourceLimits *limits, const char *resource) {
  for (size_t i = 0; i < limits->entries.count; i++)
    if (string_equal(limits->entries.items[i].resource, resource)) return &limits->entries.items[i];
  return nullptr;
}

/* Returns "cpu" or "memory" if `resource` is that or a typo of it, otherwise nullptr. */
static const char *match_required_resource(const char *resource) {
  FuzzyMatcher matcher = {.query = resource};
  fuzzy_matcher_add_candidate(&matcher, "cpu");
  fuzzy_matcher_add_candidate(&matcher, "memory");
  return string_equal(resource, "gpu") ? nullptr : fuzzy_matcher_get_match(&matcher);
}

static void reject_unknown_resource(PoolCheckContext *check, const ResourceLimit *entry) {
  REPORT_AT(check, rule_resource_limits, entry->resource_node->location,
            "GKE has no resource or accelerator type %s",
            string_quote(check->arena, entry->resource));
  const char *required_resource = match_required_resource(entry->resource);
  if (required_resource) {
    ADD_HINT(check, "write %s", required_resource);
    findings_propose_string_fix(check->findings, entry->resource_node, required_resource,
                                fix_classify_spelling(entry->resource, required_resource));
    return;
  }
  const GpuNameMatcher matcher = gke_match_gpu_name(check, entry->resource);
  const GpuNameSuggestion suggestion =
      gpu_name_matcher_get_suggestion(check->arena, &matcher, "GKE");
  pool_check_add_catalog_hint(check, suggestion.hint);
  findings_propose_string_fix(check->findings, entry->resource_node, suggestion.replacement,
                              suggestion.safety);
}

static void check_resource(PoolCheckContext *check, const ResourceLimit *entry) {
  if (string_equal(entry->resource, "cpu") || string_equal(entry->resource, "memory") ||
      string_strip_prefix(entry->resource, "tpu"))
    return;
  const GkeAccelerator *gpu_type = catalog_find_gke_accelerator(check->catalog, entry->resource);
  const char *minimum_resource = node_as_string(entry->minimum_resource_node);
  if (!gpu_type) {
    reject_unknown_resource(check, entry);
  } else if (minimum_resource && !string_equal(minimum_resource, entry->resource)) {
    REPORT_AT(check, rule_resource_limits, entry->minimum_resource_node->location,
              "the minimum is for %s, but the maximum is for %s",
              string_quote(check->arena, minimum_resource), gpu_type->id);
    ADD_HINT(check, "name the same accelerator type in both");
  } else if (gke_gpu_support_has_ended(gpu_type, check->as_of)) {
    REPORT_AT(check, rule_resource_limits, entry->resource_node->location,
              "this limit has no effect: Google ended support for %s on %s", gpu_type->id,
              date_format(check->arena, gpu_type->removal_date))
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "remove it");
  }
}

static void check_maximum(PoolCheckContext *check, const ResourceLimit *entry) {
  int64_t maximum;
  if (entry->maximum &&
      (!resource_limit_read_maximum(check->arena, entry, &maximum) || maximum >= 1))
    return;
  REPORT_AT(check, rule_resource_limits,
            (entry->maximum ? entry->maximum : entry->resource_node)->location,
            "this limit needs a maximum of at least 1");
  ADD_HINT(check, "set one, or remove the limit");
}

static void check_required_resources(PoolCheckContext *check, const ResourceLimits *limits) {
  bool has_cpu = false, has_memory = false;
  for (size_t i = 0; i < limits->entries.count; i++) {
    const ResourceLimit *entry = &limits->entries.items[i];
    if (!entry->maximum && !limits->requires_maximums) continue;
    const char *resource = match_required_resource(entry->resource);
    has_cpu |= string_equal(resource, "cpu");
    has_memory |= string_equal(resource, "memory");
  }
  if (has_cpu && has_memory) return;
  REPORT_AT(check, rule_resource_limits, limits->location,
            "auto-provisioning is enabled without a maximum for %s",
            has_cpu      ? "memory"
            : has_memory ? "cpu"
                         : "cpu and memory");
  ADD_HINT(check, "limit both cpu and memory; the limits apply to the whole cluster");
}

static void check_limits(PoolCheckContext *check, const ResourceLimits *limits) {
  for (size_t i = 0; i < limits->entries.count; i++) {
    const ResourceLimit *entry = &limits->entries.items[i];
    if (!entry->resource) continue;
    check_resource(check, entry);
    if (limits->requires_maximums) check_maximum(check, entry);
  }
  if (limits->is_enabled && !limits->is_partial) check_required_resources(check, limits);
}

static void check_driver_installation(PoolCheckContext *check, const ResourceLimits *limits) {
  const char *text = node_as_string(limits->version);
  Version version;
  if (!limits->is_enabled || !text || !version_parse(text, &version)) return;
  const Version *min_version = gke_find_unmet_min_version(
      catalog_get_gke_limits(check->catalog)->auto_provisioned_driver_min_versions, version);
  if (!min_version) return;
  REPORT_AT(check, rule_driver_selector, limits->version->location,
            "before %s an auto-provisioned GPU node gets a driver only if a Pod selects one",
            version_format(check->arena, *min_version));
  ADD_HINT(check, "give GPU Pods the node selector cloud.google.com/gke-gpu-driver-version");
}

void gke_check_resource_limits(RuleContext *context, const ResourceLimits *limits) {
  PoolCheckContext check = {.arena = context->arena,
                            .catalog = context->catalog,
                            .findings = context->findings,
                            .as_of = context->as_of};
  check_limits(&check, limits);
  check_driver_installation(&check, limits);
}

/* Limits that name GPUs are checked as a record of their own. */
static void check_parent_limits(PoolCheckContext *check) {
  const ResourceLimits *limits = check->pool->parent_limits;
  if (limits && !limits->names_gpus) check_limits(check, limits);
}

/* Returns the GPU count of `pool` at full size, or 0 if it is unknown. */
static int64_t compute_max_gpu_count(const Pool *pool, const Capacity *capacity) {
  const Field *fields = pool->fields;
  int64_t node_count = capacity->machine_count.max;
  /* If the zones are not known, the pool has at least the nodes of one. */
  if (node_count < 0 && !(pool->unusable_fields & FIELD(AUTOSCALING)))
    node_count =
        fields[fields[FIELD_AUTOSCALING].boolean ? FIELD_ZONE_NODES_MAX : FIELD_INITIAL_NODES]
            .integer;
  return node_count > 0
             ? integer_multiply_saturating(node_count, capacity->machines.items->gpu_count)
             : 0;
}

/* A pool is reported if it exceeds the limit alone, or if it is the first to take the total over
 * it. */
void gke_check_parent_gpu_limit(RuleContext *context, const Pool *pool, const Capacity *capacity,
                                int64_t *parent_gpu_count) {
  const char *gpu_name = capacity->machines.items->accelerator_name;
  const ResourceLimit *entry = find_entry(pool->parent_limits, gpu_name);
  int64_t maximum;
  if (!pool->parent_limits->is_enabled || !entry || node_is_sensitive(entry->maximum) ||
      !resource_limit_read_maximum(context->arena, entry, &maximum) || maximum < 1)
    return;
  const int64_t gpu_count = compute_max_gpu_count(pool, capacity);
  const bool was_within_limit = *parent_gpu_count <= maximum, exceeds_alone = gpu_count > maximum;
  *parent_gpu_count = integer_add_saturating(*parent_gpu_count, gpu_count);
  if (!exceeds_alone && !(was_within_limit && *parent_gpu_count > maximum)) return;
  findings_add(context->findings, &rule_limit_exceeded,
               pool_get_field_location(pool, pool->accelerators,
                                       pool->accelerators ? FIELD_GPU : FIELD_MACHINE),
               "%s can reach %" PRId64 " x %s, but the cluster's limit is %" PRId64,
               exceeds_alone ? "the pool" : "this pool and those before it",
               exceeds_alone ? gpu_count : *parent_gpu_count, gpu_name, maximum);
  findings_set_hint(context->findings, "raise the limit, or lower the pool's node count");
}

const RuleGroup gke_resource_limit_rules = {
    .rules = RULE_LIST(&rule_resource_limits, &rule_limit_exceeded, &rule_driver_selector),
    .steps_by_stage[GKE_STAGE_POOL] = CHECK_STEPS({check_parent_limits, 0}),
};
