/* Checks the restrictions on a machine with a fraction of a GPU. */
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/machine_search.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_fractional_gpu = {
    .id = "gke-fractional-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A fractional GPU is not partitioned, shared or used with Ubuntu",
    .reason = "The G4 sizes with a fractional GPU do not support partitions, time-sharing, MPS or "
              "Ubuntu.",
    .sources = {GPU_GUIDE, MIG_GUIDE, TIME_SHARING_GUIDE, MPS_GUIDE},
};

bool gke_check_gpu_is_divisible(PoolCheckContext *check, FieldId field_id, const char *operation) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  if (!machine || !machine->fraction_denominator) return true;
  REPORT_INVALID(check, rule_fractional_gpu, field_id, "%s has 1/%d of a GPU, which cannot be %s",
                 machine->id, machine->fraction_denominator, operation);
  ADD_HINT(check, "remove the %s, or use a whole GPU: %s",
           field_id == FIELD_PARTITION ? "partition size" : "sharing",
           gke_format_machine_hint(check));
  return false;
}

static void check_image_support(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  if (!state->machine || !state->machine->fraction_denominator ||
      state->image->supports_fractional_gpus)
    return;
  REPORT_INVALID(check, rule_fractional_gpu, FIELD_IMAGE,
                 "%s has a fraction of a GPU, which %s does not support", state->machine->id,
                 state->image->id);
  ADD_HINT(check, "use %s", state->limits->default_image);
  pool_check_propose_string(check, FIELD_IMAGE, state->limits->default_image, FIX_UNSAFE);
  state->image = nullptr;
}

const RuleGroup gke_fraction_rules = {
    .rules = RULE_LIST(&rule_fractional_gpu),
    .steps_by_stage[GKE_STAGE_SETUP] = CHECK_STEPS({check_image_support, FIELD(IMAGE)}),
};
