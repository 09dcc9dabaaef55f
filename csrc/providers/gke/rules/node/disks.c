/* Checks the size of the boot disk, and the Local SSDs. */
#include <inttypes.h>

#include "base/number.h"
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_boot_disk_size = {
    .id = "gke-boot-disk-size",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The boot disk is at least as large as the node image",
    .reason = "GKE cannot create a disk that is smaller than its image. A size that only some GPU "
              "images exceed gives a warning.",
    .sources = {GCLOUD_SOURCE, "GoogleCloudPlatform/magic-modules#2505"},
};

static const Rule rule_local_ssd_modes = {
    .id = "gke-local-ssd-modes",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A pool uses its Local SSDs in one mode",
    .reason = "SCSI disks, ephemeral storage and raw block devices are mutually exclusive.",
    .sources = {GCLOUD_SOURCE, "terraform-google-modules/terraform-google-kubernetes-engine#902"},
};

static const Rule rule_local_ssd_count = {
    .id = "gke-local-ssd-count",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine supports the number of Local SSDs",
    .reason = "A3 and later machines have a fixed number, which a count of 0 selects. For other "
              "machines the counts are those of GKE's autoscaler, so another count is a warning.",
    .sources = {API_PROTO, AUTOSCALER_SOURCE},
};

static void check_boot_disk_size(PoolCheckContext *check) {
  const GkeNodeLimits *limits = catalog_get_gke_node_limits(check->catalog);
  const int64_t size_gb = GET_FIELD(check, DISK_SIZE).integer;
  if (!IS_SET(check, DISK_SIZE) || size_gb >= limits->max_image_gb) return;
  const bool is_rejected = size_gb < limits->min_image_gb;
  if (!is_rejected && check->pool->is_cpu_only) return;
  Finding *finding = REPORT(check, rule_boot_disk_size, FIELD_DISK_SIZE,
                            "a boot disk of %" PRId64 " GB %s smaller than the node image", size_gb,
                            is_rejected ? "is" : "may be");
  if (!is_rejected) finding->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "use at least %d GB, or omit the size", limits->max_image_gb);
}

/* Returns the counts that the pool's machine supports; the list is empty if they are unknown. */
static IntList get_supported_counts(const PoolCheckContext *check, const GkeMachine *machine) {
  static const int no_disks[] = {0};
  const char *name = GET_FIELD(check, MACHINE).string;
  if (name && string_ends_with(name, "-nolssd")) return (IntList){no_disks, 1};
  return machine->local_ssd_counts.count ? machine->local_ssd_counts
                                         : machine->series->local_ssd_counts;
}

static void check_local_ssd_count(PoolCheckContext *check, FieldId id) {
  const GkeMachine *machine = gke_get_check_state(check)->machine;
  const int64_t count = pool_check_get_field(check, id)->integer;
  if (count < 0) {
    REPORT(check, rule_local_ssd_count, id, "a node cannot have %" PRId64 " Local SSDs", count);
    ADD_HINT(check, "use a count of 0 or more");
    return;
  }
  if (!machine) return;
  const IntList supported_counts = get_supported_counts(check, machine);
  StringList count_strings = {};
  for (size_t i = 0; i < supported_counts.count; i++) {
    if (supported_counts.items[i] == count) return;
    *ARRAY_PUSH(check->arena, &count_strings) =
        integer_format(check->arena, supported_counts.items[i]);
  }
  if (!count_strings.count) return;
  const bool is_bundled = machine->series->has_bundled_local_ssds;
  const char *name = GET_FIELD(check, MACHINE).string;
  Finding *finding =
      REPORT(check, rule_local_ssd_count, id, "%s %s a Local SSD count of %" PRId64,
             name ? name : machine->id, is_bundled ? "does not support" : "may not support", count);
  if (!is_bundled) finding->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "use %s", string_list_format_series(check->arena, &count_strings, "or"));
}

/* An unknown count reads as 0, so it conflicts with no other. */
static void check_local_ssds(PoolCheckContext *check) {
  FieldSet used_modes = 0;
  FIELD_SET_FOREACH (id, GKE_LOCAL_SSD_FIELDS)
    if (pool_check_get_field(check, id)->integer) used_modes |= FIELD_BIT(id);
  FieldId first_mode, second_mode;
  if (!field_set_pop(&used_modes, &first_mode)) return;
  if (!field_set_pop(&used_modes, &second_mode)) {
    check_local_ssd_count(check, first_mode);
    return;
  }
  REPORT(check, rule_local_ssd_modes, second_mode, "the %s conflicts with the %s",
         pool_get_field_info(check->pool, second_mode)->display_name,
         pool_get_field_info(check->pool, first_mode)->display_name);
  ADD_HINT(check, "keep one Local SSD mode");
}

const RuleGroup gke_disk_rules = {
    .rules = RULE_LIST(&rule_boot_disk_size, &rule_local_ssd_modes, &rule_local_ssd_count),
    .steps_by_stage[GKE_STAGE_POOL] =
        CHECK_STEPS({check_boot_disk_size, FIELD(DISK_SIZE)}, {check_local_ssds, 0}),
};
