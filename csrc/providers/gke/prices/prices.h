/* The price of a node: the sum of the rates that Compute Engine bills for it. */
#ifndef ACCEL_PROVIDERS_GKE_PRICES_PRICES_H
#define ACCEL_PROVIDERS_GKE_PRICES_PRICES_H

#include "rules/prices.h"

extern const ProviderPrices gke_provider_prices;

#endif
