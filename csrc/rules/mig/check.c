#include "rules/mig/check.h"

#include "base/number.h"
#include "base/strings.h"
#include "rules/mig/profiles.h"
#include "syntax/fix.h"

static void add_unknown_profile_hint(RuleContext *context, const MigChip *chip,
                                     const MigRequest *request) {
  Arena *arena = context->arena;
  const MigProfile *profile = mig_find_profile_by_any_name(chip, request->profile_name);
  if (!profile) {
    mig_add_profiles_hint(arena, context->findings, chip);
    return;
  }
  StringList prefixes = {};
  LIST_FOREACH (int, size, profile->compute_instance_sizes)
    *ARRAY_PUSH(arena, &prefixes) = string_format(arena, "%dc", *size);
  if (prefixes.count)
    findings_set_hint(context->findings, "%s divides into compute instances of %s", profile->id,
                      string_list_format_series(arena, &prefixes, "or"));
  else
    findings_set_hint(context->findings, "%s has no compute instance of that size", profile->id);
}

/* Reports the chips that lack the profile of `request`, unless an earlier request failed there. */
static void check_profile_exists(RuleContext *context, MigLayoutList *layouts,
                                 const MigRequest *request) {
  Arena *arena = context->arena;
  StringList chip_ids = {};
  const MigChip *first_chip = nullptr;
  for (size_t i = 0; i < layouts->count; i++) {
    MigLayout *layout = &layouts->items[i];
    if (layout->failure_reason || mig_find_requested_profile(layout->chip, request)) continue;
    if (request->count) layout->failure_reason = "a profile does not exist";
    if (!first_chip) first_chip = layout->chip;
    *ARRAY_PUSH(arena, &chip_ids) = layout->chip->id;
  }
  if (!first_chip) return;
  Finding *finding =
      findings_add(context->findings, &rule_mig_profile, request->location,
                   "%s %s no MIG profile %s", string_list_format_series(arena, &chip_ids, "and"),
                   chip_ids.count == 1 ? "has" : "have", string_quote(arena, request->text));
  if (request->count) {
    add_unknown_profile_hint(context, first_chip, request);
    return;
  }
  finding->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(context->findings,
                    "remove it: mig-parted creates no instance at all if the machine lacks a "
                    "profile, even one whose count is 0");
}

static bool has_placement_failure(const MigLayout *layout) {
  return layout->failure_reason && layout->instances.count;
}

const char *mig_format_failures(Arena *arena, const MigLayoutList *layouts) {
  StringList reasons = {};
  LIST_FOREACH (MigLayout, layout, *layouts)
    if (has_placement_failure(layout))
      string_list_add_unique(arena, &reasons, layout->failure_reason);
  const char *text = nullptr;
  LIST_FOREACH (Name, reason, reasons) {
    StringList chip_ids = {};
    LIST_FOREACH (MigLayout, layout, *layouts)
      if (string_equal(layout->failure_reason, *reason))
        *ARRAY_PUSH(arena, &chip_ids) = layout->chip->id;
    text = STRING_CONCATENATE(arena, text ? text : "", text ? "; on " : "",
                              string_list_format_series(arena, &chip_ids, "or"), ": ", *reason);
  }
  return text;
}

static void check_placement(RuleContext *context, const MigLayoutList *layouts,
                            SourceLocation location) {
  const char *failures = mig_format_failures(context->arena, layouts);
  if (!failures) return;
  findings_add(context->findings, &rule_mig_layout, location, "no layout on %s", failures);
  const char *removable_id = nullptr;
  LIST_FOREACH (MigLayout, layout, *layouts) {
    if (!has_placement_failure(layout)) continue;
    const MigProfile *profile = mig_layout_find_removable_profile(context->arena, layout);
    if (!profile || (removable_id && !string_equal(removable_id, profile->id))) return;
    removable_id = profile->id;
  }
  findings_set_hint(context->findings, "without one %s, the rest fit", removable_id);
}

/* The limit follows from nvidia-smi's list of profiles, but no source shows the driver rejecting
 * such a layout. */
static void check_decoder_count(Findings *findings, const MigLayout *layout,
                                SourceLocation location) {
  const MigChip *chip = layout->chip;
  size_t decoder_count = 0;
  LIST_FOREACH (MigInstance, instance, layout->instances)
    decoder_count += (size_t)instance->profile->decoder_count;
  if (decoder_count <= (size_t)chip->decoder_count) return;
  findings_add(findings, &rule_mig_layout, location,
               "the driver may reject this layout: it uses %zu video decoders, and %s has %d",
               decoder_count, chip->id, chip->decoder_count)
      ->severity = ACCEL_SEVERITY_WARNING;
  findings_set_hint(findings, "with a +me.all instance, use the -me profiles");
}

