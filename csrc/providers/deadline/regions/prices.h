/* The price of a worker. Deadline Cloud has rates of its own, which only the user's catalog files
 * give. */
#ifndef ACCEL_PROVIDERS_DEADLINE_REGIONS_PRICES_H
#define ACCEL_PROVIDERS_DEADLINE_REGIONS_PRICES_H

#include "rules/prices.h"

extern const ProviderPrices deadline_provider_prices;

#endif
