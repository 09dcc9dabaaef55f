/* The fleets that `find` evaluates. */
#ifndef ACCEL_PROVIDERS_DEADLINE_OFFERS_H
#define ACCEL_PROVIDERS_DEADLINE_OFFERS_H

#include "rules/find/offer_source.h"

extern const OfferSource deadline_offer_source;

#endif