static void check_profile_names(RuleContext *context, const MigChip *chip,
                                const MigRequestList *requests) {
  LIST_FOREACH (MigRequest, request, *requests) {
    const MigProfile *profile = mig_find_requested_profile(chip, request);
    if (!profile || string_equal(profile->id, request->profile_name)) continue;
    findings_add(context->findings, &rule_mig_profile, request->location,
                 "%s may have no MIG profile %s: later sources name it %s", chip->id,
                 string_quote(context->arena, request->profile_name), profile->id)
        ->severity = ACCEL_SEVERITY_WARNING;
    findings_set_hint(context->findings, "use the name that `nvidia-smi mig -lgip` lists");
    findings_propose_key_fix(context->findings, request->profile_name, profile->id, FIX_UNSAFE);
  }
}

static bool has_unlisted_compute_instance(const MigLayout *layout) {
  LIST_FOREACH (MigInstance, instance, layout->instances)
    if (mig_instance_is_divided(instance) && !instance->profile->compute_instance_sizes.count)
      return true;
  return false;
}

/* Adds the warnings and notes of the layouts that are placed. */
static void check_placed_layouts(RuleContext *context, const MigLayoutList *layouts,
                                 const MigRequestList *requests, SourceLocation location) {
  StringList unlisted_chip_ids = {};
  LIST_FOREACH (MigLayout, layout, *layouts) {
    if (layout->failure_reason) continue;
    check_decoder_count(context->findings, layout, location);
    check_profile_names(context, layout->chip, requests);
    if (has_unlisted_compute_instance(layout))
      *ARRAY_PUSH(context->arena, &unlisted_chip_ids) = layout->chip->id;
  }
  if (!unlisted_chip_ids.count) return;
  findings_add(
      context->findings, &rule_mig_unchecked, location,
      "the catalog lacks the sizes of compute instances on %s, so only their sum is checked",
      string_list_format_series(context->arena, &unlisted_chip_ids, "and"))
      ->severity = ACCEL_SEVERITY_NOTE;
  findings_set_hint(context->findings, "`nvidia-smi mig -lcip` lists them");
}

MigLayoutList mig_check_layout(RuleContext *context, const MigChipArray *chips,
                               const MigRequestList *requests, SourceLocation location) {
  MigLayoutList layouts = {};
  for (size_t i = 0; i < chips->count; i++)
    *ARRAY_PUSH(context->arena, &layouts) = (MigLayout){.chip = chips->items[i]};
  LIST_FOREACH (MigRequest, request, *requests) check_profile_exists(context, &layouts, request);
  for (size_t i = 0; i < layouts.count; i++)
    if (!layouts.items[i].failure_reason)
      layouts.items[i] = mig_layout_build(context->arena, chips->items[i], requests);
  check_placement(context, &layouts, location);
  check_placed_layouts(context, &layouts, requests, location);
  return layouts;
}

void mig_report_driver_requirements(RuleContext *context, const MigLayout *layout,
                                    SourceLocation location) {
  const MigChip *chip = layout->chip;
  const MigInstance *instances = layout->instances.items;
  Findings *findings = context->findings;
  if (chip->first_driver.part_count)
    findings_add(findings, &rule_mig_driver, location, "MIG on %s needs driver %s or later",
                 chip->id, version_format(context->arena, chip->first_driver));
  const MigProfile *newest_profile = instances->profile;
  for (size_t i = 1; i < layout->instances.count; i++)
    if (instances[i].profile->first_driver_branch > newest_profile->first_driver_branch)
      newest_profile = instances[i].profile;
  if (newest_profile->first_driver_branch)
    findings_add(findings, &rule_mig_driver, location, "%s needs driver r%d or later",
                 newest_profile->id, newest_profile->first_driver_branch);
  if (chip->min_branch_for_4g_with_3g && layout->instances.count == 2 &&
      instances[0].profile->compute_slice_count + instances[1].profile->compute_slice_count ==
          chip->compute_slice_count)
    findings_add(findings, &rule_mig_driver, location,
                 "%s combined with %s needs driver r%d or later", instances[0].profile->id,
                 instances[1].profile->id, chip->min_branch_for_4g_with_3g);
}
