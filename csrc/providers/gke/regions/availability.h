/* Whether a zone offers a GPU and its machine, according to the listings and then the catalog. */
#ifndef ACCEL_PROVIDERS_GKE_REGIONS_AVAILABILITY_H
#define ACCEL_PROVIDERS_GKE_REGIONS_AVAILABILITY_H

#include "model/listing.h"
#include "providers/gke/catalog.h"

/* The values of ZoneListing.kind. */
#define GKE_LISTED_ACCELERATORS "compute#acceleratorType"
#define GKE_LISTED_MACHINES "compute#machineType"

typedef struct {
  Arena *arena;
  Catalog *catalog;
  const Listings *listings;       /* May be nullptr. */
  const GkeAccelerator *gpu_type; /* nullptr for a CPU-only pool, which only a listing covers. */
  const GkeMachine *machine;      /* A predefined type, or nullptr. */
  const char *machine_name;       /* May be nullptr if there is a `gpu_type`. */
} GkeZoneQuery;

typedef enum {
  GKE_ZONE_UNKNOWN,
  GKE_ZONE_OFFERS,
  GKE_ZONE_LACKS_IN_CATALOG,
  GKE_ZONE_LACKS_IN_LISTING,
} GkeZoneVerdict;

typedef struct {
  GkeZoneVerdict verdict;
  const char *missing_name; /* The GPU or machine type that the zone lacks. */
  const char *file_name;    /* The listing that rules the zone out. */
  /* A listing that has the zone, but was not used because it appears to be filtered by name. */
  const char *filtered_file_name;
} GkeZoneAvailability;

/* `machine_name` may be nullptr, or a custom type. */
GkeZoneQuery gke_make_zone_query(Arena *arena, Catalog *catalog, const Listings *listings,
                                 const GkeAccelerator *gpu_type, const char *machine_name);
GkeZoneAvailability gke_get_zone_availability(const GkeZoneQuery *query, const char *zone);

/* Returns the sorted zones that offer the query's GPU and whose names start with `prefix`. */
StringList gke_list_offering_zones(const GkeZoneQuery *query, const char *prefix);

#endif
