#include "providers/gke/provider.h"

#include "providers/gke/regions/catalog.h"

const Provider gke_provider = {
    .id = ACCEL_GKE,
    .name = "gke",
    .display_name = "GKE",
    .pool_noun = "node pool",
    .rules = &gke_provider_rules,
    .lua = &gke_provider_lua,
    .fields = &gke_provider_fields,
    .catalog = &gke_provider_catalog,
    .pool_identity = &gke_provider_pool_identity,
    .region_catalog = &gke_zone_section,
    .regions = &gke_provider_regions,
    .fit = &gke_provider_fit,
    .schedule = &gke_provider_schedule,
    .changes = &gke_provider_changes,
    .summary = &gke_provider_summary,
    .inputs = &gke_provider_inputs,
    .outputs = &gke_provider_outputs,
    .api = &gke_provider_api,
    .terraform = &gke_provider_terraform,
};
