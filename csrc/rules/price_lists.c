#include "rules/price_lists.h"

#include "rules/prices.h"
#include "rules/regions.h"

static void validate_rates(Arena *arena, Catalog *catalog, const Provider *provider,
                           const Node *region) {
  NODE_FOREACH (rate, region) {
    FuzzyMatcher matcher = {.query = rate->key};
    if (provider->regions->prices->is_rate_id(arena, catalog, rate->key, &matcher)) continue;
    const char *suggestion = fuzzy_matcher_get_match(&matcher);
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID,
                "%s: %s is not a machine type or another rate of %s; %s",
                location_format(arena, node_get_key_location(rate)), string_quote(arena, rate->key),
                provider->display_name,
                suggestion ? string_format(arena, "did you mean %s?", suggestion)
                           : "define a new machine or GPU in this catalog file or an earlier one");
  }
}

static void validate_region(Arena *arena, Catalog *catalog, const Node *region,
                            const char *market) {
  StringList example_regions = {};
  PROVIDER_FOREACH (provider) {
    const StringList markets = provider_list_markets(arena, provider);
    if (!markets.count) continue;
    *ARRAY_PUSH(arena, &example_regions) = provider->regions->example_region;
    if (!provider_has_region_name(provider, region->key)) continue;
    if (string_list_contains(&markets, market)) {
      validate_rates(arena, catalog, provider, region);
      return;
    }
    RAISE_ERROR(arena, ACCEL_ERROR_INVALID,
                "%s: the \"market\" of a list with %s must be %s, not %s",
                location_format(arena, node_get_key_location(region)), region->key,
                string_list_format_series(arena, &markets, "or"), string_quote(arena, market));
  }
  RAISE_ERROR(arena, ACCEL_ERROR_INVALID, "%s: \"%s\" is not the name of a region, such as %s",
              location_format(arena, node_get_key_location(region)), region->key,
              string_list_format_series(arena, &example_regions, "or"));
}

void price_lists_validate(Arena *arena, Catalog *catalog, const Node *document) {
  NODE_FOREACH (list, node_get(document, "prices")) {
    NODE_FOREACH (region, node_get(list, "regions"))
      validate_region(arena, catalog, region, node_get_string(list, "market"));
  }
}
