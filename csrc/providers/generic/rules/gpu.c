/* Resolves the pool's chip and its MIG profile. */
#include "base/caller.h"
#include "catalog/chip_names.h"
#include "model/device.h"
#include "providers/generic/rules/checks.h"
#include "rules/gpu_names.h"
#include "rules/mig/profiles.h"

static const Rule rule_gpu = {
    .id = "generic-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The pool names one chip of the catalog",
    .reason = "The chip determines the memory, the capability and the drivers. Its id, a cloud's "
              "name for it and the name that its driver reports are all accepted.",
    .sources = {GENERIC_MANUAL},
};

static const Rule rule_partition = {
    .id = "generic-partition",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The chip has the pool's MIG profile",
    .reason = "Only some chips have MIG, and each has its own profiles. If the catalog lacks a "
              "chip's profiles, this is a warning.",
    .sources = {MIG_GUIDE},
};

/* Returns the Jetson whose id comes first in a module's name, such as "Jetson Orin Nano", or
 * nullptr. Of two ids at one index, the longer applies. */
static const Chip *find_jetson_in_name(const PoolCheckContext *check, const char *name) {
  char *normalized_name = string_copy(check->arena, name);
  for (char *c = normalized_name; *c; c++) *c = *c == ' ' || *c == '_' ? '-' : char_to_lower(*c);
  const Chip *match = nullptr;
  for (const char *suffix = normalized_name; *suffix && !match; suffix++)
    LIST_FOREACH (Chip, chip, catalog_get_chips(check->catalog))
      if (chip->kind == CHIP_JETSON && string_strip_prefix(suffix, chip->id) &&
          (!match || strlen(chip->id) > strlen(match->id)))
        match = chip;
  return match;
}

static void report_unknown_chip(PoolCheckContext *check, const char *name) {
  const ChipMatches matches = catalog_match_chips(check->catalog, name);
  if (matches.count > 1) {
    REPORT_INVALID(check, rule_gpu, FIELD_GPU, "%s could be %s", string_quote(check->arena, name),
                   chip_matches_format(check->arena, &matches));
    ADD_HINT(check, "set gpu to one of them");
    return;
  }
  if (product_name_is_truncated(name)) {
    REPORT_INVALID(check, rule_gpu, FIELD_GPU, "the name %s is truncated",
                   string_quote(check->arena, name));
    ADD_HINT(check, "`nvidia-smi -L` prints the complete name");
    return;
  }
  REPORT_INVALID(check, rule_gpu, FIELD_GPU, "the catalog has no chip %s",
                 string_quote(check->arena, name));
  const Chip *jetson = find_jetson_in_name(check, name);
  if (jetson) {
    ADD_HINT(check, "use %s, and set ram to the module's size", jetson->id);
    return;
  }
  GpuNameMatcher matcher = {.query = name};
  LIST_FOREACH (Chip, chip, catalog_get_chips(check->catalog))
    gpu_name_matcher_add_candidate(check->arena, &matcher, chip->id, chip->id);
  const char *product =
      matcher.model_matches.count ? nullptr : catalog_suggest_product(check->catalog, name);
  const GpuNameSuggestion suggestion =
      product ? (GpuNameSuggestion){.hint = string_format(check->arena, "the closest match is %s",
                                                          product)}
              : gpu_name_matcher_get_suggestion(check->arena, &matcher, "it");
  pool_check_add_catalog_hint(check, suggestion.hint);
  pool_check_propose_string(check, FIELD_GPU, suggestion.replacement, suggestion.safety);
}

static void check_gpu(PoolCheckContext *check) {
  const char *name = GET_FIELD(check, GPU).string;
  if (check->pool->is_cpu_only || (!name && generic_pool_has_allocatable(check->pool))) return;
  if (!name) {
    REPORT_INVALID(check, rule_gpu, FIELD_GPU, "the pool names no GPU");
    ADD_HINT(check, "set gpu to a chip that %s lists, or to false",
             caller_format_call(check->arena, "gpus", nullptr));
  } else if (check->accelerator->next) {
    REPORT_INVALID(check, rule_gpu, FIELD_GPU, "the pool names more than one GPU");
    ADD_HINT(check, "use one pool for each chip");
  } else {
    const Chip *chip = catalog_resolve_chip(check->catalog, name);
    generic_get_check_state(check)->chip = chip;
    if (!chip) report_unknown_chip(check, name);
  }
}

static void resolve_profile(PoolCheckContext *check, const char *name) {
  GenericCheckState *state = generic_get_check_state(check);
  const Chip *chip = state->chip;
  const MigChip *mig_chip = catalog_find_mig_chip(check->catalog, chip->id);
  state->profile = mig_chip ? mig_resolve_profile(check->arena, mig_chip, name) : nullptr;
  if (state->profile) return;
  if (mig_chip) {
    REPORT_INVALID(check, rule_partition, FIELD_PARTITION, "%s has no MIG profile %s", chip->id,
                   string_quote(check->arena, name));
    mig_add_profiles_hint(check->arena, check->findings, mig_chip);
  } else if (chip->has_uncatalogued_mig) {
    REPORT_INVALID(check, rule_partition, FIELD_PARTITION,
                   "%s has MIG, but the catalog lacks its profiles", chip->id)
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "add them with %s", caller_format_option(check->arena, OPTION_CATALOG));
  } else {
    REPORT_INVALID(check, rule_partition, FIELD_PARTITION, "%s has no MIG", chip->id);
    ADD_HINT(check, "remove the partition");
  }
}

/* The name that the driver reports for a MIG instance includes its profile. */
static void check_partition(PoolCheckContext *check) {
  const GenericCheckState *state = generic_get_check_state(check);
  const char *partition = GET_FIELD(check, PARTITION).string,
             *name_profile = device_get_profile_from_name(GET_FIELD(check, GPU).string);
  /* A vGPU's name has the profile of the instance that backs it, and already gives its size. */
  if (!state->chip || (!partition && (!name_profile || state->chip->is_vgpu))) return;
  resolve_profile(check, partition ? partition : name_profile);
  if (!partition || !name_profile || !state->profile ||
      string_equal(state->profile->id, name_profile))
    return;
  REPORT_INVALID(check, rule_partition, FIELD_PARTITION,
                 "the partition is %s, but the GPU's name has %s", state->profile->id,
                 string_quote(check->arena, name_profile));
  ADD_HINT(check, "set gpu to %s", state->chip->id);
}

const RuleGroup generic_gpu_rules = {
    .rules = RULE_LIST(&rule_gpu, &rule_partition),
    .steps_by_stage[GENERIC_STAGE] =
        CHECK_STEPS({check_gpu, FIELD(GPU)}, {check_partition, FIELD(PARTITION)}),
};
