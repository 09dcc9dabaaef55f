#include "providers/deadline/provider.h"
#include "rules/fleet.h"

/* The service generates a fleet's id. CreateFleet constrains only the length of displayName. */
const ProviderPoolIdentity deadline_provider_pool_identity = {
    .parent_field = FIELD_FARM,
    .parent_noun = "farm",
    .parent_qualifier_fields = FIELD(REGION),
    .plural_pool_noun = "fleets",
    .rejects_duplicate_names = false,
};
