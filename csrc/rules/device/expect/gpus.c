#include <inttypes.h>

#include "base/caller.h"
#include "base/number.h"
#include "catalog/chips.h"
#include "rules/device/expect/expectation.h"
#include "rules/fit/provider_fit.h"

/* Chip */

static void compare_declared_memory(const ExpectationContext *context) {
  int64_t declared_mib = context->capacity->declared_gpu_memory_mib;
  for (size_t i = 0; i < context->gpus.count; i++) {
    const int64_t *attributes = context->gpus.items[i]->attributes;
    int64_t actual_bytes = attributes[DEVICE_BOARD_MEMORY_BYTES];
    if (actual_bytes == UNREPORTED || actual_bytes / MIB >= declared_mib) continue;
    findings_add(context->findings, &rule_expect_chip,
                 expectation_get_field_location(context, FIELD_GPU_MEMORY_MIN),
                 "the %s declares %" PRId64 " MiB per GPU, but the machine has a GPU with %s",
                 context->pool->provider->pool_noun, declared_mib,
                 size_format(context->arena, actual_bytes));
    return;
  }
}

static const char *describe_chip(Arena *arena, const Device *gpu) {
  if (!gpu->chip_id) return gpu->name ? string_quote(arena, gpu->name) : gpu->pci_id;
  return gpu->name ? string_format(arena, "%s (%s)", gpu->chip_id, gpu->name) : gpu->chip_id;
}

/* A vGPU is also its board; compare_vgpu_fraction then compares the size. */
static bool includes_expected_chip(const ChipMatches *matches, const StringList *expected_chips) {
  for (size_t i = 0; i < matches->count; i++)
    if (string_list_contains(expected_chips, matches->items[i]->id) ||
        string_list_contains(expected_chips, matches->items[i]->board_id))
      return true;
  return false;
}

void expectation_compare_chips(const ExpectationContext *context) {
  StringList expected_chips = {}, unexpected_chips = {};
  const char *unchecked_reason = nullptr;
  bool has_unknown_chip = false;
  LIST_FOREACH (Machine, machine, context->capacity->machines)
    string_list_add_unique(context->arena, &expected_chips, machine->chip_id);
  if (!expected_chips.count) {
    expectation_report_unchecked(context, "chip", "the pool does not determine it");
    compare_declared_memory(context);
    return;
  }
  for (size_t i = 0; i < context->gpus.count; i++) {
    const Device *gpu = context->gpus.items[i];
    const ChipMatches matches = device_match_chips(context->arena, context->catalog, gpu);
    if (includes_expected_chip(&matches, &expected_chips)) {
      if (matches.count > 1)
        unchecked_reason = string_format(context->arena, "a GPU could be %s",
                                         chip_matches_format(context->arena, &matches));
    } else if (!matches.count && (!gpu->name || device_has_truncated_name(gpu))) {
      unchecked_reason = "a GPU's name is missing or truncated";
    } else {
      string_list_add_unique(context->arena, &unexpected_chips, describe_chip(context->arena, gpu));
      has_unknown_chip |= !matches.count;
    }
  }
  if (unchecked_reason) expectation_report_unchecked(context, "chip", unchecked_reason);
  if (!unexpected_chips.count) return;
  findings_add(context->findings, &rule_expect_chip,
               expectation_get_field_location(context, FIELD_GPU),
               "the pool's chip is %s, but the machine has %s",
               string_list_format_series(context->arena, &expected_chips, "or"),
               string_list_format_series(context->arena, &unexpected_chips, "and"));
  if (has_unknown_chip)
    findings_set_hint(context->findings, "if that is another name for the chip, add it with %s",
                      caller_format_option(context->arena, OPTION_CATALOG));
}

/* Count */

static const char *format_range(Arena *arena, accel_range range) {
  if (range.min == range.max) return integer_format(arena, range.min);
  if (range.max < 0) return string_format(arena, "%" PRId64 " or more", range.min);
  if (range.min < 0) return string_format(arena, "at most %" PRId64, range.max);
  return string_format(arena, "%" PRId64 " to %" PRId64, range.min, range.max);
}

/* Returns the expected GPU counts as text if `actual_count` is not one of them; otherwise nullptr.
 */
static const char *describe_count_mismatch(const ExpectationContext *context,
                                           int64_t actual_count) {
  accel_range expected_range = context->capacity->gpus_per_machine;
  StringList expected_counts = {};
  for (size_t i = 0; i < context->candidate_machines.count; i++)
    if (context->candidate_machines.items[i]->gpu_count)
      string_list_add_unique(
          context->arena, &expected_counts,
          integer_format(context->arena, context->candidate_machines.items[i]->gpu_count));
  if (expected_counts.count)
    return string_list_contains(&expected_counts, integer_format(context->arena, actual_count))
               ? nullptr
               : string_list_format_series(context->arena, &expected_counts, "or");
  if (expected_range.min < 0 && expected_range.max < 0)
    expectation_report_unchecked(context, "GPU count", "the pool does not determine it");
  bool is_in_range = actual_count >= expected_range.min &&
                     (expected_range.max < 0 || actual_count <= expected_range.max);
  return is_in_range ? nullptr : format_range(context->arena, expected_range);
}

