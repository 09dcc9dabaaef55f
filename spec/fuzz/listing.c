/* Listings. Each zone that is suggested from an accepted one must be a well-formed zone. */
#include "loader/listings/listing.h"

#include <stdlib.h>

#include "fuzz.h"
#include "providers/gke/regions/availability.h"
#include "providers/gke/regions/names.h"

static void check_listing(Arena *arena, const Source *source) {
  Catalog *catalog = catalog_new(arena);
  Listings listings = {.arena = arena, .catalog = catalog};
  listings_read_source(&listings, source);
  const GkeZoneQuery query =
      gke_make_zone_query(arena, catalog, &listings,
                          catalog_find_gke_accelerator(catalog, "nvidia-l4"), "g2-standard-8");
  const StringList zones = gke_list_offering_zones(&query, "");
  LIST_FOREACH (Name, zone, zones)
    if (!gke_is_zone_name(*zone)) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_run_with_source("listing", data, size, check_listing);
}
