/* The node pools that `find` evaluates. */
#ifndef ACCEL_PROVIDERS_GKE_OFFERS_H
#define ACCEL_PROVIDERS_GKE_OFFERS_H

#include "rules/find/offer_source.h"

extern const OfferSource gke_offer_source;

#endif
