/* Checks that the machine type exists and supports the GPU type. */
#include <inttypes.h>

#include "base/number.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/machine_search.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_unknown_machine = {
    .id = "gke-unknown-machine",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine type exists",
    .reason = "GPUs are available only with the listed N1, A and G machine types, and with custom "
              "N1 and G2 ones. For a pool without GPUs, a series that the catalog lacks gives a "
              "warning.",
    .sources = {MACHINE_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_default_machine = {
    .id = "gke-default-machine",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A GPU pool specifies its machine type",
    .reason = "The API's default is e2-medium, which supports no GPU. For GPUs that attach to N1 "
              "this is a warning: GKE's guide documents the machine type as optional for them, "
              "though the API has rejected such pools.",
    .sources = {API_PROTO, GPU_GUIDE,
                "https://github.com/hashicorp/terraform-provider-google/issues/8387"},
};

const Rule rule_gke_machine_mismatch = {
    .id = "gke-machine-mismatch",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The GPU belongs to the machine's series",
    .reason = "The T4, P4, V100, P100 and K80 attach to N1 machines. Every other GPU is built into "
              "a dedicated series, and the remaining series support no GPU.",
    .sources = {GPU_GUIDE, MACHINE_GUIDE},
};

static const Rule rule_custom_machine = {
    .id = "gke-custom-machine",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A custom machine has a valid shape",
    .reason = "A G2 has the vCPU count of a standard size, and an N1 has 1 or an even number. RAM "
              "is a multiple of 256 MiB, within a range that depends on the vCPUs; on N1, the "
              "suffix `-ext` removes the maximum.",
    .sources =
        {MACHINE_GUIDE,
         "https://cloud.google.com/compute/docs/samples/compute-custom-machine-type-helper-class"},
};

static void resolve_machine(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const char *name = GET_FIELD(check, MACHINE).string;
  state->machine = catalog_find_gke_machine(check->catalog, name);
  if (!state->machine &&
      catalog_parse_gke_custom_machine(check->catalog, name, &state->custom_machine))
    state->machine = &state->custom_machine;
}

/* Unknown accelerators may resolve to none, in which case any machine and image are valid. */
static void skip_checks_if_gpu_optional(PoolCheckContext *check) {
  const FieldSet unknown_fields = check->pool->unknown_fields,
                 type_and_count = FIELD(GPU) | FIELD(COUNT);
  bool may_have_no_gpu = check->pool->accelerators
                             ? (unknown_fields & type_and_count) == type_and_count
                             : (unknown_fields & FIELD(ACCELERATORS)) != 0;
  if (may_have_no_gpu && !gke_get_built_in_gpu(check))
    pool_check_invalidate_fields(check,
                                 FIELD(MACHINE) | FIELD(IMAGE) | FIELD(SCOPES) | FIELD(VERSION));
}

static bool supports_requested_partition(const PoolCheckContext *check,
                                         const GkeAccelerator *gpu_type) {
  const char *partition_size = GET_FIELD(check, PARTITION).string;
  return !partition_size || gke_find_partition(gpu_type->base_type, partition_size);
}

/* Returns whether the count and the partition size match the machine's built-in GPU, but not the
 * specified one. */
static bool is_gpu_type_likely_wrong(const PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  const GkeAccelerator *built_in_gpu = gke_get_built_in_gpu(check);
  if (!built_in_gpu || !supports_requested_partition(check, built_in_gpu)) return false;
  if (!IS_SET(check, COUNT)) return !supports_requested_partition(check, state->gpu_type);
  return GET_FIELD(check, COUNT).integer == state->machine->gpu_count &&
         !(supports_requested_partition(check, state->gpu_type) &&
           gke_get_available_gpu_counts(check, state->gpu_type) &
               gpu_count_set_make(state->machine->gpu_count));
}

static void reject_machine_mismatch(PoolCheckContext *check, const char *machine_name) {
  GkeCheckState *state = gke_get_check_state(check);
  const GkeAccelerator *built_in_gpu = gke_get_built_in_gpu(check);
  bool is_type_wrong = is_gpu_type_likely_wrong(check);
  REPORT_INVALID(check, rule_gke_machine_mismatch, is_type_wrong ? FIELD_GPU : FIELD_MACHINE,
                 "%s does not attach to %s", state->gpu_type ? state->gpu_type->id : "a GPU",
                 machine_name);
  if (is_type_wrong) {
    ADD_HINT(check, "use %s, which %s has", built_in_gpu->id, machine_name);
    state->gpu_type = built_in_gpu;
    return;
  }
  /* If the machine has another GPU, a fix would have to choose between two chips. */
  if (built_in_gpu) {
    ADD_HINT(check, "%s; %s has %s", gke_format_machine_hint(check), machine_name,
             built_in_gpu->id);
  } else {
    ADD_HINT(check, "%s", gke_format_machine_hint(check));
    const GkeMachine *machine = gke_find_suggested_machine(check);
    if (machine) pool_check_propose_string(check, FIELD_MACHINE, machine->id, FIX_UNSAFE);
  }
  state->machine = nullptr;
}

static void reject_default_machine(PoolCheckContext *check) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  const char *default_machine = gke_get_check_state(check)->limits->default_machine;
  Finding *finding = REPORT_INVALID(
      check, rule_default_machine, FIELD_MACHINE,
      "the pool has no machine type, and the default, %s, supports no GPU", default_machine);
  if (!gpu_type || gke_gpu_is_attachable(gpu_type)) finding->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "%s", gke_format_machine_hint(check));
}

