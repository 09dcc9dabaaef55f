/* Checks the name and the support status of the accelerator type. */
#include "base/caller.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"
#include "rules/gpu_names.h"

static const Rule rule_unknown_gpu = {
    .id = "gke-unknown-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "GKE supports the accelerator type",
    .reason = "GKE's names follow no pattern: the 40 GB A100 is nvidia-tesla-a100, and the 80 GB "
              "one is nvidia-a100-80gb. Terraform and gcloud do not validate the name. A Lua "
              "definition may also specify a chip id.",
    .sources = {GPU_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_gpu_unconfirmed = {
    .id = "gke-gpu-unconfirmed",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "GKE documents the accelerator type",
    .reason = "Compute Engine has workstation types, whose names end in -vws, and identifies types "
              "by resource links. Neither appears in GKE's guide or its autoscaler.",
    .sources = {GPU_GUIDE, MACHINE_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_gpu_ended = {
    .id = "gke-gpu-ended",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPU is still available",
    .reason = "From the date that Google announced, no machine with the GPU can be created.",
    .sources = {END_OF_SUPPORT_NOTICES},
};

static const Rule rule_gpu_ending = {
    .id = "gke-gpu-ending",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The GPU is available for another year",
    .reason = "The pool works today, but a pool's GPU cannot be changed, so the pool must be "
              "replaced before the announced date.",
    .sources = {END_OF_SUPPORT_NOTICES, GPU_GUIDE},
};

const GkeAccelerator *gke_find_gpu_type_by_chip(Catalog *catalog, const char *chip_id) {
  LIST_FOREACH (GkeAccelerator, gpu_type, catalog_get_gke_accelerators(catalog))
    if (gpu_type->base_type == gpu_type && string_equal(gpu_type->chip_id, chip_id))
      return gpu_type;
  return nullptr;
}

/* Two types may share a chip, as the H100's do; the machine then disambiguates them. */
static const GkeAccelerator *resolve_chip_id(const PoolCheckContext *check, const char *chip_id) {
  const GkeAccelerator *built_in_gpu = gke_get_built_in_gpu(check);
  return built_in_gpu && string_equal(built_in_gpu->chip_id, chip_id)
             ? built_in_gpu
             : gke_find_gpu_type_by_chip(check->catalog, chip_id);
}

/* Compute Engine identifies a type by a resource link, which Terraform treats as equal to the name.
 */
static const GkeAccelerator *resolve_resource_link(PoolCheckContext *check, const char *link) {
  static const char collection_segment[] = "/acceleratorTypes/";
  const char *name = string_strip_prefix(strstr(link, collection_segment), collection_segment);
  const GkeAccelerator *gpu_type = catalog_find_gke_accelerator(check->catalog, name);
  if (!gpu_type) return nullptr;
  REPORT(check, rule_gpu_unconfirmed, FIELD_GPU,
         "no source confirms that GKE accepts a resource link instead of an accelerator type");
  ADD_HINT(check, "use %s", gpu_type->id);
  pool_check_propose_string(check, FIELD_GPU, gpu_type->id, FIX_SAFE);
  return gpu_type;
}

GpuNameMatcher gke_match_gpu_name(const PoolCheckContext *check, const char *name) {
  GpuNameMatcher matcher = {.query = name};
  bool is_workstation = string_ends_with(string_copy_lower_case(check->arena, name), "vws");
  LIST_FOREACH (GkeAccelerator, gpu_type, catalog_get_gke_accelerators(check->catalog))
    if ((gpu_type->base_type == gpu_type || is_workstation) &&
        !gke_gpu_support_has_ended(gpu_type, check->as_of))
      gpu_name_matcher_add_candidate(check->arena, &matcher, gpu_type->id, gpu_type->chip_id);
  return matcher;
}

static void reject_unknown_gpu(PoolCheckContext *check, const char *name) {
  const GpuNameMatcher matcher = gke_match_gpu_name(check, name);
  REPORT_INVALID(check, rule_unknown_gpu, FIELD_GPU, "GKE has no accelerator type %s",
                 string_quote(check->arena, name));
  GpuNameSuggestion suggestion = gpu_name_matcher_get_suggestion(check->arena, &matcher, "GKE");
  const char *hint = suggestion.hint;
  const GkeAccelerator *built_in_gpu = gke_get_built_in_gpu(check);
  bool matches_built_in =
      built_in_gpu && string_list_contains(&matcher.model_matches, built_in_gpu->id);
  if (built_in_gpu && !(matches_built_in && matcher.model_matches.count == 1))
    hint = string_format(check->arena, "%s; %s has %s", hint,
                         gke_get_check_state(check)->machine->id, built_in_gpu->id);
  pool_check_add_catalog_hint(check, hint);
  /* If the machine has another GPU, either of the two may be what the author intended. */
  const bool has_other_gpu =
      built_in_gpu && !matches_built_in &&
      !string_equal(suggestion.replacement,
                    STRING_CONCATENATE(check->arena, built_in_gpu->id, "-vws"));
  pool_check_propose_string(check, FIELD_GPU, suggestion.replacement,
                            has_other_gpu ? FIX_UNSAFE : suggestion.safety);
  /* If the name matches the machine's GPU, later checks can continue with that type. */
  if (matches_built_in) gke_get_check_state(check)->gpu_type = built_in_gpu;
}

static void infer_type_from_machine(PoolCheckContext *check) {
  const Pool *pool = check->pool;
  const GkeAccelerator *built_in_gpu = gke_get_built_in_gpu(check);
  bool can_infer = pool->should_select_machine || !pool->accelerators;
  /* For an invalid GPU machine type, the machine's rule reports the error, and the GPU would be
   * inferred from the corrected machine type. */
  const char *machine_name = GET_FIELD(check, MACHINE).string;
  const bool is_invalid_gpu_machine =
      !built_in_gpu && machine_name && gke_machine_implies_gpus(check->catalog, machine_name);
  if (can_infer && built_in_gpu) {
    gke_get_check_state(check)->gpu_type = built_in_gpu;
  } else if (can_infer &&
             (IS_SET(check, MACHINE_FAMILY) || is_invalid_gpu_machine ||
              !pool_check_can_use_fields(check, FIELD(MACHINE) | FIELD(MACHINE_FAMILY)))) {
    pool_check_invalidate_fields(check, FIELD(GPU));
  } else {
    REPORT_INVALID(check, rule_missing_key, FIELD_GPU, "the pool does not specify a GPU type");
    if (built_in_gpu)
      ADD_HINT(check, "set the accelerator type to %s, which %s has", built_in_gpu->id,
               gke_get_check_state(check)->machine->id);
    else
      ADD_HINT(check, "set an accelerator type; %s lists them",
               caller_format_call(check->arena, "gpus", nullptr));
  }
}

static void check_gpu(PoolCheckContext *check) {
  const char *name = GET_FIELD(check, GPU).string;
  if (!name) {
    infer_type_from_machine(check);
    return;
  }
  const GkeAccelerator *gpu_type = catalog_find_gke_accelerator(check->catalog, name);
  if (!gpu_type && check->pool->accepts_chip_ids) gpu_type = resolve_chip_id(check, name);
  if (!gpu_type) gpu_type = resolve_resource_link(check, name);
  gke_get_check_state(check)->gpu_type = gpu_type;
  if (!gpu_type) reject_unknown_gpu(check, name);
}

/* Infers an unknown GPU type from the machine, whose built-in GPU is the only valid value. */
static void infer_unknown_gpu_type(PoolCheckContext *check) {
  bool is_unknown = GET_FIELD(check, GPU).state == STATE_UNKNOWN ||
                    GET_FIELD(check, ACCELERATORS).state == STATE_UNKNOWN;
  if (is_unknown && !gke_get_check_state(check)->gpu_type)
    gke_get_check_state(check)->gpu_type = gke_get_built_in_gpu(check);
}

/* Suggests the type with the smallest memory that is at least that of `retired_type`, and with no
 * end date. */
static const char *format_successor_hint(const PoolCheckContext *check,
                                         const GkeAccelerator *retired_type) {
  const GkeMachine *best_machine = nullptr;
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(check->catalog)) {
    const GkeAccelerator *gpu_type = machine->built_in_accelerator;
    if (!gpu_type || gpu_type->removal_date || machine->fraction_denominator ||
        gpu_type->memory_gb < retired_type->memory_gb)
      continue;
    if (!best_machine || gpu_type->memory_gb < best_machine->built_in_accelerator->memory_gb)
      best_machine = machine;
  }
  if (!best_machine) return "migrate to another GPU";
  return string_format(check->arena, "migrate to %s, on %s machines",
                       best_machine->built_in_accelerator->id, best_machine->series->id);
}

static void check_support_status(PoolCheckContext *check) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  if (gke_gpu_support_has_ended(gpu_type, check->as_of)) {
    REPORT(check, rule_gpu_ended, FIELD_GPU, "Google ended support for %s on %s", gpu_type->id,
           date_format(check->arena, gpu_type->removal_date));
    ADD_HINT(check, "%s; to check an earlier date, pass %s", format_successor_hint(check, gpu_type),
             caller_format_option(check->arena, OPTION_AS_OF));
    return;
  }
  if (gke_gpu_support_has_ended(gpu_type, check->as_of + DATE_ONE_YEAR)) {
    REPORT(check, rule_gpu_ending, FIELD_GPU, "Google ends support for %s on %s", gpu_type->id,
           date_format(check->arena, gpu_type->removal_date));
    ADD_HINT(check, "%s", format_successor_hint(check, gpu_type));
  }
  if (gpu_type->support_uncertainty) {
    REPORT(check, rule_gpu_unconfirmed, FIELD_GPU, "whether GKE accepts %s is %s", gpu_type->id,
           uncertainty_get_name(gpu_type->support_uncertainty));
    if (gpu_type->base_type != gpu_type)
      ADD_HINT(check, "GKE documents %s", gpu_type->base_type->id);
  }
}

const RuleGroup gke_gpu_rules = {
    .rules = RULE_LIST(&rule_unknown_gpu, &rule_gpu_unconfirmed, &rule_gpu_ended, &rule_gpu_ending),
    .steps_by_stage[GKE_STAGE_ACCELERATOR] = CHECK_STEPS(
        {check_gpu, FIELD(GPU)}, {check_support_status, FIELD(GPU)}, {infer_unknown_gpu_type, 0}),
};
