#include "providers/deadline/dialects/cloudformation/cloudformation.h"
#include "providers/deadline/provider.h"

const ProviderOutputs deadline_provider_outputs = {
    .formats = (const OutputFormat *const[]){&cloudformation_output_format, nullptr},
};