void expectation_compare_gpu_count(const ExpectationContext *context) {
  const Snapshot *snapshot = context->snapshot;
  int64_t actual_count = (int64_t)context->gpus.count + snapshot->omitted_device_count;
  const int64_t max_count = context->capacity->gpus_per_machine.max;
  if (snapshot->is_device_list_partial && (max_count < 0 || actual_count <= max_count)) {
    expectation_report_unchecked(context, "GPU count", "the capture may not list every GPU");
    return;
  }
  const char *expected_text = describe_count_mismatch(context, actual_count);
  if (!expected_text) return;
  const Device *first_gpu = context->gpus.items[0];
  if (first_gpu->mig_profile && first_gpu->attributes[DEVICE_MIG_MODE] == UNREPORTED &&
      actual_count < context->capacity->gpus_per_machine.min) {
    expectation_report_unchecked(context, "GPU count", "with MIG on, CUDA does not list every GPU");
    return;
  }
  FieldId count_field = provider_get_fit(context->pool->provider)->count_field;
  findings_add(
      context->findings, &rule_expect_count, expectation_get_field_location(context, count_field),
      "the pool's GPU count is %s, but the machine has %" PRId64, expected_text, actual_count);
  if (snapshot->visible_devices && !snapshot->nvml_only_devices.count)
    findings_set_hint(context->findings, "CUDA_VISIBLE_DEVICES is set; unset it for a boot check");
}

/* Partition */

static const char *describe_mig_instances(Arena *arena, const Device *gpu) {
  StringList profiles = {}, descriptions = {};
  for (size_t i = 0; i < gpu->mig_instances.count; i++)
    if (gpu->mig_instances.items[i].profile)
      string_list_add_unique(arena, &profiles, gpu->mig_instances.items[i].profile);
  for (size_t profile_index = 0; profile_index < profiles.count; profile_index++) {
    size_t instance_count = 0;
    for (size_t i = 0; i < gpu->mig_instances.count; i++)
      instance_count +=
          string_equal(gpu->mig_instances.items[i].profile, profiles.items[profile_index]);
    string_list_add_unique(
        arena, &descriptions,
        string_format(arena, "%zu x %s", instance_count, profiles.items[profile_index]));
  }
  return descriptions.count ? string_list_format_series(arena, &descriptions, "and") : nullptr;
}

/* Returns the MIG layout of `gpu` if it differs from `expected_layout`; otherwise nullptr. Clears
 * `*was_compared` if the layout is not known. */
static const char *describe_mig_mismatch(const ExpectationContext *context, const Device *gpu,
                                         const char *expected_layout, bool *was_compared) {
  const char *profile = context->capacity->mig_profile;
  const char *actual_layout = describe_mig_instances(context->arena, gpu);
  bool is_mig_mode_reported = gpu->attributes[DEVICE_MIG_MODE] != UNREPORTED;
  bool may_omit_mig = context->snapshot->origin >= ORIGIN_NVIDIA_SMI;
  if (actual_layout) return string_equal(actual_layout, expected_layout) ? nullptr : actual_layout;
  if (gpu->mig_profile && !string_equal(gpu->mig_profile, profile)) return gpu->mig_profile;
  if (device_is_partitioned(gpu) && !profile) return "MIG mode on";
  if (!device_is_partitioned(gpu) && (is_mig_mode_reported || !may_omit_mig))
    return profile ? "MIG mode off" : nullptr;
  if (!may_omit_mig && !gpu->mig_profile && !gpu->mig_instances.count) return "no MIG instance";
  if (profile || catalog_find_mig_chip(context->catalog, gpu->chip_id)) *was_compared = false;
  return nullptr;
}

void expectation_compare_partitions(const ExpectationContext *context) {
  const Capacity *capacity = context->capacity;
  const char *expected_layout = nullptr;
  if (capacity->mig_profile)
    expected_layout = string_format(context->arena, "%d x %s", capacity->partitions_per_gpu,
                                    capacity->mig_profile);
  StringList unexpected_layouts = {};
  bool was_compared = true;
  for (size_t i = 0; i < context->gpus.count; i++) {
    const char *layout =
        describe_mig_mismatch(context, context->gpus.items[i], expected_layout, &was_compared);
    if (layout) string_list_add_unique(context->arena, &unexpected_layouts, layout);
  }
  if (unexpected_layouts.count)
    findings_add(context->findings, &rule_expect_partition,
                 expectation_get_field_location(context, FIELD_PARTITION),
                 "the pool has %s, but the machine has a GPU with %s",
                 expected_layout ? string_format(context->arena, "%s on each GPU", expected_layout)
                                 : "whole GPUs",
                 string_list_format_series(context->arena, &unexpected_layouts, "and one with"));
  else if (!was_compared)
    expectation_report_unchecked(context, "MIG layout", "only NVML lists a GPU's instances");
}

