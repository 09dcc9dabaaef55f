/* The reliability of catalog values, and the dates on which catalog items are available. */
#ifndef ACCEL_CATALOG_AVAILABILITY_H
#define ACCEL_CATALOG_AVAILABILITY_H

#include "base/date.h"

/* The reliability of a catalog value. Any level except UNCERTAINTY_NONE justifies a warning, never
 * an error. */
typedef enum {
  UNCERTAINTY_NONE,
  UNCERTAINTY_UNCONFIRMED,
  UNCERTAINTY_SECOND_HAND,
  UNCERTAINTY_DISPUTED
} Uncertainty;

/* The dates on which an item is available, according to dated sources. With no dates, it is always
 * available. */
typedef struct {
  Date last_unlisted;  /* last date on which a source omitted it, before its addition */
  Date first_listed;   /* first date on which a source listed it */
  Date last_listed;    /* last date on which a source listed it, before its removal */
  Date first_delisted; /* first date on which a source omitted it again */
  Date removal_date;   /* the removal date that the provider announced */
} AvailabilityPeriod;

typedef enum {
  AVAILABILITY_NOT_ADDED,
  AVAILABILITY_MAYBE_ADDED, /* between `last_unlisted` and `first_listed` */
  AVAILABILITY_AVAILABLE,
  AVAILABILITY_MAYBE_REMOVED, /* between `last_listed` and `first_delisted`, if no `removal_date` */
  AVAILABILITY_REMOVED,
} Availability;

Availability period_get_availability(const AvailabilityPeriod *period, Date date);
/* Returns whether the item is confirmed to be available on `date`. */
bool period_includes(const AvailabilityPeriod *period, Date date);
/* Returns whether the item is available on `date`, or the sources leave that undetermined. */
bool period_may_include(const AvailabilityPeriod *period, Date date);

/* Returns "unconfirmed", "second-hand" or "disputed"; nullptr for UNCERTAINTY_NONE. */
const char *uncertainty_get_name(Uncertainty uncertainty);

#endif