static bool is_in_non_gpu_series(const PoolCheckContext *check, const char *machine_name) {
  LIST_FOREACH (Name, series, gke_get_check_state(check)->limits->non_gpu_series)
    if (gke_machine_is_in_family(machine_name, *series)) return true;
  return false;
}

static const char *suggest_machine_name(const PoolCheckContext *check, const char *name) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  FuzzyMatcher matcher = {.query = name};
  int vcpus = gke_get_requested_vcpus(check);
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(check->catalog))
    if (machine->vcpus == vcpus && (!gpu_type || gke_machine_supports_gpu(machine, gpu_type)) &&
        !(check->pool->is_cpu_only && machine->built_in_accelerator))
      fuzzy_matcher_add_candidate(&matcher, machine->id);
  return fuzzy_matcher_get_match(&matcher);
}

/* A machine of another series may have another chip, so that suggestion gets no fix. */
static void propose_machine_name(PoolCheckContext *check, const char *name,
                                 const char *suggestion) {
  if (suggestion && !strncasecmp(name, suggestion, strcspn(suggestion, "-")))
    pool_check_propose_name(check, FIELD_MACHINE, suggestion);
}

static void reject_unknown_machine(PoolCheckContext *check, const char *name) {
  const char *suggestion = suggest_machine_name(check, name);
  /* A GPU that is not in the catalog may belong to a machine that is not in it either. */
  if (!suggestion && !gke_get_check_state(check)->gpu_type && IS_SET(check, GPU)) {
    pool_check_invalidate_fields(check, FIELD(MACHINE));
    return;
  }
  REPORT_INVALID(check, rule_unknown_machine, FIELD_MACHINE, "GKE has no GPU machine type %s",
                 string_quote(check->arena, name));
  pool_check_add_catalog_hint(
      check, suggestion ? string_format(check->arena, "the closest match is %s", suggestion)
                        : gke_format_machine_hint(check));
  propose_machine_name(check, name, suggestion);
}

enum { RAM_GRANULARITY_MIB = 256 };

