#include "providers/gke/provider.h"
#include "rules/fleet.h"

/* The name is the last segment of projects/P/locations/L/clusters/C/nodePools/NAME. */
const ProviderPoolIdentity gke_provider_pool_identity = {
    .parent_field = FIELD_CLUSTER,
    .parent_noun = "cluster",
    .parent_qualifier_fields = FIELD(LOCATION) | FIELD(PROJECT),
    .plural_pool_noun = "pools",
    .rejects_duplicate_names = true,
};
