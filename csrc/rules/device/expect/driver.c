#include "base/caller.h"
#include "catalog/cuda.h"
#include "model/driver_version.h"
#include "rules/device/expect/expectation.h"
#include "rules/fit/provider_fit.h"

static const char *describe_driver(Arena *arena, const PoolDriver *driver) {
  const char *branches_text =
      driver->min_branch == driver->max_branch ? string_format(arena, "r%d", driver->min_branch)
      : !driver->max_branch ? string_format(arena, "r%d or later", driver->min_branch)
      : !driver->min_branch
          ? string_format(arena, "r%d or earlier", driver->max_branch)
          : string_format(arena, "r%d to r%d", driver->min_branch, driver->max_branch);
  return driver->runtime ? string_format(arena, "%s (%s)", branches_text, driver->runtime)
                         : branches_text;
}

static int find_branch_by_cuda_version(Catalog *catalog, Version cuda_version) {
  LIST_FOREACH (DriverBranch, branch, catalog_get_driver_branches(catalog))
    if (cuda_version.part_count && version_compare(branch->cuda, cuda_version) == 0)
      return branch->number;
  return 0;
}

static Finding *report_wrong_driver(const ExpectationContext *context, const char *expected,
                                    const char *actual) {
  FieldId driver_field = provider_get_fit(context->pool->provider)->driver_field;
  return findings_add(context->findings, &rule_expect_driver,
                      expectation_get_field_location(context, driver_field),
                      "the pool's driver is %s, but the machine has %s", expected, actual);
}

static void compare_driver_branch(const ExpectationContext *context, int branch) {
  const PoolDriver *driver = &context->capacity->driver;
  const Snapshot *snapshot = context->snapshot;
  bool is_too_new = driver->max_branch && branch > driver->max_branch;
  if (!is_too_new && branch >= driver->min_branch) return;
  const char *actual =
      snapshot->driver.part_count
          ? version_format(context->arena, snapshot->driver)
          : string_format(context->arena, "r%d, inferred from its CUDA level of %s", branch,
                          version_format(context->arena, snapshot->max_cuda_version));
  Finding *finding = report_wrong_driver(context, describe_driver(context->arena, driver), actual);
  if (is_too_new && !snapshot->driver.part_count) finding->severity = ACCEL_SEVERITY_WARNING;
  if (driver->selection != DRIVER_PINNED)
    findings_set_hint(context->findings,
                      "the provider changes this driver over time; set the launch date with "
                      "%s, or load newer data with %s",
                      caller_format_option(context->arena, OPTION_AS_OF),
                      caller_format_option(context->arena, OPTION_CATALOG));
}

/* For a pool that names a CUDA level, or a JetPack that the machine does not report. */
static void compare_cuda_level(const ExpectationContext *context, const char *expected) {
  const PoolDriver *driver = &context->capacity->driver;
  const Version level = context->snapshot->max_cuda_version;
  const bool is_too_new = version_compare(level, driver->max_cuda) > 0;
  if (is_too_new || version_compare(level, driver->min_cuda) < 0)
    report_wrong_driver(
        context, expected,
        string_format(context->arena, "CUDA %s", version_format(context->arena, level)))
        ->severity = is_too_new ? ACCEL_SEVERITY_WARNING : ACCEL_SEVERITY_ERROR;
  else if (driver->jetpack.part_count)
    expectation_report_unchecked(context, "JetPack release",
                                 "the machine reports only its CUDA level, which matches");
}

static void compare_jetpack(const ExpectationContext *context) {
  const Snapshot *snapshot = context->snapshot;
  const Version version = context->capacity->driver.jetpack;
  const char *expected =
      string_format(context->arena, "JetPack %s", version_format(context->arena, version));
  const JetPack *actual = catalog_find_jetpack_by_l4t(context->catalog, snapshot->l4t);
  if (actual) {
    if (!jetpack_matches_version(context->catalog, actual, version))
      report_wrong_driver(context, expected,
                          string_format(context->arena, "JetPack %s (L4T %s)", actual->id,
                                        version_format(context->arena, snapshot->l4t)));
  } else if (snapshot->max_cuda_version.part_count) {
    compare_cuda_level(context, expected);
  } else {
    expectation_report_unchecked(context, "driver", "the machine's JetPack is unknown");
  }
}

void expectation_compare_driver(const ExpectationContext *context) {
  const PoolDriver *driver = &context->capacity->driver;
  Version release = context->snapshot->driver;
  int branch =
      release.part_count
          ? driver_get_branch(context->catalog, release)
          : find_branch_by_cuda_version(context->catalog, context->snapshot->max_cuda_version);
  bool requires_exact_release =
      driver->selection == DRIVER_PINNED && !driver->runtime && driver->release.part_count > 1;
  if (driver->jetpack.part_count)
    compare_jetpack(context);
  else if (driver->min_cuda.part_count && context->snapshot->max_cuda_version.part_count)
    compare_cuda_level(context, string_format(context->arena, "for CUDA %s",
                                              version_format(context->arena, driver->min_cuda)));
  else if (!driver->min_branch && !driver->max_branch)
    expectation_report_unchecked(context, "driver",
                                 driver->min_cuda.part_count ? "the machine's CUDA level is unknown"
                                                             : "the pool does not determine it");
  else if (!branch)
    expectation_report_unchecked(context, "driver", "the machine's driver is unknown");
  else if (requires_exact_release && release.part_count &&
           version_compare_common_parts(release, driver->release) != 0)
    report_wrong_driver(context, version_format(context->arena, driver->release),
                        version_format(context->arena, release));
  else
    compare_driver_branch(context, branch);
}
