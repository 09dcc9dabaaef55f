/* The syntax of Compute Engine's regions and zones, and the region of a pool. */
#ifndef ACCEL_PROVIDERS_GKE_REGIONS_NAMES_H
#define ACCEL_PROVIDERS_GKE_REGIONS_NAMES_H

#include "model/pool.h"

/* Each accepts nullptr. A region is "us-central1", and a zone "us-central1-a". */
bool gke_is_region_name(const char *name);
bool gke_is_zone_name(const char *name);
bool gke_zone_is_in_region(const char *zone, const char *region);

/* Returns the region of a zone or a region, or nullptr if `location` is neither. */
const char *gke_get_location_region(Arena *arena, const char *location);

/* Returns whether `pool` has a location or zones, even unknown ones. */
bool gke_pool_has_location(const Pool *pool);
bool gke_pool_has_sensitive_location(const Pool *pool);
/* Returns the region of the pool's location, or else of its first zone. If it states neither,
 * returns `default_region` if that is a region of Compute Engine. Otherwise returns nullptr. */
const char *gke_get_pool_region(Arena *arena, const Pool *pool, const char *default_region);

/* Returns whether GKE chooses the zones: the pool and its regional cluster both state none. */
bool gke_pool_uses_default_zones(const Pool *pool);

#endif
