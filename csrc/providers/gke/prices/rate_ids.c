#include "providers/gke/prices/rate_ids.h"

#include "providers/gke/catalog.h"
#include "providers/gke/rules/machine_search.h"

/* Returns the length of the series that `name` starts with, such as "n2d" or "tpu7x", or 0. Any
 * name of that form counts, since the catalog may lack a new series. */
static size_t measure_series(const char *name) {
  const size_t letter_count = strspn(name, "abcdefghijklmnopqrstuvwxyz");
  size_t length = letter_count;
  while (char_is_lower_or_digit(name[length])) length++;
  return letter_count && length > letter_count ? length : 0;
}

/* Returns whether the catalog has every predefined machine type of the series of `name`. */
static bool is_in_listed_series(Catalog *catalog, const char *name) {
  LIST_FOREACH (Name, series, catalog_get_gke_limits(catalog)->non_gpu_series)
    if (gke_machine_is_in_family(name, *series)) return false;
  LIST_FOREACH (GkeSeries, series, catalog_get_gke_series(catalog))
    if (gke_machine_is_in_family(name, series->id)) return true;
  return gke_machine_implies_gpus(catalog, name);
}

static bool is_machine_type(Arena *arena, Catalog *catalog, const char *name) {
  static const char *const shapes[] = {"standard", "highmem", "highcpu",  "hightpu",
                                       "custom",   "megamem", "ultramem", "hypermem",
                                       "micro",    "small",   "medium",   nullptr};
  if (catalog_find_or_parse_gke_machine(catalog, name, &(GkeMachine){})) return true;
  const size_t series_length = measure_series(name);
  if (!series_length || name[series_length] != '-' || is_in_listed_series(catalog, name))
    return false;
  const char *start = name + series_length + 1,
             *shape = string_copy_slice(arena, start, strcspn(start, "-"));
  return string_equals_any(shape, shapes) ||
         (char_is_lower(*shape) && !string_find_similar(shape, shapes));
}

static bool is_component(Arena *arena, Catalog *catalog, const char *owner, const char *component) {
  if (string_equal(component, "license")) return catalog_find_gke_accelerator(catalog, owner);
  if (string_equal(component, "confidential")) return is_machine_type(arena, catalog, owner);
  const size_t series_length = measure_series(owner);
  const char *suffix = owner + series_length;
  bool is_series = series_length && (!*suffix || string_equal(suffix, "-custom"));
  LIST_FOREACH (GkeSeries, series, catalog_get_gke_series(catalog))
    is_series |= string_equal(series->id, owner);
  return is_series && string_equals_any(component, STRING_ARRAY("vcpu", "gib", "local-ssd"));
}

bool gke_is_rate_id(Arena *arena, Catalog *catalog, const char *id, FuzzyMatcher *matcher) {
  const char *slash = strchr(id, '/');
  if (slash)
    return is_component(arena, catalog, string_copy_slice(arena, id, (size_t)(slash - id)),
                        slash + 1);
  if (string_equal(id, "local-ssd") || catalog_find_gke_accelerator(catalog, id) ||
      is_machine_type(arena, catalog, id))
    return true;
  fuzzy_matcher_add_candidate(matcher, "local-ssd");
  LIST_FOREACH (GkeAccelerator, gpu_type, catalog_get_gke_accelerators(catalog))
    fuzzy_matcher_add_candidate(matcher, gpu_type->id);
  /* A machine with GPUs is no correction of one without. */
  if (!is_in_listed_series(catalog, id)) return false;
  LIST_FOREACH (GkeMachine, machine, catalog_get_gke_machines(catalog))
    fuzzy_matcher_add_candidate(matcher, machine->id);
  return false;
}
