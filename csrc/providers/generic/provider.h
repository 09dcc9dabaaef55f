/* Generic pools: machines of no cloud, such as on-premises servers and Jetsons. */
#ifndef ACCEL_PROVIDERS_GENERIC_PROVIDER_H
#define ACCEL_PROVIDERS_GENERIC_PROVIDER_H

#include "operations/table/descriptor.h"
#include "providers/generic/fields.h"

extern const Provider generic_provider;

extern const ProviderRules generic_provider_rules;
extern const ProviderLua generic_provider_lua;
extern const ProviderInputs generic_provider_inputs;
extern const ProviderSchedule generic_provider_schedule;
extern const ProviderChanges generic_provider_changes;
extern const ProviderSummary generic_provider_summary;
extern const OperationDescriptor generic_provider_operations[];

#endif
