/* The ids that a user's price list may have in a region of GKE. */
#ifndef ACCEL_PROVIDERS_GKE_PRICES_RATE_IDS_H
#define ACCEL_PROVIDERS_GKE_PRICES_RATE_IDS_H

#include "rules/prices.h"

/* See ProviderPrices.is_rate_id. */
bool gke_is_rate_id(Arena *arena, Catalog *catalog, const char *id, FuzzyMatcher *matcher);

#endif
