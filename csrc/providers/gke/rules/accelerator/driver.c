/* Checks the driver, and determines its branch. */
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_driver_image = {
    .id = "gke-driver-image",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The image offers the driver",
    .reason = "The latest driver and a specific one are for Container-Optimized OS only.",
    .sources = {GPU_GUIDE, GCLOUD_SOURCE},
};

static const Rule rule_driver_version = {
    .id = "gke-driver-version",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "SPECIFIC and specificVersion are set together",
    .reason = "Each field requires the other.",
    .sources = {GCLOUD_SOURCE},
};

static const Rule rule_manual_driver = {
    .id = "gke-manual-driver",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "GKE installs a driver that the GPU can use",
    .reason = "On Ubuntu the H200 needs a newer driver than GKE installs. Before "
              "1.30.1-gke.1156000 a pool that requests no driver gets none, which gives a note.",
    .sources = {GPU_GUIDE, TROUBLESHOOTING_GUIDE},
};

static const Rule rule_scopes = {
    .id = "gke-scopes",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "The nodes have permission to download the driver",
    .reason = "The installer reads it from Cloud Storage. A pool that lists OAuth scopes but none "
              "for storage is accepted, and the download is then denied.",
    .sources = {GPU_GUIDE},
};

static DriverSelection resolve_absent_driver(PoolCheckContext *check) {
  const Version *min_version = gke_find_unmet_pool_version(
      check, gke_get_check_state(check)->limits->implicit_driver_min_versions);
  if (!min_version) return DRIVER_DEFAULT;
  REPORT(check, rule_manual_driver, FIELD_VERSION,
         "before %s GKE installs a driver only on request; whether you install one was not checked",
         version_format(check->arena, *min_version))
      ->severity = ACCEL_SEVERITY_NOTE;
  ADD_HINT(check, "request the default driver");
  return DRIVER_USER_INSTALLED;
}

static DriverSelection parse_driver_selection(const char *driver) {
  if (string_equal(driver, "DEFAULT")) return DRIVER_DEFAULT;
  if (string_equal(driver, "LATEST")) return DRIVER_LATEST;
  return string_equal(driver, "SPECIFIC") ? DRIVER_PINNED : DRIVER_USER_INSTALLED;
}

static void check_ubuntu_requirements(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  if (!state->image->is_ubuntu || !state->gpu_type) return;
  const GkeAccelerator *base_type = state->gpu_type->base_type;
  gke_record_version_requirement(check, base_type->ubuntu_min_versions, "this GPU on Ubuntu");
  if (state->driver_selection != DRIVER_DEFAULT) return;
  gke_record_version_requirement(check, base_type->ubuntu_default_driver_min_versions,
                                 "this GPU's default driver on Ubuntu");
  if (!base_type->needs_manual_ubuntu_driver) return;
  REPORT(check, rule_manual_driver, FIELD_IMAGE,
         "on Ubuntu %s needs driver R%d or later, which GKE does not install", base_type->id,
         base_type->ubuntu_min_driver_branch);
  ADD_HINT(check, "use %s, or disable the driver's installation and install one yourself",
           state->limits->default_image);
  state->driver_selection = DRIVER_USER_INSTALLED;
}

static void check_driver(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const GkeImage *image = state->image;
  const char *driver = GET_FIELD(check, DRIVER).string;
  state->driver_selection = driver ? parse_driver_selection(driver) : resolve_absent_driver(check);
  if (!image) return;
  bool is_latest = state->driver_selection == DRIVER_LATEST;
  if (is_latest ? image->supports_latest_driver
                : state->driver_selection != DRIVER_PINNED || image->supports_specific_driver)
    return;
  REPORT_INVALID(check, rule_driver_image, FIELD_DRIVER, "GKE does not install %s driver on %s",
                 is_latest ? "the latest" : "a specific", image->id);
  bool can_use_default_driver = !(image->is_ubuntu && state->gpu_type &&
                                  state->gpu_type->base_type->needs_manual_ubuntu_driver);
  ADD_HINT(check, "use %sthe image %s", can_use_default_driver ? "the default driver, or " : "",
           state->limits->default_image);
  state->driver_selection = DRIVER_UNKNOWN;
}

static void check_driver_version(PoolCheckContext *check) {
  bool is_specific = gke_get_check_state(check)->driver_selection == DRIVER_PINNED;
  if (is_specific == IS_SET(check, DRIVER_VERSION)) return;
  if (is_specific) {
    REPORT(check, rule_driver_version, FIELD_DRIVER, "the driver SPECIFIC has no version");
    ADD_HINT(check, "set specificVersion, or use DEFAULT or LATEST");
  } else {
    REPORT(check, rule_driver_version, FIELD_DRIVER_VERSION,
           "a specific version is given, but the driver is not SPECIFIC");
    ADD_HINT(check, "set the driver to SPECIFIC, or remove the version");
  }
}

static bool scope_allows_storage_read(const char *scope) {
  static const char *const storage_scopes[] = {
      "cloud-platform", "devstorage.read_only", "devstorage.read_write", "devstorage.full_control",
      "cloud-platform.read-only",
      /* The aliases of gcloud and Terraform. */
      "storage-ro", "storage-rw", "storage-full", "gke-default", "default"};
  const char *last_slash = strrchr(scope, '/');
  for (size_t i = 0; i < COUNT_OF(storage_scopes); i++)
    if (string_equal(last_slash ? last_slash + 1 : scope, storage_scopes[i])) return true;
  return false;
}