/* `min_mib` and `max_mib` need not be multiples of RAM_GRANULARITY_MIB. */
static bool check_custom_ram(PoolCheckContext *check, int64_t min_mib, int64_t max_mib) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  if (machine->ram_mib >= min_mib && machine->ram_mib <= max_mib &&
      machine->ram_mib % RAM_GRANULARITY_MIB == 0)
    return true;
  REPORT(check, rule_custom_machine, FIELD_MACHINE,
         "a custom %s machine with %d vCPU%s cannot have %d MiB of RAM", machine->series->id,
         machine->vcpus, get_plural_suffix(machine->vcpus), machine->ram_mib);
  min_mib = (min_mib + RAM_GRANULARITY_MIB - 1) / RAM_GRANULARITY_MIB * RAM_GRANULARITY_MIB;
  if (max_mib == INT64_MAX)
    ADD_HINT(check, "use %" PRId64 " MiB or more, in steps of %d", min_mib, RAM_GRANULARITY_MIB);
  else
    ADD_HINT(check, "use from %" PRId64 " to %" PRId64 " MiB, in steps of %d", min_mib,
             max_mib - max_mib % RAM_GRANULARITY_MIB, RAM_GRANULARITY_MIB);
  return false;
}

/* Extended memory is limited only by the maximum RAM for the GPUs. */
static void check_attachable_custom_shape(PoolCheckContext *check) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  const GkeSeries *series = machine->series;
  int64_t vcpus = machine->vcpus;
  bool has_ram_limit = series->max_ram_mib_per_vcpu && !string_ends_with(machine->id, "-ext");
  if (vcpus > 1 && vcpus % 2) {
    REPORT_INVALID(check, rule_custom_machine, FIELD_MACHINE, "no %s machine has %d vCPUs",
                   series->id, machine->vcpus);
    ADD_HINT(check, "use 1 or an even number of vCPUs");
  } else if (!check_custom_ram(check, vcpus * series->min_ram_mib_per_vcpu,
                               has_ram_limit ? vcpus * series->max_ram_mib_per_vcpu : INT64_MAX)) {
    pool_check_invalidate_fields(check, FIELD(MACHINE));
  }
}

static void check_built_in_custom_shape(PoolCheckContext *check) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  if (!machine->built_in_accelerator) {
    StringList vcpu_counts = {};
    LIST_FOREACH (GkeMachine, predefined_machine, catalog_get_gke_machines(check->catalog))
      if (predefined_machine->series == machine->series)
        string_list_add_unique(check->arena, &vcpu_counts,
                               integer_format(check->arena, predefined_machine->vcpus));
    REPORT_INVALID(check, rule_custom_machine, FIELD_MACHINE, "no %s machine has %d vCPUs",
                   machine->series->id, machine->vcpus);
    ADD_HINT(check, "the valid vCPU counts are %s",
             string_list_format_series(check->arena, &vcpu_counts, "or"));
    gke_get_check_state(check)->machine = nullptr;
  } else {
    check_custom_ram(check, machine->min_custom_ram_mib, machine->max_custom_ram_mib);
  }
}

static void check_machine(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const char *machine_name = GET_FIELD(check, MACHINE).string;
  if (!machine_name && state->machine) { /* The machine was selected for an earlier accelerator. */
    if (state->gpu_type && !gke_machine_supports_gpu(state->machine, state->gpu_type))
      reject_machine_mismatch(check, state->machine->id);
  } else if (!machine_name) {
    if (!check->pool->should_select_machine && !check->pool->is_standalone_accelerator)
      reject_default_machine(check);
  } else if (!state->machine && is_in_non_gpu_series(check, machine_name)) {
    reject_machine_mismatch(check, machine_name);
  } else if (!state->machine) {
    reject_unknown_machine(check, machine_name);
  } else {
    if (state->machine == &state->custom_machine && !state->custom_machine.series->can_attach_gpus)
      check_built_in_custom_shape(check);
    if (state->machine && state->gpu_type &&
        !gke_machine_supports_gpu(state->machine, state->gpu_type))
      reject_machine_mismatch(check, machine_name);
    if (state->machine == &state->custom_machine && state->custom_machine.series->can_attach_gpus)
      check_attachable_custom_shape(check);
  }
}

/* A pool without GPUs */

