#include "providers/generic/provider.h"

#include "providers/generic/nodes/cluster_labels.h"
#include "rules/fit/provider_fit.h"
#include "rules/fleet.h"

static const char *get_uncertain_driver_hint(const Capacity *capacity, const Workload *, int) {
  return capacity->driver.jetpack.part_count ? "name the exact JetPack release"
                                             : "set the pool's driver";
}

static const char *get_driver_mount_service(const Pool *pool) {
  return pool && labels_imply_gke_device_plugin(pool->fields[FIELD_LABELS].collection) ? "GKE"
                                                                                       : nullptr;
}

const Provider generic_provider = {
    .id = ACCEL_GENERIC,
    .name = "generic",
    .display_name = "generic",
    .pool_noun = "pool",
    .rules = &generic_provider_rules,
    .lua = &generic_provider_lua,
    .fields = &(const ProviderFields){PROVIDER_FIELD_TABLES(GENERIC, GENERIC_FIELDS)},
    .pool_identity = &(const ProviderPoolIdentity){.plural_pool_noun = "generic pools",
                                                   .rejects_duplicate_names = true},
    .fit = &(const ProviderFit){.driver_field = FIELD_DRIVER,
                                .count_field = FIELD_COUNT,
                                .describes_existing_machines = true,
                                .get_driver_mount_service = get_driver_mount_service,
                                .get_uncertain_driver_hint = get_uncertain_driver_hint},
    .schedule = &generic_provider_schedule,
    .changes = &generic_provider_changes,
    .summary = &generic_provider_summary,
    .inputs = &generic_provider_inputs,
    .operations = generic_provider_operations,
};