static void check_scopes(PoolCheckContext *check) {
  const Node *scopes = GET_FIELD(check, SCOPES).collection;
  if (!node_get_child_count(scopes) || check->pool->is_cpu_only ||
      gke_get_check_state(check)->driver_selection == DRIVER_USER_INSTALLED)
    return;
  NODE_FOREACH (scope, scopes)
    if (!node_as_string(scope) || scope_allows_storage_read(scope->text)) return;
  REPORT(check, rule_scopes, FIELD_SCOPES,
         "no OAuth scope lets the nodes read Cloud Storage, so the driver's download may fail");
  ADD_HINT(check, "add https://www.googleapis.com/auth/devstorage.read_only");
}

static int64_t rank_minor_version(int32_t major, int32_t minor) {
  return (int64_t)major << 32 | minor;
}

/* Returns the newest release that is not after `version`, or nullptr. An empty version is later
 * than any release. */
static const GkeRelease *find_preceding_release(Catalog *catalog, Version version,
                                                bool must_be_confirmed) {
  const int64_t max_rank =
      rank_minor_version(version.part_count > 0 ? version.parts[0] : INT32_MAX,
                         version.part_count > 1 ? version.parts[1] : INT32_MAX);
  const GkeRelease *newest = nullptr;
  int64_t newest_rank = -1;
  LIST_FOREACH (GkeRelease, release, catalog_get_gke_releases(catalog)) {
    const int64_t rank = rank_minor_version(release->version.parts[0], release->version.parts[1]);
    if (rank > max_rank || rank <= newest_rank || (must_be_confirmed && release->uncertainty))
      continue;
    newest = release;
    newest_rank = rank;
  }
  return newest;
}

static void set_driver_branches(PoolDriver *driver, const GkeCheckState *state,
                                const GkeRelease *release) {
  IntList ubuntu_branches = release->ubuntu_driver_branches;
  if (!state->image->is_ubuntu) {
    bool is_latest = driver->selection == DRIVER_LATEST;
    driver->min_branch = driver->max_branch =
        is_latest ? release->latest_driver_branch : release->default_driver_branch;
  } else if (state->gpu_type && state->gpu_type->base_type->ubuntu_driver_branch_override) {
    driver->min_branch = driver->max_branch =
        state->gpu_type->base_type->ubuntu_driver_branch_override;
  } else if (ubuntu_branches.count) {
    driver->min_branch = ubuntu_branches.items[0];
    driver->max_branch = ubuntu_branches.items[ubuntu_branches.count - 1];
    int min_branch = state->gpu_type ? state->gpu_type->base_type->ubuntu_min_driver_branch : 0;
    if (driver->min_branch < min_branch) driver->min_branch = min_branch;
    if (driver->max_branch < min_branch) driver->max_branch = 0;
  }
  driver->latest_branch = release->latest_driver_branch;
}

PoolDriver gke_resolve_driver(const PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  PoolDriver driver = {.selection = state->driver_selection};
  if (driver.selection == DRIVER_PINNED &&
      version_parse(GET_FIELD(check, DRIVER_VERSION).string, &driver.release))
    driver.min_branch = driver.max_branch = driver.release.parts[0];
  /* Google's table is indexed by GKE version only, but each chip gets a driver that supports it. */
  driver.adapts_branch_to_chip =
      driver.selection == DRIVER_DEFAULT || driver.selection == DRIVER_LATEST;
  if (!driver.adapts_branch_to_chip || !state->image ||
      !pool_check_can_use_fields(check, FIELD(VERSION)))
    return driver;
  const GkeRelease *release = state->version.part_count
                                  ? catalog_find_gke_release(check->catalog, state->version)
                                  : nullptr;
  if (release && !release->uncertainty) {
    set_driver_branches(&driver, state, release);
    driver.default_branch = release->default_driver_branch;
    if (driver.default_branch && !state->image->is_ubuntu)
      driver.max_fallback_branch = release->latest_driver_branch;
    return driver;
  }
  /* A version newer than Google's table, such as a current one, has at least the driver of the last
   * row, and probably that of a later release that others report. */
  release = find_preceding_release(check->catalog, state->version, true);
  if (!release) return driver;
  set_driver_branches(&driver, state, release);
  const int confirmed_min_branch = driver.min_branch;
  if (state->version.part_count > 1)
    set_driver_branches(&driver, state,
                        find_preceding_release(check->catalog, state->version, false));
  if (driver.min_branch > confirmed_min_branch) driver.confirmed_min_branch = confirmed_min_branch;
  driver.max_branch = 0;
  return driver;
}

const RuleGroup gke_driver_rules = {
    .rules = RULE_LIST(&rule_driver_image, &rule_driver_version, &rule_manual_driver, &rule_scopes),
    .steps_by_stage[GKE_STAGE_ACCELERATOR] =
        CHECK_STEPS({check_driver, FIELD(DRIVER)}, {check_ubuntu_requirements, FIELD(IMAGE)},
                    {check_driver_version, FIELD(DRIVER) | FIELD(DRIVER_VERSION)}),
    .steps_by_stage[GKE_STAGE_POOL] = CHECK_STEPS({check_scopes, FIELD(SCOPES) | FIELD(DRIVER)}),
};
