/* Checks the machine's size against the GPU count, or selects a machine if the pool names none. */
#include <inttypes.h>
#include <limits.h>

#include "base/number.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/machine_search.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_machine_too_large = {
    .id = "gke-machine-too-large",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "An N1 machine is within its GPUs' limits",
    .reason = "Each count of an attached GPU has a maximum number of vCPUs and a maximum RAM. A "
              "limit that differs by zone, or has only a secondary source, gives a warning.",
    .sources = {MACHINE_GUIDE, AUTOSCALER_SOURCE},
};

static const Rule rule_minimum_size = {
    .id = "gke-minimum-size",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A machine with the GPUs has the minimum vCPUs and RAM",
    .reason = "Kubernetes accepts a ComputeClass priority whose minCores or minMemoryGb exceeds "
              "every machine with its GPUs, but it never provisions a node. This is a warning if "
              "a custom N1 machine, or one that only some zones allow, is large enough.",
    .sources = {MACHINE_GUIDE, "GoogleCloudPlatform/cluster-autoscaler: gpu_misconfigured.go"},
};

static void add_smaller_machine_hint(PoolCheckContext *check,
                                     const GkeAttachmentLimits *attachment) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  const char *size_suffix = strrchr(machine->id, '-');
  const char *family = size_suffix ? string_copy_slice(check->arena, machine->id,
                                                       (size_t)(size_suffix - machine->id))
                                   : nullptr;
  const GkeMachine *smaller_machine =
      gke_find_closest_machine(check, attachment->gpu_count, machine->vcpus, family);
  if (!smaller_machine)
    smaller_machine =
        gke_find_closest_machine(check, attachment->gpu_count, machine->vcpus, nullptr);
  const char *smaller_machine_name = smaller_machine ? smaller_machine->id : "a smaller machine";
  LIST_FOREACH (GkeAttachmentLimits, other_attachment,
                gke_get_check_state(check)->gpu_type->base_type->attachments) {
    if (!gke_machine_fits_in_all_zones(machine, other_attachment)) continue;
    ADD_HINT(check, "use %s, or attach %d GPUs", smaller_machine_name, other_attachment->gpu_count);
    return;
  }
  ADD_HINT(check, "use %s", smaller_machine_name);
  if (smaller_machine)
    pool_check_propose_string(check, FIELD_MACHINE, smaller_machine->id, FIX_UNSAFE);
}

static void check_machine_size(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  const GkeMachine *machine = state->machine;
  const GkeAttachmentLimits *attachment =
      gke_find_attachment_limits(state->gpu_type, state->gpu_count);
  if (!machine || !attachment || gke_machine_fits_in_all_zones(machine, attachment)) return;
  Finding *finding;
  bool exceeds_max_vcpus = machine->vcpus > attachment->max_vcpus;
  if (exceeds_max_vcpus || machine->ram_mib <= attachment->max_ram_mib) {
    finding = REPORT(check, rule_machine_too_large, FIELD_MACHINE,
                     "%s has %d vCPUs, and %d x %s allows at most %d vCPUs%s", machine->id,
                     machine->vcpus, state->gpu_count, state->gpu_type->id,
                     exceeds_max_vcpus ? attachment->max_vcpus : attachment->max_undisputed_vcpus,
                     exceeds_max_vcpus ? "" : " in some zones");
    if (!exceeds_max_vcpus) finding->severity = ACCEL_SEVERITY_WARNING;
  } else {
    finding = REPORT(check, rule_machine_too_large, FIELD_MACHINE,
                     "%s has %s of RAM, and %d x %s allows at most %s", machine->id,
                     size_format(check->arena, machine->ram_mib * MIB), state->gpu_count,
                     state->gpu_type->id, size_format(check->arena, attachment->max_ram_mib * MIB));
    if (attachment->ram_uncertainty) finding->severity = ACCEL_SEVERITY_WARNING;
  }
  add_smaller_machine_hint(check, attachment);
}

/* Replaces the selected machine with the smallest that has the pool's minimum vCPUs and RAM. */
static void apply_minimum_size(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const int64_t min_vcpus = GET_FIELD(check, VCPUS_MIN).integer,
                min_ram_mib = GET_FIELD(check, RAM_MIN).integer;
  if (!state->machine ||
      (state->machine->vcpus >= min_vcpus && state->machine->ram_mib >= min_ram_mib))
    return;
  if (IS_SET(check, MACHINE)) {
    REPORT(check, rule_minimum_size, FIELD_MACHINE,
           "%s has fewer vCPUs or less RAM than the pool's minimum", state->machine->id);
    ADD_HINT(check, "omit the machine type or the minimum");
    return;
  }
  const char *family = GET_FIELD(check, MACHINE_FAMILY).string;
  state->machine =
      gke_find_closest_machine_with_ram(check, state->gpu_count, min_vcpus, min_ram_mib, family);
  if (state->machine && state->machine->vcpus >= min_vcpus) return;
  const GkeMachine *largest = gke_find_closest_machine(check, state->gpu_count, INT_MAX, family);
  const bool lacks_vcpus = state->machine || largest->vcpus < min_vcpus;
  state->machine = nullptr;
  Finding *finding =
      REPORT_INVALID(check, rule_minimum_size, lacks_vcpus ? FIELD_VCPUS_MIN : FIELD_RAM_MIN,
                     "no predefined machine with %d x %s has %" PRId64 " %s", state->gpu_count,
                     state->gpu_type->id, lacks_vcpus ? min_vcpus : min_ram_mib / MIB_PER_GIB,
                     lacks_vcpus ? "vCPUs" : "GiB of RAM");
  const GkeAttachmentLimits *attachment =
      gke_find_attachment_limits(state->gpu_type, state->gpu_count);
  if (attachment && min_vcpus <= attachment->max_vcpus &&
      (min_ram_mib <= attachment->max_ram_mib || attachment->ram_uncertainty))
    finding->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check,
           "the most vCPUs are in %s, which has %d and %s of RAM; lower the minimum, or request "
           "more GPUs",
           largest->id, largest->vcpus, size_format(check->arena, largest->ram_mib * MIB));
}

static void select_machine(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  if (state->machine) return;
  const char *family = GET_FIELD(check, MACHINE_FAMILY).string;
  state->machine = gke_find_closest_machine(check, state->gpu_count, 0, family);
  if (state->machine || !family) return;
  REPORT_INVALID(check, rule_gke_machine_mismatch, FIELD_MACHINE_FAMILY,
                 "no machine of the family %s has %d x %s", string_quote(check->arena, family),
                 state->gpu_count, state->gpu_type->id);
  ADD_HINT(check, "%s", gke_format_machine_hint(check));
}

const RuleGroup gke_machine_size_rules = {
    .rules = RULE_LIST(&rule_machine_too_large, &rule_minimum_size),
    .steps_by_stage[GKE_STAGE_ACCELERATOR] = CHECK_STEPS(
        {check_machine_size, FIELD(GPU) | FIELD(MACHINE)},
        {select_machine, FIELD(GPU) | FIELD(COUNT) | FIELD(MACHINE) | FIELD(MACHINE_FAMILY)},
        {apply_minimum_size,
         FIELD(GPU) | FIELD(COUNT) | FIELD(MACHINE) | FIELD(VCPUS_MIN) | FIELD(RAM_MIN)}),
};
