#include "rules/mig/profiles.h"

#include "base/number.h"
#include "base/strings.h"

/* NVML's nvml.h defines no compute instance profile of this size. */
enum { UNDEFINED_COMPUTE_INSTANCE_SIZE = 5 };

const char *mig_normalize_profile_name(Arena *arena, const char *text) {
  char *name = string_copy_lower_case(arena, text);
  char *suffix = strstr(name, "gb.");
  if (suffix) suffix[2] = '+';
  const char *resource_name = string_strip_prefix(name, "nvidia.com/");
  const char *profile_name = string_strip_prefix(resource_name ? resource_name : name, "mig-");
  return profile_name ? profile_name : name;
}

const MigProfile *mig_resolve_profile(Arena *arena, const MigChip *chip, const char *text) {
  const char *name = mig_normalize_profile_name(arena, text), *number_suffix = name;
  const MigProfile *exact_match = mig_chip_find_profile(chip, name);
  int64_t number;
  if (exact_match || !integer_read_digits(&number_suffix, &number)) return exact_match;
  LIST_FOREACH (MigProfile, profile, chip->profiles)
    if (*number_suffix ? string_equal(number_suffix, "g") && profile->compute_slice_count == number
                       : profile->numeric_id == number)
      return profile;
  return nullptr;
}

const MigProfile *mig_find_profile_by_any_name(const MigChip *chip, const char *name) {
  const MigProfile *exact_match = mig_chip_find_profile(chip, name);
  if (exact_match) return exact_match;
  LIST_FOREACH (MigProfile, profile, chip->profiles)
    if (name_list_contains(profile->other_names, name)) return profile;
  return nullptr;
}

static bool allows_compute_instance(const MigProfile *profile, int64_t slice_count) {
  if (slice_count < 1 || slice_count >= profile->compute_slice_count)
    return slice_count == profile->compute_slice_count;
  LIST_FOREACH (int, size, profile->compute_instance_sizes)
    if (*size == slice_count) return true;
  return !profile->compute_instance_sizes.count && slice_count != UNDEFINED_COMPUTE_INSTANCE_SIZE;
}

const MigProfile *mig_find_requested_profile(const MigChip *chip, const MigRequest *request) {
  const MigProfile *profile = mig_find_profile_by_any_name(chip, request->profile_name);
  return profile && allows_compute_instance(profile, request->slice_count) ? profile : nullptr;
}

void mig_add_profiles_hint(Arena *arena, Findings *findings, const MigChip *chip) {
  StringList profile_names = {};
  LIST_FOREACH (MigProfile, profile, chip->profiles)
    string_list_add_unique(arena, &profile_names, profile->id);
  findings_set_hint(findings, "its profiles are %s",
                    string_list_format_series(arena, &profile_names, "and"));
}

void mig_add_chips_hint(Arena *arena, Findings *findings, Catalog *catalog) {
  StringList chip_ids = {};
  LIST_FOREACH (MigChip, chip, catalog_get_mig_chips(catalog))
    *ARRAY_PUSH(arena, &chip_ids) = chip->id;
  findings_set_hint(findings, "the catalog has MIG profiles for %s",
                    string_list_format_series(arena, &chip_ids, "and"));
}
