#include "base/hash_map.h"
#include "providers/gke/prices/prices.h"
#include "providers/gke/provider.h"
#include "providers/gke/regions/availability.h"
#include "providers/gke/regions/catalog.h"
#include "providers/gke/regions/listing.h"
#include "providers/gke/regions/names.h"
#include "providers/gke/regions/quota.h"
#include "providers/gke/regions/upgrade.h"

static StringList list_regions(Arena *arena, Catalog *catalog) {
  StringList regions = {};
  HashMap listed_regions = {};
  LIST_FOREACH (GkeZone, zone, catalog_get_gke_zones(catalog)) {
    const char *region = gke_get_location_region(arena, zone->id);
    if (region && hash_map_add_key(arena, &listed_regions, region))
      *ARRAY_PUSH(arena, &regions) = region;
  }
  return regions;
}

static PoolRegion get_pool_region(Arena *arena, const Pool *pool, const char *default_region) {
  const char *name = gke_get_pool_region(arena, pool, default_region);
  if (!name)
    return (PoolRegion){.state = gke_pool_has_location(pool) ? STATE_UNKNOWN : STATE_ABSENT};
  return (PoolRegion){STATE_SET, name, gke_pool_has_sensitive_location(pool)};
}

/* A definition also gets the zones that offer its GPU, unless every zone of the region does. */
static bool apply_default_region(const RuleContext *context, Pool *pool, const Capacity *capacity) {
  Arena *arena = context->arena;
  const char *region = context->default_region;
  if (gke_pool_has_location(pool_get_effective_variant(pool))) return false;
  pool_set_default(pool, nullptr, FIELD_LOCATION, field_make_string(region, nullptr));
  if (!capacity->machines.count) return false;
  const Machine *machine = capacity->machines.items;
  const GkeZoneQuery query = gke_make_zone_query(
      arena, context->catalog, context->listings,
      catalog_find_gke_accelerator(context->catalog, machine->accelerator_name), machine->name);
  const StringList zones = gke_list_offering_zones(&query, string_format(arena, "%s-", region));
  if (pool->should_select_machine && zones.count &&
      zones.count != catalog_get_gke_region_zones(context->catalog, region).count) {
    Node *zone_list = node_new(arena, NODE_LIST);
    LIST_FOREACH (Name, zone, zones) node_append(zone_list, node_new_string(arena, *zone));
    pool_set_default(pool, nullptr, FIELD_ZONES, field_make_collection(zone_list, nullptr));
  }
  return zones.count > 0;
}

const ProviderRegions gke_provider_regions = {
    .is_region_name = gke_is_region_name,
    .example_region = "us-central1",
    .list_regions = list_regions,
    .get_pool_region = get_pool_region,
    .apply_default_region = apply_default_region,
    .read_listing_record = gke_read_listing_record,
    .page_token_key = "nextPageToken",
    .listing_commands = "`gcloud compute accelerator-types list`, `machine-types list`, `regions "
                        "describe` or `quotas info list` with GPU quotas",
    .get_quota_demands = gke_get_quota_demands,
    .get_node_upgrade = gke_get_node_upgrade,
    .prices = &gke_provider_prices,
};
