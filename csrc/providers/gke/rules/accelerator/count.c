/* Checks the number of GPUs per machine. */
#include <inttypes.h>

#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/machine_search.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_gpu_count = {
    .id = "gke-gpu-count",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "At least one machine supports the GPU count",
    .reason = "Each type supports only a few counts, such as 1, 2 or 4 for the T4. In the API an "
              "omitted count is 0.",
    .sources = {MACHINE_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_machine_gpu_count = {
    .id = "gke-machine-count",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The count equals the machine's number of GPUs",
    .reason =
        "A and G machines have a fixed number of GPUs, which does not always grow with their size: "
        "g2-standard-24 has two, and g2-standard-32 one. A fraction of a GPU counts as 1.",
    .sources = {GPU_GUIDE, AUTOSCALER_SOURCE},
};

/* A definition defaults to one GPU; if GKE selects the machine, the default is the smallest
 * available count. */
static int64_t get_default_gpu_count(const PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  if (gke_get_built_in_gpu(check)) return state->machine->gpu_count;
  if (check->pool->accepts_chip_ids || !state->gpu_type) return 1;
  return gpu_count_set_find_nearest(gke_get_available_gpu_counts(check, state->gpu_type), 1);
}

static void add_count_hint(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  if (gke_get_built_in_gpu(check))
    ADD_HINT(check, "set the count to %d, which %s has", state->machine->gpu_count,
             state->machine->id);
  else if (state->gpu_type)
    ADD_HINT(
        check, "set the count to %s",
        gpu_count_set_format(check->arena, gke_get_available_gpu_counts(check, state->gpu_type)));
  else
    ADD_HINT(check, "set the count to 1 or more");
}

static void reject_gpu_count_mismatch(PoolCheckContext *check, int64_t gpu_count) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  GpuCountSet available_counts = gke_get_available_gpu_counts(check, machine->built_in_accelerator);
  if (machine->fraction_denominator)
    REPORT_INVALID(check, rule_machine_gpu_count, FIELD_COUNT,
                   "%s has 1/%d of a GPU, which is written as a count of 1, not %" PRId64,
                   machine->id, machine->fraction_denominator, gpu_count);
  else
    REPORT_INVALID(check, rule_machine_gpu_count, FIELD_COUNT, "%s has %d GPU%s, not %" PRId64,
                   machine->id, machine->gpu_count, get_plural_suffix(machine->gpu_count),
                   gpu_count);
  if (gpu_type && available_counts & gpu_count_set_make(gpu_count))
    ADD_HINT(check, "%s; or set the count to %d", gke_format_machine_hint(check),
             machine->gpu_count);
  else
    ADD_HINT(check, "set the count to %d; machines have %s x %s", machine->gpu_count,
             gpu_count_set_format(check->arena, available_counts),
             machine->built_in_accelerator->id);
  pool_check_propose_integer(check, FIELD_COUNT, machine->gpu_count);
}

static bool is_count_available(const PoolCheckContext *check, int64_t gpu_count) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  return gke_find_attachment_limits(gpu_type, gpu_count) ||
         gke_get_available_gpu_counts(check, gpu_type) & gpu_count_set_make(gpu_count);
}

/* Returns whether the error on a machine such as a2-highgpu-3g already covers `gpu_count`. */
static bool is_count_in_rejected_machine(PoolCheckContext *check, int64_t gpu_count) {
  const char *name = check->pool->fields[FIELD_MACHINE].string;
  return name && !gke_get_check_state(check)->machine &&
         string_ends_with(name, string_format(check->arena, "-%" PRId64 "g", gpu_count));
}

static void check_gpu_count(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  bool is_explicit = IS_SET(check, COUNT);
  bool uses_default =
      !is_explicit && (check->pool->should_select_machine || !check->pool->accelerators);
  if (uses_default && !pool_check_can_use_fields(check, FIELD(MACHINE))) {
    pool_check_invalidate_fields(check, FIELD(COUNT)); /* The default depends on the machine. */
    return;
  }
  int64_t gpu_count = uses_default ? get_default_gpu_count(check) : GET_FIELD(check, COUNT).integer;
  bool has_built_in_gpu = gke_get_built_in_gpu(check);
  if (gpu_count < 1) {
    if (is_explicit)
      REPORT_INVALID(check, rule_gpu_count, FIELD_COUNT, "a machine cannot have %" PRId64 " GPUs",
                     gpu_count);
    else
      REPORT_INVALID(check, rule_gpu_count, FIELD_COUNT, "the accelerator has no GPU count");
    add_count_hint(check);
    if (has_built_in_gpu) pool_check_propose_integer(check, FIELD_COUNT, state->machine->gpu_count);
  } else if (has_built_in_gpu && gpu_count != state->machine->gpu_count) {
    reject_gpu_count_mismatch(check, gpu_count);
  } else if (!has_built_in_gpu && state->gpu_type && !is_count_available(check, gpu_count)) {
    if (is_count_in_rejected_machine(check, gpu_count)) {
      pool_check_invalidate_fields(check, FIELD(COUNT));
      return;
    }
    REPORT_INVALID(check, rule_gpu_count, FIELD_COUNT, "no machine has %" PRId64 " x %s%s",
                   gpu_count, state->gpu_type->id,
                   uses_default ? ", and the default count is 1" : "");
    add_count_hint(check);
    int closest_count =
        gpu_count_set_find_nearest(gke_get_available_gpu_counts(check, state->gpu_type), gpu_count);
    if (closest_count) pool_check_propose_integer(check, FIELD_COUNT, closest_count);
  } else {
    state->gpu_count = state->gpu_type || gpu_count_set_make(gpu_count) ? (int)gpu_count : 0;
  }
}

const RuleGroup gke_count_rules = {
    .rules = RULE_LIST(&rule_gpu_count, &rule_machine_gpu_count),
    .steps_by_stage[GKE_STAGE_ACCELERATOR] = CHECK_STEPS({check_gpu_count, FIELD(COUNT)}),
};
