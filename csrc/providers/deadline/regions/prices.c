#include "providers/deadline/regions/prices.h"

#include "providers/deadline/catalog.h"
#include "providers/deadline/fields.h"
#include "providers/deadline/regions/availability.h"

static const char *get_market(const Pool *pool, const Capacity *capacity) {
  if (capacity->is_customer_managed || capacity->unresolved_fields & FIELD(MARKET)) return nullptr;
  const char *market = pool->fields[FIELD_MARKET].string;
  return market ? market : "on-demand";
}

/* An unresolved constraint only adds machine types, so the range of prices still bounds the
 * fleet's. An unresolved GPU, or a pattern in a CPU-only fleet, may omit some. */
static bool can_price_pool(const Pool *pool, const Capacity *capacity) {
  constexpr FieldSet price_fields = FIELD(OS) | FIELD(GPU) | FIELD(ACCELERATORS);
  if ((pool->unusable_fields | capacity->unresolved_fields) & price_fields) return false;
  if (!pool->is_cpu_only) return true;
  NODE_FOREACH (item, pool->fields[FIELD_ALLOWED_TYPES].collection)
    if (!node_as_string(item) || strchr(item->text, '*')) return false;
  return true;
}

static bool is_windows(const Pool *, const Capacity *capacity) { return capacity->is_windows; }

static bool may_launch(Catalog *catalog, const char *region_name, const Machine *machine) {
  const DeadlineRegion *region = catalog_find_deadline_region(catalog, region_name);
  return !region || deadline_region_may_offer(catalog, region, machine);
}

static void add_rates(PriceSum *sum) { price_sum_add(sum, sum->machine->name, 1, 1); }

/* Returns whether `size` has the form of an EC2 size: "medium", "12xlarge", "metal-24xl". */
static bool is_instance_size(const char *size) {
  return string_equals_any(size, STRING_ARRAY("nano", "micro", "small", "medium", "large")) ||
         string_equal(size + strspn(size, "0123456789"), "xlarge") || string_equal(size, "metal") ||
         string_strip_prefix(size, "metal-");
}

static bool is_rate_id(Arena *arena, Catalog *catalog, const char *id, FuzzyMatcher *matcher) {
  if (catalog_find_deadline_instance(catalog, id)) return true;
  const size_t family_length = strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789-");
  const char *family_id = string_copy_slice(arena, id, family_length);
  bool is_valid = id[family_length] == '.' && strpbrk(family_id, "0123456789") &&
                  is_instance_size(id + family_length + 1);
  /* The catalog has every size of its families. */
  LIST_FOREACH (DeadlineFamily, family, catalog_get_deadline_families(catalog))
    is_valid &= !string_equal(family->id, family_id);
  if (is_valid) return true;
  LIST_FOREACH (DeadlineInstance, instance, catalog_get_deadline_instances(catalog))
    fuzzy_matcher_add_candidate(matcher, instance->id);
  return false;
}

const ProviderPrices deadline_provider_prices = {
    .get_market = get_market,
    .markets = (const Name[]){"on-demand", "spot", "wait-and-save", nullptr},
    .can_price_pool = can_price_pool,
    .is_windows = is_windows,
    .may_launch = may_launch,
    .add_rates = add_rates,
    .is_rate_id = is_rate_id,
};
