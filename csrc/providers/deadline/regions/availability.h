/* The names of AWS Regions, and the machines that each offers. */
#ifndef ACCEL_PROVIDERS_DEADLINE_REGIONS_AVAILABILITY_H
#define ACCEL_PROVIDERS_DEADLINE_REGIONS_AVAILABILITY_H

#include "model/capacity.h"
#include "providers/deadline/regions/catalog.h"

/* Returns true for "us-west-2" or "us-gov-east-1". `name` may be nullptr. */
bool deadline_is_region_name(const char *name);
/* Returns the Regions that have Deadline Cloud. */
StringList deadline_list_regions(Arena *arena, Catalog *catalog);
/* Returns the Region of "arn:PARTITION:SERVICE:REGION:...", or nullptr. `arn` may be nullptr. */
const char *deadline_get_arn_region(Arena *arena, const char *arn);
/* Returns the fleet's Region or, if it states none, `default_region`. Returns nullptr if that is no
 * AWS Region. */
const char *deadline_get_fleet_region(const Pool *pool, const char *default_region);

/* Returns false if `region` lacks the family of `machine` and another Region lists it. */
bool deadline_region_may_offer(Catalog *catalog, const DeadlineRegion *region,
                               const Machine *machine);
/* Returns whether `region` may offer any machine of `capacity`. */
bool deadline_region_may_launch(Catalog *catalog, const DeadlineRegion *region,
                                const Capacity *capacity);

#endif
