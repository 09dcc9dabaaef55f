#include "rules/regions.h"

#include "base/caller.h"

bool provider_has_region_name(const Provider *provider, const char *region) {
  return region && provider->regions && provider->regions->is_region_name(region);
}

void quota_demands_set_unknown_region(Arena *arena, QuotaDemands *demands, FieldState state) {
  demands->unchecked_reason = "a pool's region is not known";
  if (state == STATE_ABSENT)
    demands->unchecked_hint = string_format(arena, "state it in the pool, or pass %s",
                                            caller_format_option(arena, OPTION_REGION));
}

bool regions_is_name(const char *region) {
  PROVIDER_FOREACH (provider)
    if (provider_has_region_name(provider, region)) return true;
  return false;
}

const char *regions_format_expected_name(Arena *arena) {
  StringList examples = {};
  PROVIDER_FOREACH (provider)
    if (provider->regions) *ARRAY_PUSH(arena, &examples) = provider->regions->example_region;
  return string_format(arena, "a region, such as %s",
                       string_list_format_series(arena, &examples, "or"));
}

void regions_validate_name(Arena *arena, const char *region) {
  if (regions_is_name(region)) return;
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s: expected %s, got %s",
              caller_format_option(arena, OPTION_REGION), regions_format_expected_name(arena),
              string_quote(arena, region));
}

PoolRegion regions_get_pool_region(const RuleContext *context, const Pool *pool) {
  const ProviderRegions *regions = pool->provider->regions;
  if (!regions) return (PoolRegion){};
  return regions->get_pool_region(context->arena, pool_get_effective_variant(pool),
                                  context->default_region);
}

bool regions_apply_default(const RuleContext *context, Pool *pool, const Capacity *capacity) {
  if (!context->default_region) return true;
  return provider_has_region_name(pool->provider, context->default_region) &&
         pool->provider->regions->apply_default_region(context, pool, capacity);
}

const char *regions_format_names(Arena *arena, StringList names) {
  enum { MAX_SHOWN_NAME_COUNT = 10 };
  return string_list_format_summary(arena, &names, MAX_SHOWN_NAME_COUNT, names.count);
}
