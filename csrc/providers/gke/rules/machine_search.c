#include "providers/gke/rules/machine_search.h"

#include "base/number.h"
#include "providers/gke/rules/checks.h"

bool gke_gpu_is_attachable(const GkeAccelerator *gpu_type) {
  return gpu_type->base_type->attachments.count > 0;
}

bool gke_machine_supports_gpu(const GkeMachine *machine, const GkeAccelerator *gpu_type) {
  return gke_gpu_is_attachable(gpu_type) ? machine->series->can_attach_gpus
                                         : machine->built_in_accelerator == gpu_type->base_type;
}

bool gke_machine_is_in_family(const char *machine_name, const char *family) {
  const char *rest = string_strip_prefix(machine_name, family);
  return rest && *rest == '-';
}

static int get_guaranteed_vcpus(const GkeAttachmentLimits *attachment) {
  return attachment->max_undisputed_vcpus ? attachment->max_undisputed_vcpus
                                          : attachment->max_vcpus;
}

bool gke_machine_fits_in_all_zones(const GkeMachine *machine,
                                   const GkeAttachmentLimits *attachment) {
  return machine->vcpus <= get_guaranteed_vcpus(attachment) &&
         machine->ram_mib <= attachment->max_ram_mib;
}

bool gke_machine_has_whole_gpus(const GkeMachine *machine, const GkeAccelerator *gpu_type,
                                int gpu_count) {
  const GkeAttachmentLimits *attachment = gke_find_attachment_limits(gpu_type, gpu_count);
  if (attachment)
    return machine->series->can_attach_gpus && gke_machine_fits_in_all_zones(machine, attachment);
  return machine->built_in_accelerator == gpu_type->base_type && machine->gpu_count == gpu_count &&
         !machine->fraction_denominator;
}

GpuCountSet gke_get_available_gpu_counts(const PoolCheckContext *check,
                                         const GkeAccelerator *gpu_type) {
  GpuCountSet gpu_counts = 0;
  LIST_FOREACH (GkeAttachmentLimits, attachment, gpu_type->base_type->attachments)
    gpu_counts |= gpu_count_set_make(attachment->gpu_count);
  if (gpu_counts) return gpu_counts;
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(check->catalog))
    if (gke_machine_supports_gpu(machine, gpu_type))
      gpu_counts |= gpu_count_set_make(machine->gpu_count);
  return gpu_counts;
}

static bool is_closer_in_size(const GkeMachine *machine, const GkeMachine *best_machine,
                              int64_t vcpus) {
  if (!best_machine) return true;
  if (best_machine->vcpus < vcpus) return machine->vcpus > best_machine->vcpus;
  return machine->vcpus >= vcpus && machine->vcpus < best_machine->vcpus;
}

const GkeMachine *gke_find_closest_machine_with_ram(const PoolCheckContext *check, int gpu_count,
                                                    int64_t vcpus, int64_t min_ram_mib,
                                                    const char *family) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  const GkeMachine *best_machine = nullptr;
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(check->catalog)) {
    if (machine->ram_mib < min_ram_mib) continue;
    if (gke_machine_has_whole_gpus(machine, gpu_type, gpu_count) &&
        (!family || gke_machine_is_in_family(machine->id, family)) &&
        is_closer_in_size(machine, best_machine, vcpus))
      best_machine = machine;
  }
  return best_machine;
}

const GkeMachine *gke_find_closest_machine(const PoolCheckContext *check, int gpu_count, int vcpus,
                                           const char *family) {
  return gke_find_closest_machine_with_ram(check, gpu_count, vcpus, 0, family);
}

int gke_get_requested_vcpus(const PoolCheckContext *check) {
  if (gke_get_check_state(check)->machine) return gke_get_check_state(check)->machine->vcpus;
  for (const char *cursor = GET_FIELD(check, MACHINE).string;
       cursor && (cursor = strchr(cursor, '-'));) {
    int64_t vcpus;
    cursor++;
    if (integer_read_digits(&cursor, &vcpus) && vcpus <= INT16_MAX && (!*cursor || *cursor == '-'))
      return (int)vcpus;
  }
  return 2; /* The vCPU count of the shared-core machine types, including the default type. */
}

/* Requires a GPU type. */
static int find_suggested_gpu_count(const PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  int64_t requested_count = GET_FIELD(check, COUNT).integer;
  if (!requested_count && gke_get_built_in_gpu(check)) requested_count = state->machine->gpu_count;
  return gpu_count_set_find_nearest(gke_get_available_gpu_counts(check, state->gpu_type),
                                    requested_count);
}

const GkeMachine *gke_find_suggested_machine(const PoolCheckContext *check) {
  if (!gke_get_check_state(check)->gpu_type) return nullptr;
  return gke_find_closest_machine(check, find_suggested_gpu_count(check),
                                  gke_get_requested_vcpus(check), nullptr);
}

const char *gke_format_machine_hint(const PoolCheckContext *check) {
  const GkeAccelerator *gpu_type = gke_get_check_state(check)->gpu_type;
  if (!gpu_type) return "GPUs need an N1 machine, or one of the A and G series";
  const GkeMachine *machine = gke_find_suggested_machine(check);
  if (!machine)
    return string_format(check->arena, "the catalog has no machine for %s", gpu_type->id);
  return string_format(check->arena, "%d x %s %s %s", find_suggested_gpu_count(check), gpu_type->id,
                       gke_gpu_is_attachable(gpu_type) ? "attaches to" : "is available as",
                       machine->id);
}
