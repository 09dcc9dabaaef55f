#ifndef ACCEL_PROVIDERS_DEADLINE_PROVIDER_H
#define ACCEL_PROVIDERS_DEADLINE_PROVIDER_H

#include "catalog/provider.h"
#include "operations/table/descriptor.h"
#include "providers/deadline/fields.h"

extern const Provider deadline_provider;

extern const ProviderRules deadline_provider_rules;
extern const ProviderLua deadline_provider_lua;
extern const ProviderFields deadline_provider_fields;
extern const ProviderCatalog deadline_provider_catalog;
extern const ProviderPoolIdentity deadline_provider_pool_identity;
extern const ProviderRegions deadline_provider_regions;
extern const ProviderFit deadline_provider_fit;
extern const ProviderSchedule deadline_provider_schedule;
extern const ProviderChanges deadline_provider_changes;
extern const ProviderSummary deadline_provider_summary;
extern const ProviderInputs deadline_provider_inputs;
extern const ProviderOutputs deadline_provider_outputs;
extern const ProviderApi deadline_provider_api;
extern const ProviderTerraform deadline_provider_terraform;
extern const OperationDescriptor deadline_provider_operations[];

#endif
