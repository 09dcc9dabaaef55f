#include "providers/gke/regions/names.h"

#include "providers/gke/fields.h"

/* Short names make a loop faster than strspn. */
static const char *skip_characters(const char *text, bool (*matches)(int c)) {
  while (matches(*text)) text++;
  return text;
}

/* Returns the length of the region at the start of `name`, or 0 if there is none. */
static size_t measure_region(const char *name) {
  if (!name || !char_is_lower(*name)) return 0;
  const char *cursor = skip_characters(name, char_is_lower);
  if (*cursor++ != '-' || !char_is_lower(*cursor)) return 0;
  cursor = skip_characters(cursor, char_is_lower);
  return char_is_digit(*cursor) ? (size_t)(skip_characters(cursor, char_is_digit) - name) : 0;
}

bool gke_is_region_name(const char *name) {
  const size_t length = measure_region(name);
  return length && !name[length];
}

bool gke_is_zone_name(const char *name) {
  const size_t length = measure_region(name);
  if (!length || name[length] != '-') return false;
  const char *suffix = name + length + 1;
  return char_is_lower(*suffix) && !*skip_characters(suffix, char_is_lower_or_digit);
}

bool gke_zone_is_in_region(const char *zone, const char *region) {
  const char *suffix = zone && region ? string_strip_prefix(zone, region) : nullptr;
  return suffix && *suffix == '-';
}

const char *gke_get_location_region(Arena *arena, const char *location) {
  if (gke_is_region_name(location)) return location;
  return gke_is_zone_name(location) ? string_copy_slice(arena, location, measure_region(location))
                                    : nullptr;
}

bool gke_pool_has_location(const Pool *pool) {
  const Field *zones = &pool->fields[FIELD_ZONES];
  return pool->fields[FIELD_LOCATION].state != STATE_ABSENT ||
         (field_is_set(zones) ? node_get_child_count(zones->collection) > 0
                              : zones->state != STATE_ABSENT);
}

bool gke_pool_has_sensitive_location(const Pool *pool) {
  return node_is_sensitive(pool->fields[FIELD_LOCATION].origin) ||
         node_is_sensitive(pool->fields[FIELD_ZONES].origin);
}

const char *gke_get_pool_region(Arena *arena, const Pool *pool, const char *default_region) {
  if (!gke_pool_has_location(pool))
    return gke_is_region_name(default_region) ? default_region : nullptr;
  const char *region = gke_get_location_region(arena, pool->fields[FIELD_LOCATION].string);
  NODE_FOREACH (zone, pool->fields[FIELD_ZONES].collection)
    if (!region) region = gke_get_location_region(arena, node_as_string(zone));
  return region;
}

bool gke_pool_uses_default_zones(const Pool *pool) {
  return pool->fields[FIELD_CLUSTER_OMITS_ZONES].boolean &&
         !(pool->unusable_fields & FIELD(ZONES)) &&
         !node_get_child_count(pool->fields[FIELD_ZONES].collection) &&
         gke_is_region_name(pool->fields[FIELD_LOCATION].string);
}