static void reject_machine_selectors(PoolCheckContext *check) {
  FIELD_SET_FOREACH (id, FIELD(MACHINE_FAMILY) | FIELD(VCPUS_MIN) | FIELD(RAM_MIN)) {
    if (pool_check_get_field(check, id)->state == STATE_ABSENT) continue;
    REPORT_INVALID(check, rule_conflicting_keys, id,
                   "the %s selects among machines with GPUs, but the pool has gpu = false",
                   pool_get_field_info(check->pool, id)->display_name);
    ADD_HINT(check, "set machine in place of machine_family, min_vcpus and min_ram_mib");
    return;
  }
}

static void reject_unknown_cpu_machine(PoolCheckContext *check, const char *name) {
  const char *suggestion = suggest_machine_name(check, name);
  Finding *finding =
      REPORT_INVALID(check, rule_unknown_machine, FIELD_MACHINE,
                     "the catalog has no machine type %s", string_quote(check->arena, name));
  /* The catalog has every size of the series that it describes, but not every series. */
  finding->severity = ACCEL_SEVERITY_WARNING;
  LIST_FOREACH (GkeSeries, series, catalog_get_gke_series(check->catalog))
    if (gke_machine_is_in_family(name, series->id)) finding->severity = ACCEL_SEVERITY_ERROR;
  pool_check_add_catalog_hint(
      check, suggestion ? string_format(check->arena, "the closest match is %s", suggestion)
                        : "check the names of its series and size");
  propose_machine_name(check, name, suggestion);
}

/* The default machine type exists, but the catalog lacks the features that it supports. */
static void report_unchecked_default_machine(PoolCheckContext *check) {
  constexpr FieldSet feature_fields = FIELD(DISK_TYPE) | FIELD(PLACEMENT_TYPE) |
                                      FIELD(SCSI_SSD_COUNT) | FIELD(EPHEMERAL_SSD_COUNT) |
                                      FIELD(BLOCK_SSD_COUNT) | FIELD(BETA_SSD_COUNT);
  FIELD_SET_FOREACH (id, feature_fields) {
    if (!field_is_set(pool_check_get_field(check, id))) continue;
    pool_check_report_unchecked_machine(check, FIELD_MACHINE, "the machine type");
    return;
  }
}

static void check_cpu_machine(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const char *name = GET_FIELD(check, MACHINE).string;
  *ARRAY_PUSH(check->arena, &check->capacity->cpu_machine_names) =
      name ? name : state->limits->default_machine;
  if (!name) {
    report_unchecked_default_machine(check);
  } else if (gke_machine_implies_gpus(check->catalog, name)) {
    const GkeAccelerator *gpu_type = gke_get_built_in_gpu(check);
    REPORT_INVALID(check, rule_gke_machine_mismatch, FIELD_MACHINE,
                   "%s is of a series with built-in GPUs, but the pool has gpu = false",
                   string_quote(check->arena, name));
    ADD_HINT(check, "use a machine type without GPUs, or set gpu%s%s", gpu_type ? " to " : "",
             gpu_type ? gpu_type->id : "");
    check->capacity->gpus_per_machine = (accel_range){-1, -1};
    state->machine = nullptr;
  } else if (state->machine == &state->custom_machine) {
    check_attachable_custom_shape(check);
  } else if (is_in_non_gpu_series(check, name)) {
    pool_check_report_unchecked_machine(check, FIELD_MACHINE, "the machine type");
  } else if (!state->machine) {
    reject_unknown_cpu_machine(check, name);
  }
}

const RuleGroup gke_machine_rules = {
    .rules = RULE_LIST(&rule_unknown_machine, &rule_default_machine, &rule_gke_machine_mismatch,
                       &rule_custom_machine),
    .steps_by_stage[GKE_STAGE_SETUP] =
        CHECK_STEPS({resolve_machine, FIELD(MACHINE)}, {skip_checks_if_gpu_optional, 0}),
    .steps_by_stage[GKE_STAGE_ACCELERATOR] = CHECK_STEPS({check_machine, FIELD(MACHINE)}),
    .steps_by_stage[GKE_STAGE_CPU_ONLY] =
        CHECK_STEPS({reject_machine_selectors, FIELD(ACCELERATORS)},
                    {check_cpu_machine, FIELD(ACCELERATORS) | FIELD(MACHINE)}),
};