/* Returns the memory that the pool states for each GPU, apart from the catalog's, or 0. */
static int64_t get_stated_memory_mib(const ExpectationContext *context, const Machine *machine) {
  const Chip *chip = catalog_find_chip(context->catalog, machine->chip_id);
  if (!chip || chip->shares_system_memory || machine->fraction_denominator) return 0;
  if (context->capacity->reported_gpu_memory_mib) return context->capacity->reported_gpu_memory_mib;
  return chip->memory_gb ? 0 : (int64_t)machine->gpu_memory_gb * MIB_PER_GIB;
}

/* ECC and the driver reduce the reported total by less than 1/8. */
static void compare_stated_memory(const ExpectationContext *context, const char *chip_id,
                                  int64_t expected_mib) {
  bool was_compared = true;
  for (size_t i = 0; i < context->gpus.count; i++) {
    const Device *gpu = context->gpus.items[i];
    if (!string_equal(gpu->chip_id, chip_id) &&
        !(gpu->chip && string_equal(gpu->chip->id, chip_id)))
      continue;
    const int64_t actual_mib = gpu->attributes[DEVICE_MEMORY_BYTES] / MIB;
    if (actual_mib <= 0 || device_is_partitioned(gpu)) {
      was_compared = false;
    } else if (8 * imaxabs(actual_mib - expected_mib) > expected_mib) {
      findings_add(
          context->findings, &rule_expect_chip, expectation_get_field_location(context, FIELD_GPU),
          "the pool's %s has %" PRId64 " MiB, but the machine has one with %" PRId64 " MiB",
          chip_id, expected_mib, actual_mib);
      return;
    }
  }
  if (!was_compared)
    expectation_report_unchecked(context, "GPU memory", "the machine does not report it");
}

/* Compares the GPU's memory with the pool's fraction. A vGPU has 1/2, 1/4 or 1/8 of the memory,
 * minus a reserved part. */
static void compare_vgpu_fraction(const ExpectationContext *context) {
  const Device *gpu = context->gpus.items[0];
  const Chip *chip = catalog_find_chip(context->catalog, gpu->chip_id);
  int64_t actual_mib = gpu->attributes[DEVICE_MEMORY_BYTES] / MIB;
  if (!context->candidate_machines.count ||
      !string_equal(context->candidate_machines.items[0]->chip_id, gpu->chip_id) ||
      chip->shares_system_memory || device_is_partitioned(gpu))
    return;
  if (actual_mib <= 0 && gpu->chip->is_vgpu)
    actual_mib = (int64_t)gpu->chip->memory_gb * MIB_PER_GIB;
  if (!chip->usable_mib && gpu->chip->is_vgpu && chip != gpu->chip)
    expectation_report_unchecked(context, "vGPU's share",
                                 "the catalog lacks the size of the whole GPU");
  if (actual_mib <= 0 || !chip->usable_mib) return;
  StringList expected_fractions = {};
  for (size_t i = 0; i < context->candidate_machines.count; i++) {
    int denominator = context->candidate_machines.items[i]->fraction_denominator;
    int64_t expected_mib = chip->usable_mib / (denominator ? denominator : 1);
    if (4 * actual_mib > 3 * expected_mib && 2 * actual_mib < 3 * expected_mib) return;
    string_list_add_unique(context->arena, &expected_fractions,
                           denominator ? string_format(context->arena, "1/%d", denominator)
                                       : "all");
  }
  findings_add(context->findings, &rule_expect_partition,
               expectation_get_field_location(context, FIELD_GPU),
               "the pool specifies %s of a %d GB %s, but the machine's GPU has %" PRId64 " MiB",
               string_list_format_series(context->arena, &expected_fractions, "or"),
               chip->memory_gb, chip->id, actual_mib);
}

void expectation_compare_gpu_memory(const ExpectationContext *context) {
  const Machine *machine =
      context->candidate_machines.count ? context->candidate_machines.items[0] : nullptr;
  const int64_t stated_memory_mib = machine ? get_stated_memory_mib(context, machine) : 0;
  if (stated_memory_mib)
    compare_stated_memory(context, machine->chip_id, stated_memory_mib);
  else
    compare_vgpu_fraction(context);
}
