/* Checks the GPU of each selection. */
#include "base/caller.h"
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"
#include "rules/gpu_names.h"

static const Rule rule_no_selection = {
    .id = "deadline-no-selection",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A GPU fleet selects at least one GPU",
    .reason = "The list of selections may not be empty. Several entries mean that a worker has any "
              "one of them.",
    .sources = {SDK_TYPES, CLOUDFORMATION_SCHEMA},
};

static const Rule rule_unknown_gpu = {
    .id = "deadline-unknown-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "Deadline Cloud supports the GPU",
    .reason = "Service-managed fleets launch only EC2's G families. An A100 or H100 needs a "
              "customer-managed fleet. A Lua definition may also specify a chip id.",
    .sources = {SDK_TYPES, GPU_GUIDE},
};

static const Rule rule_duplicate_gpu = {
    .id = "deadline-duplicate-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "No GPU is selected twice",
    .reason =
        "The service rejects a duplicate name. The number of GPUs on a worker is set by the count.",
    .sources = {SDK_TYPES},
};

static const Rule rule_not_yet_offered = {
    .id = "deadline-not-yet-offered",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPU and the runtime were released by the as-of date",
    .reason = "AWS publishes no release dates, so they are bounded by dated API models. Between "
              "the last model that lacks a name and the first that has it, this is a warning.",
    .sources = {SDK_TYPES, API_MODEL, CLOUDFORMATION_SCHEMA},
};

const DeadlineAccelerator *deadline_find_gpu(Catalog *catalog, const char *name,
                                             bool accepts_chip_ids) {
  const DeadlineAccelerator *exact_match = catalog_find_deadline_accelerator(catalog, name);
  if (exact_match || !accepts_chip_ids) return exact_match;
  LIST_FOREACH (DeadlineAccelerator, gpu, catalog_get_deadline_accelerators(catalog))
    if (string_equal(gpu->chip_id, name)) return gpu;
  return nullptr;
}

static GpuNameSuggestion suggest_gpu(Arena *arena, Catalog *catalog, Date as_of, const char *name) {
  LIST_FOREACH (DeadlineFamily, family, catalog_get_deadline_families(catalog)) {
    if (!deadline_type_is_in_family(name, family->id)) continue;
    const char *gpu = family->accelerator->id;
    return (GpuNameSuggestion){
        string_format(arena, "use %s, the GPU of EC2's %s family", gpu, family->id), gpu,
        FIX_UNSAFE};
  }
  GpuNameMatcher matcher = {.query = name};
  LIST_FOREACH (DeadlineAccelerator, gpu, catalog_get_deadline_accelerators(catalog))
    if (period_includes(&gpu->period, as_of))
      gpu_name_matcher_add_candidate(arena, &matcher, gpu->id, gpu->chip_id);
  return gpu_name_matcher_get_suggestion(arena, &matcher, "Deadline Cloud");
}

const char *deadline_format_unknown_gpu_hint(Arena *arena, Catalog *catalog, Date date,
                                             const char *name) {
  return suggest_gpu(arena, catalog, date, name).hint;
}

void deadline_check_release_date(PoolCheckContext *check, FieldId field_id, const char *name,
                                 const AvailabilityPeriod *period) {
  Availability availability = period_get_availability(period, check->as_of);
  if (availability != AVAILABILITY_NOT_ADDED && availability != AVAILABILITY_MAYBE_ADDED) return;
  Finding *finding =
      REPORT(check, rule_not_yet_offered, field_id, "Deadline Cloud %s %s on %s",
             availability == AVAILABILITY_NOT_ADDED ? "did not offer" : "may not have offered",
             name, date_format(check->arena, check->as_of));
  if (availability == AVAILABILITY_MAYBE_ADDED) finding->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "it is first listed on %s; %s sets the date",
           date_format(check->arena, period->first_listed),
           caller_format_option(check->arena, OPTION_AS_OF));
}

static const DeadlineAccelerator *check_gpu_name(PoolCheckContext *check) {
  const char *name = GET_FIELD(check, GPU).string;
  if (!name) {
    REPORT_INVALID(check, rule_missing_key, FIELD_GPU, "the selection does not name a GPU");
    ADD_HINT(check, "%s",
             deadline_format_unknown_gpu_hint(check->arena, check->catalog, check->as_of, "?"));
    return nullptr;
  }
  const DeadlineAccelerator *gpu =
      deadline_find_gpu(check->catalog, name, check->pool->accepts_chip_ids);
  if (gpu && period_get_availability(&gpu->period, check->as_of) != AVAILABILITY_REMOVED)
    return gpu;
  REPORT_INVALID(check, rule_unknown_gpu, FIELD_GPU, "Deadline Cloud has no GPU %s",
                 string_quote(check->arena, name));
  GpuNameSuggestion suggestion = suggest_gpu(check->arena, check->catalog, check->as_of, name);
  pool_check_add_catalog_hint(check, suggestion.hint);
  pool_check_propose_string(check, FIELD_GPU, suggestion.replacement, suggestion.safety);
  return nullptr;
}

static void add_selected_gpu(PoolCheckContext *check, const DeadlineAccelerator *gpu) {
  DeadlineAcceleratorArray *gpus = &deadline_get_check_state(check)->selected_gpus;
  for (size_t i = 0; i < gpus->count; i++) {
    if (gpus->items[i] != gpu) continue;
    REPORT(check, rule_duplicate_gpu, FIELD_GPU, "%s is selected twice", gpu->id);
    ADD_HINT(check, "select it once; the count sets how many GPUs a worker has");
    return;
  }
  *ARRAY_PUSH(check->arena, gpus) = gpu;
  deadline_check_release_date(check, FIELD_GPU, gpu->id, &gpu->period);
}

static void check_selections(PoolCheckContext *check) {
  if (!check->pool->accelerators) {
    REPORT_INVALID(check, rule_no_selection, FIELD_ACCELERATORS, "the fleet selects no GPU");
    ADD_HINT(check, "%s",
             deadline_format_unknown_gpu_hint(check->arena, check->catalog, check->as_of, "?"));
  }
  for (const Accelerator *selection = check->pool->accelerators; selection;
       selection = selection->next) {
    pool_check_select_accelerator(check, selection);
    const DeadlineAccelerator *gpu =
        pool_check_can_use_fields(check, FIELD(GPU)) ? check_gpu_name(check) : nullptr;
    if (gpu)
      add_selected_gpu(check, gpu);
    else
      deadline_get_check_state(check)->has_unresolved_gpu = true;
  }
}

const RuleGroup deadline_gpu_rules = {
    .rules = RULE_LIST(&rule_no_selection, &rule_unknown_gpu, &rule_duplicate_gpu,
                       &rule_not_yet_offered),
    .steps_by_stage[DEADLINE_STAGE_SERVICE_MANAGED] =
        CHECK_STEPS({check_selections, FIELD(ACCELERATORS)}),
};
