#include "providers/gke/regions/availability.h"

#include "providers/gke/regions/catalog.h"

GkeZoneQuery gke_make_zone_query(Arena *arena, Catalog *catalog, const Listings *listings,
                                 const GkeAccelerator *gpu_type, const char *machine_name) {
  return (GkeZoneQuery){
      arena,       catalog, listings, gpu_type, catalog_find_gke_machine(catalog, machine_name),
      machine_name};
}

static GkeZoneAvailability find_in_catalog(const GkeZoneQuery *query, const char *zone_name) {
  const GkeZone *zone = catalog_find_gke_zone(query->catalog, zone_name);
  const char *gpu_name = query->gpu_type->base_type->id;
  const bool has_gpu = zone && name_list_contains(zone->gpu_types, gpu_name);
  if (!zone || (!has_gpu && !catalog_lists_in_gke_zone(query->catalog, gpu_name)))
    return (GkeZoneAvailability){.verdict = GKE_ZONE_UNKNOWN};
  const char *missing_name = nullptr;
  if (!has_gpu)
    missing_name = query->gpu_type->id;
  else if (query->machine && catalog_lists_in_gke_zone(query->catalog, query->machine->id) &&
           !name_list_contains(zone->machines, query->machine->id))
    missing_name = query->machine->id;
  if (!missing_name) return (GkeZoneAvailability){.verdict = GKE_ZONE_OFFERS};
  return (GkeZoneAvailability){.verdict =
                                   zone->is_ai_zone ? GKE_ZONE_UNKNOWN : GKE_ZONE_LACKS_IN_CATALOG,
                               .missing_name = missing_name};
}

/* gcloud's --filter leaves no trace in its output. A listing that never mentions a name appears to
 * be filtered if it has only one family, or if the catalog has the name in several of its zones. */
static bool appears_filtered(const GkeZoneQuery *query, const ZoneListing *listing) {
  if (!query->gpu_type) return true; /* The catalog cannot confirm that a name is absent. */
  size_t contradiction_count = 0;
  LIST_FOREACH (GkeZone, zone, catalog_get_gke_zones(query->catalog))
    contradiction_count += hash_map_get(&listing->zones, zone->id) &&
                           find_in_catalog(query, zone->id).verdict == GKE_ZONE_OFFERS;
  return listing->families.count == 1 || contradiction_count > 1;
}

/* A zone offers `name` if any listing of `kind` has it, or one of its `aliases`, there. */
static GkeZoneAvailability find_in_listings(const GkeZoneQuery *query, const char *kind,
                                            const char *zone, const char *name, NameList aliases) {
  GkeZoneAvailability result = {.verdict = GKE_ZONE_UNKNOWN};
  for (size_t i = 0; i < query->listings->zone_listings.count; i++) {
    const ZoneListing *listing = query->listings->zone_listings.items[i];
    if (!string_equal(listing->kind, kind) || !hash_map_get(&listing->zones, zone)) continue;
    bool is_offered = zone_listing_offers(listing, zone, name);
    LIST_FOREACH (Name, alias, aliases) is_offered |= zone_listing_offers(listing, zone, *alias);
    if (is_offered) return (GkeZoneAvailability){.verdict = GKE_ZONE_OFFERS};
    if (listing->file->incomplete_reason || result.verdict != GKE_ZONE_UNKNOWN) continue;
    if (hash_map_get(&listing->names, name) || !appears_filtered(query, listing))
      result = (GkeZoneAvailability){.verdict = GKE_ZONE_LACKS_IN_LISTING,
                                     .missing_name = name,
                                     .file_name = listing->file->name};
    else
      result.filtered_file_name = listing->file->name;
  }
  return result;
}

GkeZoneAvailability gke_get_zone_availability(const GkeZoneQuery *query, const char *zone) {
  if (!query->gpu_type) /* No listing has custom types. */
    return query->listings && !strstr(query->machine_name, "custom-")
               ? find_in_listings(query, GKE_LISTED_MACHINES, zone, query->machine_name,
                                  (NameList){})
               : (GkeZoneAvailability){.verdict = GKE_ZONE_UNKNOWN};
  GkeZoneAvailability in_catalog = find_in_catalog(query, zone);
  if (!query->listings) return in_catalog;
  const GkeMachine *machine = query->machine;
  const GkeZoneAvailability gpu =
      find_in_listings(query, GKE_LISTED_ACCELERATORS, zone, query->gpu_type->id, (NameList){});
  if (gpu.verdict == GKE_ZONE_LACKS_IN_LISTING) return gpu;
  const GkeZoneAvailability listed_machine =
      machine ? find_in_listings(query, GKE_LISTED_MACHINES, zone, machine->id, machine->aliases)
              : (GkeZoneAvailability){.verdict = GKE_ZONE_UNKNOWN};
  if (listed_machine.verdict == GKE_ZONE_LACKS_IN_LISTING ||
      (listed_machine.verdict == GKE_ZONE_OFFERS && machine->built_in_accelerator))
    return listed_machine;
  /* A listed GPU type does not imply each of its machine types. */
  if (gpu.verdict == GKE_ZONE_OFFERS)
    return machine && in_catalog.verdict == GKE_ZONE_LACKS_IN_CATALOG &&
                   string_equal(in_catalog.missing_name, machine->id)
               ? in_catalog
               : gpu;
  in_catalog.filtered_file_name = gpu.filtered_file_name;
  if (!gpu.filtered_file_name && machine && machine->built_in_accelerator)
    in_catalog.filtered_file_name = listed_machine.filtered_file_name;
  return in_catalog;
}

static void add_if_offering(const GkeZoneQuery *query, StringList *zones, const char *prefix,
                            const char *zone) {
  if (string_strip_prefix(zone, prefix) &&
      gke_get_zone_availability(query, zone).verdict == GKE_ZONE_OFFERS)
    *ARRAY_PUSH(query->arena, zones) = zone;
}

StringList gke_list_offering_zones(const GkeZoneQuery *query, const char *prefix) {
  StringList zones = {};
  LIST_FOREACH (GkeZone, zone, catalog_get_gke_zones(query->catalog))
    if (!zone->is_ai_zone) add_if_offering(query, &zones, prefix, zone->id);
  HashMap listed_zones = {};
  for (size_t i = 0; query->listings && i < query->listings->zone_listings.count; i++) {
    const HashMap *map = &query->listings->zone_listings.items[i]->zones;
    for (size_t k = 0; k < map->capacity; k++) {
      const char *zone = map->entries[k].key;
      if (zone && !catalog_find_gke_zone(query->catalog, zone) &&
          hash_map_add_key(query->arena, &listed_zones, zone))
        add_if_offering(query, &zones, prefix, zone);
    }
  }
  string_list_sort(&zones);
  return zones;
}
