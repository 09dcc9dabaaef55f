#include "rules/fit/target.h"

#include "base/number.h"
#include "model/capability.h"
#include "model/driver_version.h"

FitTarget fit_target_from_chip(const Chip *chip) {
  return (FitTarget){.gpu_name = chip->id,
                     .chip = chip,
                     .capability = chip->capability,
                     .is_jetson = chip->kind == CHIP_JETSON,
                     .usable_bytes = chip->usable_mib * MIB,
                     .is_usable_estimated = chip->is_product,
                     .nominal_bytes = chip_get_max_memory_gb(chip) * GIB,
                     .cpu_arch = chip_has_arm_cpu(chip) ? "arm64" : nullptr};
}

void fit_target_select_partition(Arena *arena, Catalog *catalog, FitTarget *target,
                                 const char *profile_name) {
  const MigChip *mig_chip =
      target->chip ? catalog_find_mig_chip(catalog, target->chip->id) : nullptr;
  /* A compute instance, "1c.3g.71gb", shares all of its GPU instance's memory. */
  const char *compute_prefix_end = strstr(profile_name, "c.");
  const MigProfile *profile =
      mig_chip ? mig_chip_find_profile(mig_chip,
                                       compute_prefix_end ? compute_prefix_end + 2 : profile_name)
               : nullptr;
  target->gpu_share_name =
      string_format(arena, "a %s partition of %s", profile_name, target->gpu_name);
  if (!profile) {
    target->usable_bytes = 0;
    return;
  }
  target->first_mig_driver = mig_chip->first_driver;
  if (profile->first_driver_branch > mig_chip->first_driver.parts[0])
    target->first_mig_driver = (Version){{profile->first_driver_branch}, 1, nullptr};
  if (!profile->memory_gb) return; /* The instances share the system's memory. */
  target->usable_bytes = profile->usable_mib * MIB;
  target->nominal_bytes = profile->memory_gb * GIB;
}

const char *fit_target_format(Arena *arena, const FitTarget *target) {
  return string_format(arena, "%s (capability %s)", target->gpu_name,
                       capability_format(arena, target->capability));
}

static DriverSupport get_jetpack_support(Catalog *catalog, const FitTarget *target,
                                         const JetPack *jetpack) {
  LIST_FOREACH (Name, chip_id, jetpack->chip_ids) {
    const Chip *chip = catalog_find_chip(catalog, *chip_id);
    if (target->chip && !target->chip->is_product ? string_equal(chip->id, target->chip->id)
                                                  : chip->capability == target->capability)
      return DRIVER_SUPPORTED;
  }
  return DRIVER_WRONG_JETPACK;
}

static bool is_too_old_for_mig(const FitTarget *target, const Driver *driver) {
  if (!target->first_mig_driver.part_count) return false;
  const Version version =
      driver->release.part_count ? driver->release : (Version){{driver->branch}, 1, nullptr};
  return driver->branch && version_compare_common_parts(version, target->first_mig_driver) < 0;
}

static bool is_newer_than_branch(Catalog *catalog, const Driver *driver, int branch) {
  if (driver->branch) return driver->branch > branch;
  return version_compare(driver->cuda_version,
                         driver_from_branch_number(catalog, branch).cuda_version) > 0;
}

/* `capability` is the record of the target's, or nullptr. */
static DriverSupport get_driver_support(Catalog *catalog, const FitTarget *target,
                                        const CudaCapability *capability, const Driver *driver) {
  if (driver->jetpack) return get_jetpack_support(catalog, target, driver->jetpack);
  if (!capability) return DRIVER_SUPPORTED;
  if (capability->last_driver_branch &&
      is_newer_than_branch(catalog, driver, capability->last_driver_branch))
    return DRIVER_TOO_NEW;
  if (driver_is_cuda_comparable(driver) &&
      version_compare(driver->cuda_version, capability->first_toolkit) < 0)
    return DRIVER_TOO_OLD;
  if (is_too_old_for_mig(target, driver)) return DRIVER_TOO_OLD_FOR_MIG;
  bool precedes_first_driver =
      target->chip && driver->branch && driver->branch < target->chip->first_driver_branch;
  return precedes_first_driver ? DRIVER_POSSIBLY_TOO_OLD : DRIVER_SUPPORTED;
}

DriverSupport fit_target_get_driver_support(Catalog *catalog, const FitTarget *target,
                                            const Driver *driver) {
  return get_driver_support(catalog, target, catalog_find_capability(catalog, target->capability),
                            driver);
}

const char *driver_support_format(Arena *arena, DriverSupport support, const Driver *driver,
                                  const FitTarget *target) {
  static const char *const support_phrases[] = {[DRIVER_TOO_OLD] = "is older than",
                                                [DRIVER_POSSIBLY_TOO_OLD] = "may be too old for",
                                                [DRIVER_TOO_NEW] = "no longer supports",
                                                [DRIVER_WRONG_JETPACK] = "does not support"};
  const char *subject = driver_format_subject(arena, driver);
  if (support == DRIVER_TOO_OLD_FOR_MIG)
    return string_format(arena, "%s is too old for %s, which needs %s", subject,
                         target->gpu_share_name,
                         driver_version_format(arena, target->first_mig_driver));
  return string_format(arena, "%s %s %s", subject, support_phrases[support], target->gpu_name);
}

static void remove_unsupported(Catalog *catalog, const FitTarget *target, DriverArray *drivers) {
  const CudaCapability *capability = catalog_find_capability(catalog, target->capability);
  size_t count = 0;
  for (size_t i = 0; i < drivers->count; i++)
    if (get_driver_support(catalog, target, capability, &drivers->items[i]) == DRIVER_SUPPORTED)
      drivers->items[count++] = drivers->items[i];
  drivers->count = count;
}

DriverArray fit_target_list_drivers(Arena *arena, Catalog *catalog, const FitTarget *target,
                                    int min_branch, int max_branch) {
  DriverArray drivers = {};
  if (target->is_jetson) {
    LIST_FOREACH (JetPack, jetpack, catalog_get_jetpacks(catalog))
      *ARRAY_PUSH(arena, &drivers) = driver_from_jetpack(jetpack);
  } else {
    const DriverBranchList branches = catalog_get_driver_branches(catalog);
    drivers.capacity = branches.count;
    drivers.items = arena_alloc(arena, branches.count * sizeof(Driver));
    LIST_FOREACH (DriverBranch, branch, branches)
      if (branch->number >= min_branch && (!max_branch || branch->number <= max_branch))
        drivers.items[drivers.count++] = driver_from_branch(branch);
  }
  remove_unsupported(catalog, target, &drivers);
  /* If none is supported, keeps one from the range, so that the evaluation reports why. */
  if (!drivers.count)
    *ARRAY_PUSH(arena, &drivers) =
        driver_from_branch_number(catalog, max_branch ? max_branch : min_branch);
  return drivers;
}

DriverArray fit_target_list_jetpacks(Arena *arena, Catalog *catalog, const FitTarget *target,
                                     Version version) {
  DriverArray drivers = {};
  LIST_FOREACH (JetPack, jetpack, catalog_get_jetpacks(catalog))
    if (jetpack_matches_version(catalog, jetpack, version))
      *ARRAY_PUSH(arena, &drivers) = driver_from_jetpack(jetpack);
  remove_unsupported(catalog, target, &drivers);
  return drivers;
}
