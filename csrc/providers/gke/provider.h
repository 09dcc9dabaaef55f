#ifndef ACCEL_PROVIDERS_GKE_PROVIDER_H
#define ACCEL_PROVIDERS_GKE_PROVIDER_H

#include "catalog/provider.h"
#include "providers/gke/fields.h"

extern const Provider gke_provider;

extern const ProviderRules gke_provider_rules;
extern const ProviderLua gke_provider_lua;
extern const ProviderFields gke_provider_fields;
extern const ProviderCatalog gke_provider_catalog;
extern const ProviderPoolIdentity gke_provider_pool_identity;
extern const ProviderRegions gke_provider_regions;
extern const ProviderFit gke_provider_fit;
extern const ProviderSchedule gke_provider_schedule;
extern const ProviderChanges gke_provider_changes;
extern const ProviderSummary gke_provider_summary;
extern const ProviderInputs gke_provider_inputs;
extern const ProviderOutputs gke_provider_outputs;
extern const ProviderApi gke_provider_api;
extern const ProviderTerraform gke_provider_terraform;

#endif
