#include "providers/deadline/regions/availability.h"

#include "providers/deadline/catalog.h"
#include "providers/deadline/fields.h"

bool deadline_is_region_name(const char *name) {
  int word_count = 0;
  for (; name && char_is_lower(*name); word_count++) {
    while (char_is_lower(*name)) name++;
    if (*name++ != '-') return false;
  }
  return word_count >= 2 && char_is_digit(*name) && !name[strspn(name, "0123456789")];
}

StringList deadline_list_regions(Arena *arena, Catalog *catalog) {
  StringList names = {};
  LIST_FOREACH (DeadlineRegion, region, catalog_get_deadline_regions(catalog))
    *ARRAY_PUSH(arena, &names) = region->id;
  return names;
}

const char *deadline_get_arn_region(Arena *arena, const char *arn) {
  const char *cursor = arn ? string_strip_prefix(arn, "arn:") : nullptr;
  for (int i = 0; i < 2 && cursor && (cursor = strchr(cursor, ':')); i++) cursor++;
  const char *region = cursor ? string_copy_slice(arena, cursor, strcspn(cursor, ":")) : nullptr;
  return deadline_is_region_name(region) ? region : nullptr;
}

const char *deadline_get_fleet_region(const Pool *pool, const char *default_region) {
  const Field *field = &pool->fields[FIELD_REGION];
  const char *region = field->state == STATE_ABSENT ? default_region : field->string;
  return deadline_is_region_name(region) ? region : nullptr;
}

bool deadline_region_may_offer(Catalog *catalog, const DeadlineRegion *region,
                               const Machine *machine) {
  const DeadlineInstance *instance = catalog_find_deadline_instance(catalog, machine->name);
  if (!instance || name_list_contains(region->families, instance->family_id)) return true;
  LIST_FOREACH (DeadlineRegion, other_region, catalog_get_deadline_regions(catalog))
    if (name_list_contains(other_region->families, instance->family_id)) return false;
  return true;
}

bool deadline_region_may_launch(Catalog *catalog, const DeadlineRegion *region,
                                const Capacity *capacity) {
  LIST_FOREACH (Machine, machine, capacity->machines)
    if (deadline_region_may_offer(catalog, region, machine)) return true;
  return false;
}
