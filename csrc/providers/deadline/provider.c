#include "providers/deadline/provider.h"

#include "providers/deadline/regions/catalog.h"

const Provider deadline_provider = {
    .id = ACCEL_DEADLINE,
    .name = "deadline",
    .display_name = "Deadline Cloud",
    .pool_noun = "fleet",
    .rules = &deadline_provider_rules,
    .lua = &deadline_provider_lua,
    .fields = &deadline_provider_fields,
    .catalog = &deadline_provider_catalog,
    .pool_identity = &deadline_provider_pool_identity,
    .region_catalog = &deadline_region_section,
    .regions = &deadline_provider_regions,
    .fit = &deadline_provider_fit,
    .schedule = &deadline_provider_schedule,
    .changes = &deadline_provider_changes,
    .summary = &deadline_provider_summary,
    .inputs = &deadline_provider_inputs,
    .outputs = &deadline_provider_outputs,
    .api = &deadline_provider_api,
    .terraform = &deadline_provider_terraform,
    .operations = deadline_provider_operations,
};
